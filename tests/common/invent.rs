//! Seeded, invented jobs, and each written out as Slurm would write it. Shares no code with the readers.

use chrono::DateTime;
use fastrand::Rng;
use serde_json::json;

pub const NEW_YEAR: i64 = 1_767_225_600;

#[derive(Clone, Debug)]
pub struct Job {
    pub id: u32,
    pub name: String,
    pub user: String,
    pub uid: u32,
    pub account: String,
    pub partition: &'static str,
    pub node: String,
    pub state: &'static str,
    pub exit: (u8, u8),
    pub submit: i64,
    pub start: i64,
    pub run: i64,
    pub limit: i64,
    pub cpus: i64,
    pub gpus: i64,
    pub memory_mib: i64,
    pub peak_kib: i64,
    pub cpu_seconds: i64,
}

pub fn stamp(seconds: i64) -> String {
    DateTime::from_timestamp(seconds, 0).unwrap().format("%FT%T").to_string()
}

pub fn date(seconds: i64) -> String {
    DateTime::from_timestamp(seconds, 0).unwrap().format("%a %b %e %T UTC %Y").to_string()
}

pub fn span(seconds: i64) -> String {
    let days = if seconds >= 86_400 { format!("{}-", seconds / 86_400) } else { String::new() };
    format!("{days}{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
}

pub fn jobs(seed: u64, count: usize) -> impl Iterator<Item = Job> {
    let mut rng = Rng::with_seed(seed);
    (0..count as u32).map(move |index| Job::new(index, &mut rng))
}

pub const SACCT_HEADER: &str = "JobID|JobName|User|Account|Partition|State|ExitCode|Submit|Start|End|Elapsed|Timelimit|\
                                NNodes|AllocCPUS|NTasks|ReqMem|MaxRSS|TotalCPU|AllocTRES|NodeList\n";

pub fn sacct<'a>(jobs: impl IntoIterator<Item = &'a Job>) -> String {
    jobs.into_iter().fold(SACCT_HEADER.into(), |table, job| table + &job.sacct_rows())
}

/// Rows of `sacct -P`, set out as `sacct` does without it.
pub fn fixed_width(rows: &str) -> String {
    let width = |column| if column == 18 { 48 } else { 20 };
    let line = |row: &str| {
        let cells = row.split('|').enumerate().map(|(column, cell)| format!("{cell:>0$} ", width(column)));
        let mut line = cells.collect::<String>() + "\n";
        if row.starts_with("JobID") {
            line.extend((0..row.split('|').count()).map(|column| "-".repeat(width(column)) + " ").chain(["\n".into()]));
        }
        line
    };
    rows.lines().map(line).collect()
}

pub fn json_document(jobs: impl Iterator<Item = serde_json::Value>) -> String {
    let jobs: Vec<_> = jobs.map(|job| format!("{job:#}")).collect();
    format!("{{\n\"meta\": {{}},\n\"jobs\": [\n{}\n],\n\"errors\": []\n}}\n", jobs.join(",\n"))
}

impl Job {
    /// A job that completed after an hour of four, with half its memory and CPU used.
    pub fn plain(id: u32) -> Self {
        Self {
            id,
            name: "relax".into(),
            user: "ada".into(),
            uid: 5001,
            account: "physics".into(),
            partition: "main",
            node: "node100".into(),
            state: "COMPLETED",
            exit: (0, 0),
            submit: NEW_YEAR,
            start: NEW_YEAR + 20,
            run: 3600,
            limit: 14_400,
            cpus: 8,
            gpus: 0,
            memory_mib: 16_384,
            peak_kib: 8 << 20,
            cpu_seconds: 14_400,
        }
    }

    fn new(index: u32, rng: &mut Rng) -> Self {
        let outcomes = [("FAILED", (1, 0)), ("CANCELLED", (0, 15)), ("TIMEOUT", (0, 0)), ("OUT_OF_MEMORY", (0, 125))];
        let (state, exit) = outcomes.get(rng.usize(..14)).copied().unwrap_or(("COMPLETED", (0, 0)));
        let (limit, user) = ([900, 3600, 21_600, 86_400, 259_200][rng.usize(..5)], rng.u32(..450));
        let submit = NEW_YEAR + i64::from(index) * 25 + rng.i64(0..25);
        let run = if state == "TIMEOUT" { limit } else { rng.i64(1..limit) };
        let (cpus, memory_mib) = (1 << rng.u32(..7), 1024 * rng.i64(1..100));
        Self {
            id: 2_000_000 + index,
            name: format!("{}-{}", ["fold", "mesh", "infer", "sort", "scan"][rng.usize(..5)], rng.u32(..9000)),
            user: format!("res{user:03}"),
            uid: 30_000 + user,
            account: format!("grant{}", user % 55),
            partition: ["short", "long", "gpu", "bigmem"][rng.usize(..4)],
            node: format!("cn{:04}", rng.u32(..700)),
            state,
            exit,
            submit,
            start: submit + if rng.bool() { rng.i64(0..40) } else { rng.i64(0..30_000) },
            run,
            limit,
            cpus,
            gpus: rng.i64(-4..3).max(0),
            memory_mib,
            peak_kib: rng.i64(1..memory_mib * 1024),
            cpu_seconds: rng.i64(1..=run * cpus),
        }
    }

    pub fn end(&self) -> i64 {
        self.start + self.run
    }

    fn tres(&self) -> String {
        let gpus = if self.gpus > 0 { format!(",gres/gpu={}", self.gpus) } else { String::new() };
        format!("cpu={},mem={}M,node=1{gpus}", self.cpus, self.memory_mib)
    }

    /// `scontrol show job` as it stands at `now`.
    pub fn scontrol(&self, now: i64) -> String {
        let Self { id, name, user, uid, account, partition, node, cpus, memory_mib, .. } = self;
        let (state, reason, exit, end, nodes) = match now {
            _ if now < self.start => ("PENDING", "Priority", (0, 0), self.start + self.limit, ""),
            _ if now < self.end() => ("RUNNING", "None", (0, 0), self.start + self.limit, node.as_str()),
            _ => (self.state, "None", self.exit, self.end(), node.as_str()),
        };
        let (run, limit) = (span((now - self.start).clamp(0, self.run)), span(self.limit));
        let [submit, start, end, considered] = [self.submit, self.start, end, now.min(self.start)].map(stamp);
        let (tres, (status, signal)) = (self.tres(), exit);
        format!(
            "JobId={id} JobName={name}
   UserId={user}({uid}) GroupId=staff(900) MCS_label=N/A
   Priority=4021 Nice=0 Account={account} QOS=normal
   JobState={state} Reason={reason} Dependency=(null)
   Requeue=1 Restarts=0 BatchFlag=1 Reboot=0 ExitCode={status}:{signal}
   RunTime={run} TimeLimit={limit} TimeMin=N/A
   SubmitTime={submit} EligibleTime={submit}
   AccrueTime={submit}
   StartTime={start} EndTime={end} Deadline=N/A
   SuspendTime=None SecsPreSuspend=0 LastSchedEval={considered} Scheduler=Backfill
   Partition={partition} AllocNode:Sid=head2:{id}
   ReqNodeList=(null) ExcNodeList=(null)
   NodeList={nodes}
   NumNodes=1 NumCPUs={cpus} NumTasks=1 CPUs/Task={cpus} ReqB:S:C:T=0:0:*:*
   TRES={tres}
   Socks/Node=* NtasksPerN:B:S:C=0:0:*:* CoreSpec=*
   MinCPUsNode={cpus} MinMemoryNode={memory_mib}M MinTmpDiskNode=0
   Features=(null) DelayBoot=00:00:00
   OverSubscribe=OK Contiguous=0 Licenses=(null) Network=(null)
   Command=/scratch/{user}/run.sh
   WorkDir=/scratch/{user}
   StdErr=/scratch/{user}/slurm-{id}.out
   StdIn=/dev/null
   StdOut=/scratch/{user}/slurm-{id}.out
   Power=

"
        )
    }

    pub fn one_line(&self, now: i64) -> String {
        self.scontrol(now).trim_end().replace("\n   ", " ") + "\n"
    }

    pub fn poll(&self, now: i64) -> String {
        format!("{}\n{}", date(now), self.scontrol(now))
    }

    pub fn capture(&self, now: i64) -> String {
        let age = now - self.start;
        let usage = (0..self.run).contains(&age).then(|| {
            let peak = self.peak_kib as f64 / 1e6 * age as f64 / self.run as f64;
            let (frequency, read, written) = (now % 977, age * 40_961, age * 3079);
            format!("MaxRAM={peak:.1}G\nMaxVMSize=0G\nAveCPUFreq={frequency}K\nAveDiskRead={read}\nAveDiskWrite={written}\n\n")
        });
        let usage = usage.unwrap_or_default();
        format!("JOB DETAILS FOR JOB {}\n\ncaptured {}\n\n{usage}{}", self.id, date(now), self.scontrol(now))
    }

    /// One sample of its batch step, with `more` added to its totals.
    pub fn sstat(&self, kib: i64, cpu_seconds: i64, more: &str) -> String {
        let (id, cpu) = (self.id, span(cpu_seconds));
        format!("JobID|MaxRSS|NTasks|TRESUsageInTot\n{id}.batch|{kib}K|1|cpu={cpu},mem={kib}K{more}\n")
    }

    pub fn sacct_rows(&self) -> String {
        let Self { id, name, user, account, partition, state, node, cpus, memory_mib, peak_kib, .. } = self;
        let [submit, start, end] = [self.submit, self.start, self.end()].map(stamp);
        let [run, limit, cpu] = [self.run, self.limit, self.cpu_seconds].map(span);
        let (exit, tres) = (format!("{}:{}", self.exit.0, self.exit.1), self.tres());
        format!(
            "{id}|{name}|{user}|{account}|{partition}|{state}|{exit}|{submit}|{start}|{end}|{run}|{limit}|1|{cpus}||{memory_mib}M||{cpu}|{tres}|{node}\n\
             {id}.batch|batch||{account}||{state}|{exit}|{start}|{start}|{end}|{run}||1|{cpus}|1||{peak_kib}K|{cpu}|{tres}|{node}\n"
        )
    }

    pub fn sacct_json(&self) -> serde_json::Value {
        let entry = |kind, name, count| json!({ "type": kind, "name": name, "count": count });
        let mut held = vec![entry("cpu", "", self.cpus), entry("mem", "", self.memory_mib), entry("node", "", 1)];
        held.extend((self.gpus > 0).then(|| entry("gres", "gpu", self.gpus)));
        let exit =
            json!({ "status": ["ERROR"], "return_code": set(self.exit.0), "signal": { "id": set(self.exit.1) } });
        let total = json!({ "seconds": self.cpu_seconds, "microseconds": 0 });
        json!({
            "job_id": self.id, "name": self.name, "user": self.user, "account": self.account,
            "partition": self.partition, "nodes": self.node, "state": { "current": [self.state] }, "exit_code": exit,
            "time": {
                "submission": self.submit, "start": self.start, "end": self.end(), "elapsed": self.run,
                "limit": set(self.limit / 60), "total": total,
            },
            "tres": { "allocated": held },
            "steps": [{
                "step": { "id": format!("{}.batch", self.id), "name": "batch" }, "state": [self.state],
                "tasks": { "count": 1 }, "time": { "start": set(self.start), "end": set(self.end()), "total": total },
                "tres": { "requested": { "total": [entry("mem", "", self.peak_kib * 1024)] } },
            }],
        })
    }

    pub fn queue_json(&self) -> serde_json::Value {
        let exit =
            json!({ "status": ["ERROR"], "return_code": set(self.exit.0), "signal": { "id": set(self.exit.1) } });
        json!({
            "job_id": self.id, "name": self.name, "user_name": self.user, "user_id": self.uid, "account": self.account,
            "partition": self.partition, "nodes": self.node, "job_state": [self.state], "exit_code": exit,
            "submit_time": set(self.submit), "start_time": set(self.start), "end_time": set(self.end()),
            "time_limit": set(self.limit / 60), "tres_alloc_str": self.tres(),
            "standard_output": format!("/scratch/{}/slurm-{}.out", self.user, self.id),
        })
    }
}

fn set(number: impl Into<i64>) -> serde_json::Value {
    json!({ "set": true, "infinite": false, "number": number.into() })
}
