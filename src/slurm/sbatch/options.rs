//! The options that sbatch takes, from Slurm 22.05 to 26.05, and those that it no longer does.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    Value,
    /// The value must be joined on, as in `--exclusive=user`.
    OptionalValue,
}

#[derive(Debug, PartialEq, Eq)]
pub struct SbatchOption {
    pub long: &'static str,
    pub short: Option<char>,
    pub takes: Takes,
    /// Added after 22.05, so many clusters lack it.
    is_recent: bool,
}

const fn flag(long: &'static str) -> SbatchOption {
    SbatchOption { long, short: None, takes: Takes::Nothing, is_recent: false }
}

const fn valued(long: &'static str) -> SbatchOption {
    SbatchOption { takes: Takes::Value, ..flag(long) }
}

const fn optional(long: &'static str) -> SbatchOption {
    SbatchOption { takes: Takes::OptionalValue, ..flag(long) }
}

impl SbatchOption {
    const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    const fn recent(self) -> Self {
        Self { is_recent: true, ..self }
    }
}

pub fn by_long(name: &str) -> Option<&'static SbatchOption> {
    OPTIONS.iter().find(|option| option.long == name)
}

pub fn by_short(letter: char) -> Option<&'static SbatchOption> {
    OPTIONS.iter().find(|option| option.short == Some(letter))
}

/// The options that `--name` may mean. sbatch takes it if there is just one: `--part` is `--partition`.
pub fn matching(name: &str) -> Vec<&'static SbatchOption> {
    if let Some(exact) = by_long(name) {
        return vec![exact];
    }
    let mut options: Vec<_> = OPTIONS.iter().filter(|option| option.long.starts_with(name)).collect();
    // `--res` means `--reservation` on every release that lacks `--resv-ports`.
    if options.iter().any(|option| !option.is_recent) {
        options.retain(|option| !option.is_recent);
    }
    options
}

/// Why sbatch doesn't know an option that Slurm's users do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    Renamed(&'static str),
    Retired,
    SrunOnly,
    /// A widespread plugin adds it, such as Pyxis or Shifter.
    Plugin,
}

pub fn absence(name: &str) -> Option<Absence> {
    match name {
        "workdir" => Some(Absence::Renamed("chdir")),
        "share" => Some(Absence::Renamed("oversubscribe")),
        "mem_bind" => Some(Absence::Renamed("mem-bind")),
        "checkpoint" | "checkpoint-dir" | "cpu_bind" | "immediate" | "jobid" => Some(Absence::Retired),
        "cpu-bind" | "exact" | "kill-on-bad-exit" | "label" | "mpi" | "multi-prog" | "overlap" | "pty"
        | "unbuffered" => Some(Absence::SrunOnly),
        "environment" | "gpu_cmode" | "image" | "module" | "uenv" | "view" | "volume" | "x11" => Some(Absence::Plugin),
        _ if name.starts_with("container-") || name.starts_with("no-container-") => Some(Absence::Plugin),
        _ => None,
    }
}

pub static OPTIONS: &[SbatchOption] = &[
    valued("account").short('A'),
    valued("acctg-freq"),
    valued("array").short('a'),
    valued("batch"),
    valued("bb"),
    valued("bbf"),
    valued("begin").short('b'),
    valued("chdir").short('D'),
    valued("cluster"),
    valued("cluster-constraint"),
    valued("clusters").short('M'),
    valued("comment"),
    flag("consolidate-segments").recent(),
    valued("constraint").short('C'),
    valued("container"),
    valued("container-id").recent(),
    valued("context"),
    flag("contiguous"),
    valued("core-spec").short('S'),
    valued("cores-per-socket"),
    valued("cpu-freq"),
    valued("cpus-per-gpu"),
    valued("cpus-per-task").short('c'),
    valued("deadline"),
    valued("delay-boot"),
    valued("dependency").short('d'),
    valued("distribution").short('m'),
    valued("error").short('e'),
    valued("exclude").short('x'),
    optional("exclusive"),
    valued("export"),
    valued("export-file"),
    flag("external").recent(),
    valued("extra").recent(),
    valued("extra-node-info").short('B'),
    optional("get-user-env"),
    valued("gid"),
    valued("gpu-bind"),
    valued("gpu-freq"),
    valued("gpus").short('G'),
    valued("gpus-per-node"),
    valued("gpus-per-socket"),
    valued("gpus-per-task"),
    valued("gres"),
    valued("gres-flags"),
    flag("help").short('h'),
    valued("hint"),
    flag("hold").short('H'),
    flag("ignore-pbs"),
    valued("input").short('i'),
    valued("job-name").short('J'),
    valued("kill-on-invalid-dep"),
    valued("licenses").short('L'),
    valued("mail-type"),
    valued("mail-user"),
    valued("mcs-label"),
    valued("mem"),
    valued("mem-bind"),
    valued("mem-per-cpu"),
    valued("mem-per-gpu"),
    valued("mem-update").recent(),
    valued("mincpus"),
    valued("network"),
    optional("nice"),
    optional("no-kill").short('k'),
    flag("no-requeue"),
    valued("nodefile").short('F'),
    valued("nodelist").short('w'),
    valued("nodes").short('N'),
    valued("ntasks").short('n'),
    valued("ntasks-per-core"),
    valued("ntasks-per-gpu"),
    valued("ntasks-per-node"),
    valued("ntasks-per-socket"),
    valued("ntasks-per-tres"),
    optional("oom-kill-step").recent(),
    valued("open-mode"),
    valued("output").short('o'),
    flag("overcommit").short('O'),
    flag("oversubscribe").short('s'),
    flag("parsable"),
    valued("partition").short('p'),
    valued("power"),
    valued("prefer"),
    valued("priority"),
    valued("profile"),
    optional("propagate"),
    valued("qos").short('q'),
    flag("quiet").short('Q'),
    flag("reboot"),
    optional("requeue"),
    valued("reservation"),
    valued("resources").recent(),
    optional("resv-ports").recent(),
    valued("runtime").recent(),
    valued("segment").recent(),
    valued("signal"),
    valued("sockets-per-node"),
    flag("spread-job"),
    flag("spread-segments").recent(),
    flag("stepmgr").recent(),
    valued("switches"),
    valued("tasks-per-node"),
    flag("test-only"),
    valued("thread-spec"),
    valued("threads-per-core"),
    valued("time").short('t'),
    valued("time-min"),
    valued("tmp"),
    valued("tres-bind").recent(),
    valued("tres-per-task").recent(),
    valued("uid"),
    flag("usage"),
    flag("use-min-nodes"),
    flag("verbose").short('v'),
    flag("version").short('V'),
    flag("wait").short('W'),
    valued("wait-all-nodes"),
    valued("wckey"),
    valued("wrap"),
];
