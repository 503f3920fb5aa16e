//! The marks that workflow tools leave on a job, which tell its rule better than its name does.

use super::small_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    Snakemake,
    Nextflow,
    Submitit,
    Cromwell,
}

/// A job's place in a workflow.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub tool: Tool,
    /// The rule, process or call. For submitit, the name of the job or its folder.
    pub rule: String,
    /// Its wildcards, tag or shard. Empty if it has none.
    pub tag: String,
}

/// The fields of a job that may hold a mark. Those that the files don't give are empty.
#[derive(Clone, Copy, Default)]
pub struct Marks<'a> {
    pub name: &'a str,
    pub comment: &'a str,
    pub submit_line: &'a str,
    pub command: &'a str,
    pub std_out: &'a str,
    pub work_dir: &'a str,
    pub wc_key: &'a str,
    pub is_array_task: bool,
}

/// A quick test that rules out nearly every ordinary job before its other fields are looked up.
pub fn may_be_task(name: &str, wc_key: &str) -> bool {
    name.is_empty()
        || name == "submitit"
        || wc_key == "submitit"
        || ["nf-", "cromwell_", "snakejob."].iter().any(|start| name.starts_with(start))
        || ends_with_uuid(name)
}

impl Task {
    pub fn recognise(marks: Marks) -> Option<Self> {
        snakemake(marks).or_else(|| nextflow(marks)).or_else(|| cromwell(marks)).or_else(|| submitit(marks))
    }

    /// `align s2`
    pub fn label(&self) -> String {
        if self.tag.is_empty() { self.rule.clone() } else { format!("{} {}", self.rule, self.tag) }
    }

    fn new(tool: Tool, rule: &str, tag: &str) -> Option<Self> {
        if rule.is_empty() { None } else { Some(Self { tool, rule: rule.into(), tag: tag.into() }) }
    }
}

/// Snakemake names all the jobs of a run alike: `1637523a-b680-42de-b1a5-e0ca8e61623e`, perhaps after a prefix.
fn ends_with_uuid(name: &str) -> bool {
    const UUID_LENGTH: usize = 36;
    let Some(uuid) = name.as_bytes().last_chunk::<UUID_LENGTH>() else { return false };
    uuid.iter().enumerate().all(|(place, byte)| match place {
        8 | 13 | 18 | 23 => *byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    })
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn snakemake(marks: Marks) -> Option<Task> {
    // The generic cluster executor's script is `snakejob.align.7.sh`.
    if let Some(rest) = marks.name.strip_prefix("snakejob.") {
        return Task::new(Tool::Snakemake, rest.split('.').next()?, "");
    }
    if !marks.name.is_empty() && !ends_with_uuid(marks.name) {
        return None;
    }
    // Accounting seldom keeps the comment, but SubmitLine has it.
    let mut words = marks.submit_line.split([' ', '=']).skip_while(|word| *word != "--comment");
    let comment = if marks.comment.is_empty() { words.nth(1).unwrap_or_default() } else { marks.comment };
    let mut task = from_comment(comment.trim_matches(['\'', '"'])).or_else(|| from_log_path(marks.std_out))?;
    if marks.is_array_task {
        // Every task of an array carries the first one's wildcards.
        task.tag.clear();
    }
    Some(task)
}

/// `rule_align_wildcards_s2`
fn from_comment(comment: &str) -> Option<Task> {
    let rest = comment.strip_prefix("rule_")?;
    let (rule, wildcards) = rest.split_once("_wildcards_").unwrap_or((rest, ""));
    Task::new(Tool::Snakemake, rule, wildcards)
}

/// `.snakemake/slurm_logs/rule_align/s2/53.log`
fn from_log_path(path: &str) -> Option<Task> {
    let mut folders = path.rsplit('/').skip(1);
    let (inner, outer) = (folders.next()?, folders.next().unwrap_or_default());
    fn rule(folder: &str) -> Option<&str> {
        folder.strip_prefix("rule_").or_else(|| folder.strip_prefix("group_"))
    }
    match rule(outer) {
        Some(rule) => Task::new(Tool::Snakemake, rule, inner),
        None => Task::new(Tool::Snakemake, rule(inner)?, ""),
    }
}

/// `nf-RNA_ALIGN_(s1)`. People call the job that runs Nextflow itself `nf-rnaseq` too, so a name without a tag must
/// have Nextflow's script or a task's folder. Where no script is named, capitals will do, which processes have by custom.
fn nextflow(marks: Marks) -> Option<Task> {
    let rest = marks.name.strip_prefix("nf-")?;
    let (process, tag) = rest.split_once("_(").unwrap_or((rest, ""));
    let has_script = marks.command.ends_with(".command.run") || marks.submit_line.ends_with(".command.run");
    let has_folder = is_nextflow_folder(marks.work_dir) || marks.std_out.ends_with("/.command.log");
    let names_no_script = marks.command.is_empty() && marks.submit_line.is_empty();
    let is_by_custom = names_no_script && !process.contains(char::is_lowercase);
    let is_sure = has_script || has_folder || !tag.is_empty() || is_by_custom;
    if !is_sure || !is_identifier(process) {
        return None;
    }
    Task::new(Tool::Nextflow, process, tag.strip_suffix(')').unwrap_or(tag))
}

/// `work/3f/9a8b7c6d5e4f3a2b1c0d9e8f7a6b5c`
fn is_nextflow_folder(path: &str) -> bool {
    let is_hash = |folder: &str, length| folder.len() == length && folder.bytes().all(|byte| byte.is_ascii_hexdigit());
    let mut folders = path.rsplit('/');
    folders.next().is_some_and(|folder| is_hash(folder, 30)) && folders.next().is_some_and(|folder| is_hash(folder, 2))
}

/// `cromwell_1a2b3c4d_align`, which runs in `…/call-align/shard-3`.
fn cromwell(marks: Marks) -> Option<Task> {
    let (workflow, call) = marks.name.strip_prefix("cromwell_")?.split_once('_')?;
    if workflow.len() != 8 || !workflow.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let shard = [marks.work_dir, marks.std_out, marks.submit_line].into_iter().find_map(|text| {
        let (_, after_call) = text.rsplit_once("/call-")?;
        small_number(after_call.split('/').nth(1)?.split(' ').next()?.strip_prefix("shard-")?)
    });
    Task::new(Tool::Cromwell, call, &shard.map(|shard| format!("shard {shard}")).unwrap_or_default())
}

/// Unless it was given a name, only its folder tells one experiment from another: `runs/lr-sweep/%j_0_log.out`.
fn submitit(marks: Marks) -> Option<Task> {
    if marks.name != "submitit" {
        return if marks.wc_key == "submitit" { Task::new(Tool::Submitit, marks.name, "") } else { None };
    }
    let script = marks.submit_line.rsplit(' ').next().unwrap_or_default();
    let is_telling =
        |folder: &&str| folder.contains(char::is_alphabetic) && !folder.contains('%') && !folder.starts_with('.');
    let paths = [marks.std_out, marks.command, script];
    match paths.into_iter().find_map(|path| path.rsplit('/').skip(1).find(is_telling)) {
        Some(folder) => Task::new(Tool::Submitit, &format!("submitit {folder}"), ""),
        None => Task::new(Tool::Submitit, marks.name, ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RUN: &str = "0f3c9a1e-5b7d-4c2a-9e80-1d2c3b4a5f60";

    fn label(marks: Marks) -> Option<String> {
        let task = Task::recognise(marks)?;
        assert!(may_be_task(marks.name, marks.wc_key));
        Some(task.label())
    }

    fn named(name: &str) -> Marks<'_> {
        Marks { name, ..Marks::default() }
    }

    #[test]
    fn each_of_snakemakes_marks_gives_the_same_label() {
        for marks in [
            Marks { comment: "rule_bwa_mem_wildcards_s2_L1", ..named(RUN) },
            Marks { submit_line: "sbatch --comment rule_bwa_mem_wildcards_s2_L1 -t 5 --wrap=x", ..named(RUN) },
            Marks { std_out: "/w/.snakemake/slurm_logs/rule_bwa_mem/s2_L1/%j.log", ..named(RUN) },
        ] {
            assert_eq!(label(marks).unwrap(), "bwa_mem s2_L1");
            assert_eq!(label(Marks { is_array_task: true, ..marks }).unwrap(), "bwa_mem");
        }
        assert_eq!(label(named("snakejob.sort.12.sh")).unwrap(), "sort");
    }

    #[test]
    fn other_tools_are_known_by_their_names() {
        assert_eq!(label(named("nf-RNA_ALIGN_(s1_(rep_2))")).unwrap(), "RNA_ALIGN s1_(rep_2)");
        assert_eq!(label(Marks { command: "/w/ab/cd/.command.run", ..named("nf-multiqc") }).unwrap(), "multiqc");
        let work_dir = "/w/3f/9a8b7c6d5e4f3a2b1c0d9e8f7a6b5c";
        assert_eq!(label(Marks { work_dir, ..named("nf-splitLetters") }).unwrap(), "splitLetters");
        let work_dir = "/w/cromwell-executions/wgs/1a2b/call-map_reads/shard-3";
        assert_eq!(label(Marks { work_dir, ..named("cromwell_1a2b3c4d_map_reads") }).unwrap(), "map_reads shard 3");
        let std_out = "/w/lr-sweep/.submitit/41_2/41_2_0_log.out";
        assert_eq!(label(Marks { std_out, ..named("submitit") }).unwrap(), "submitit lr-sweep");
    }

    #[test]
    fn ordinary_jobs_keep_their_names() {
        for name in ["nf-core-rnaseq", "nf-rnaseq", "cromwell_server_prod", RUN, ""] {
            assert_eq!(label(named(name)), None, "{name}");
        }
        assert_eq!(label(Marks { submit_line: "sbatch run_pipeline.sh", ..named("nf-RNASEQ") }), None);
        assert_eq!(label(Marks { comment: "rule_of_thumb", ..named("train") }), None);
    }
}
