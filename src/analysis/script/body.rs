//! Faults in how the commands fit the request, and those that the job's evidence points to.

use super::{Checker, Fault, FaultKind, Severity};
use crate::slurm::exit::OUTPUT_FILE_MARKER;
use crate::slurm::sbatch::Request;
use crate::slurm::sbatch::arguments::Setting;
use crate::slurm::sbatch::shell::Command;

/// Parts of words that show that something may start processes on other nodes, or is an MPI program that starts itself.
const LAUNCHERS: &str = "srun mpirun mpiexec mpprun ibrun aprun jsrun orterun charmrun upcrun oshrun cafrun \
    torchrun torch.distributed deepspeed accelerate horovodrun launch parallel ssh pdsh nodelist hostfile machinefile \
    nodefile mpi orca fluent abaqus ansys comsol starccm molpro matlab julia dask spark snakemake nextflow";
/// Programs that set things up or tidy up. None is a job's real work.
const HOUSEKEEPING: &str = "echo printf date hostname pwd cd ls mkdir module ml source . export unset set ulimit umask \
    conda mamba micromamba activate deactivate eval env which exit sleep true : cat cp mv rm touch done fi esac } ) \
    for if while until [ [[ seff scontrol sacct";
/// Programs that run until they are stopped, so that `wait` would never return.
const MONITORS: &str = "nvidia-smi rocm-smi top htop vmstat iostat dstat sar tail watch done xvfb";
/// Programs that run the user's own code, which may read an array task's index for itself.
const INTERPRETERS: &str = "python rscript r julia matlab octave perl ruby bash sh java stata sas singularity \
    apptainer \
    srun uv poetry";
/// What programs say when they see no GPU at all.
const NO_GPU_ERRORS: [&str; 4] =
    ["no cuda gpus are available", "no cuda-capable device", "found no nvidia driver", "is_available() is false"];
/// Up to this many busy cores is one process at work.
const ONE_PROCESS_CORES: f64 = 1.2;

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

fn is_work(command: &Command) -> bool {
    let is_conda_run = command.invocation().get(1).is_some_and(|word| word == "run");
    !command.program().is_empty() && (!is_listed(HOUSEKEEPING, command.program()) || is_conda_run)
}

fn is_interpreter(command: &Command) -> bool {
    is_listed(INTERPRETERS, command.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// `./run.sh` or `$LAUNCHER`. What it does can't be seen from here.
fn is_opaque(command: &Command) -> bool {
    let is_script = |word: &String| word.ends_with(".sh") || word.ends_with(".bash");
    let evaluates = command.program() == "eval" && command.words.iter().all(|word| !word.contains("hook"));
    evaluates
        || (is_work(command) && (command.program().starts_with('$') || command.invocation().iter().any(is_script)))
}

impl Checker<'_> {
    pub(super) fn check_logs(&mut self) {
        let request = self.request();
        let has_many_tasks = request.array().is_some_and(|array| array.tasks > 1);
        let could_not_open = self.context.exit.is_some_and(|exit| exit.signal == OUTPUT_FILE_MARKER);
        for name in ["output", "error"] {
            // The draft is read afresh, since both may be on one line.
            let request = self.request();
            let Some(setting) = request.setting(name).filter(|setting| setting.word.line > 0) else { continue };
            let (line, path) = (setting.word.line, setting.text());
            if path.starts_with("/dev/") {
                continue;
            }
            if could_not_open && path.contains('/') {
                let mut fault = Fault::new(line, Severity::Warning, FaultKind::LogFolder, setting);
                fault.replacement = path.rsplit_once('/').map(|(folder, _)| folder.to_owned().into());
                self.faults.push(fault);
            }
            let names_task = path
                .split('%')
                .skip(1)
                .any(|rest| rest.trim_start_matches(char::is_numeric).starts_with(['a', 'j', 'J']));
            if has_many_tasks && !names_task && request.text("open-mode") != Some("append") && !path.contains('$') {
                let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
                let stem_end = path[name_start..].rfind('.').map_or(path.len(), |dot| name_start + dot);
                let mended = setting.with_value(&format!("{}_%a{}", &path[..stem_end], &path[stem_end..]));
                self.draft.replace(setting, &mended);
                self.faults
                    .push(Fault::new(line, Severity::Warning, FaultKind::SharedLog, setting).mended_with(mended));
            }
        }
    }

    pub(super) fn check_body(&mut self) {
        let request = self.request();
        if self.commands.iter().any(is_work) {
            self.check_launcher(&request);
            self.faults.extend(self.index_unused(&request));
        }
        self.check_slots(&request);
        self.check_gpu(&request);
        self.check_wait();
        self.check_conda();
        self.check_hidden_failure();
    }

    /// Whether a command or a here-document has this text, in any case.
    fn mentions(&self, parts: &str) -> bool {
        let is_setup = |line: &&&str| ["#", "module ", "ml "].iter().any(|start| line.trim_start().starts_with(start));
        let mut lines = self.lines.iter().filter(|line| !is_setup(line)).map(|line| line.to_lowercase());
        lines.any(|line| parts.split(' ').any(|part| line.contains(part)))
    }

    fn check_launcher(&mut self, request: &Request) {
        let Some(mut fault) = self.no_launcher(request) else { return };
        // An interpreter that did its work on one core is no MPI program that lacks its srun.
        let ran_alone = self.context.is_completed()
            && self.context.granted.nodes == Some(1)
            && self.context.busy_cores.is_some_and(|cores| cores <= ONE_PROCESS_CORES)
            && self.commands.iter().filter(|command| is_work(command)).all(is_interpreter);
        let counts_by_task = |it: &&Setting| it.name().contains("tasks") || it.name().ends_with("-per-task");
        let by_task: Vec<&Setting> = request.settings().iter().filter(counts_by_task).collect();
        if let (true, [setting], FaultKind::NoLauncher { tasks }) = (ran_alone, &by_task[..], &fault.kind)
            && setting.word.line == fault.line
            && setting.name().contains("tasks")
        {
            // The job keeps its CPUs, so that memory and time stay right for it.
            let mended = format!("{} --cpus-per-task={tasks}", setting.with_value("1"));
            self.draft.replace(setting, &mended);
            fault = fault.mended_with(mended);
        }
        self.faults.push(fault);
    }

    /// Open MPI has a slot for each task, however many CPUs the task has.
    fn check_slots(&mut self, request: &Request) {
        let is_one_task = request.tasks().is_none_or(|tasks| tasks == 1) && request.nodes().is_none_or(|it| it == 1);
        let (Some(setting), Some(count)) = (request.setting("cpus-per-task"), request.cpus_per_task()) else { return };
        let is_count = |word: &str| word.parse() == Ok(count) || word.contains("SLURM_CPUS_PER_TASK");
        let starts_that_many = |command: &Command| {
            is_listed("mpirun mpiexec", command.program())
                && command
                    .words
                    .array_windows()
                    .any(|[option, value]| is_listed("-n -np --np", option) && is_count(value))
        };
        let lacked_slots = self.context.log_mentions(&["not enough slots"]);
        if !lacked_slots || !is_one_task || setting.word.line == 0 || !self.commands.iter().any(starts_that_many) {
            return;
        }
        let mut fault = Fault::new(setting.word.line, Severity::Warning, FaultKind::CpusForTasks { count }, setting);
        // Another line, or a variable in the command, would have to change with it.
        if request.tasks().is_none() && !self.mentions("slurm_cpus_per_task") {
            let mended = format!("--ntasks={count}");
            self.draft.replace(setting, &mended);
            fault = fault.mended_with(mended);
        }
        self.faults.push(fault);
    }

    fn check_gpu(&mut self, request: &Request) {
        const REQUEST: &str = "--gres=gpu:1";
        let found_none = self.context.lacked_gpu() && self.context.log_mentions(&NO_GPU_ERRORS);
        let may_ask = |setting: &Setting| ["gpu", "gres", "tres"].iter().any(|part| setting.name().contains(part));
        if !found_none || request.settings().iter().any(may_ask) {
            return;
        }
        let Some(line) = self.script.directives.iter().filter(|it| it.is_taken()).map(|it| it.line).max() else {
            return;
        };
        self.faults.push(Fault::new(line, Severity::Warning, FaultKind::NoGpuRequested, "").mended_with(REQUEST));
        self.draft.add_directive(REQUEST);
    }

    fn no_launcher(&self, request: &Request) -> Option<Fault> {
        let tasks = request.tasks().or(request.nodes()).filter(|tasks| *tasks > 1)?;
        if self.mentions(LAUNCHERS) || self.commands.iter().any(is_opaque) {
            return None;
        }
        let setting = ["ntasks", "ntasks-per-node", "nodes"].into_iter().find_map(|name| request.setting(name))?;
        // On one node, threads can use the CPUs of all the tasks.
        let is_on_one_node =
            request.text("nodes").map_or(setting.name() == "ntasks-per-node", |it| it == "1" || it == "1-1");
        let used_one_core = self.context.busy_cores.is_some_and(|cores| cores <= ONE_PROCESS_CORES);
        let severity = if is_on_one_node && !used_one_core { Severity::Note } else { Severity::Warning };
        Some(Fault::new(setting.word.line, severity, FaultKind::NoLauncher { tasks }, setting)).filter(|it| it.line > 0)
    }

    fn index_unused(&self, request: &Request) -> Option<Fault> {
        // With `%1`, each task carries on from the one before.
        request.array().filter(|array| array.tasks > 1 && array.throttle != Some(1))?;
        if self.mentions("slurm_array_task_id slurm_job_id slurm_jobid") || self.commands.iter().any(is_opaque) {
            return None;
        }
        let mut work = self.commands.iter().filter(|command| is_work(command));
        let runs_own_code = work.any(|command| is_interpreter(command) || command.invocation()[0].contains(['/', '.']));
        let severity = if runs_own_code { Severity::Note } else { Severity::Warning };
        let setting = request.setting("array").filter(|setting| setting.word.line > 0)?;
        Some(Fault::new(setting.word.line, severity, FaultKind::IndexUnused, setting))
    }

    /// A job ends with its script, and what still runs in the background is killed.
    fn check_wait(&mut self) {
        let Some(last) = self.commands.iter().rposition(|command| command.is_background) else { return };
        let (command, after) = (&self.commands[last], &self.commands[last + 1..]);
        // `sleep`, or a loop that polls, stands in for `wait`.
        let holds_on = |it: &Command| is_work(it) || is_opaque(it) || is_listed("sleep while until", it.program());
        if after.iter().any(holds_on) || self.commands.iter().any(|command| command.program() == "wait") {
            return;
        }
        // It goes after the loop that starts them, if there is one.
        let count = |word: &str| self.commands[..=last].iter().filter(|command| command.words[0] == word).count();
        let loop_end = after.iter().rfind(|it| it.words[0] == "done").filter(|_| count("do") > count("done"));
        let kind = FaultKind::NoWait { is_in_loop: loop_end.is_some() };
        let mut fault = Fault::new(command.line, Severity::Warning, kind, self.lines[command.line - 1].trim());
        if !self.commands.iter().any(|command| command.is_background && is_listed(MONITORS, command.program())) {
            self.draft.insert_after(loop_end.unwrap_or(command).last_line, "wait".into());
            fault = fault.mended_with("wait");
        }
        self.faults.push(fault);
    }

    fn check_conda(&mut self) {
        const HOOK: &str = "eval \"$(conda shell.bash hook)\"";
        let activates = |command: &&Command| command.invocation().iter().take(2).eq(["conda", "activate"]);
        let Some(line) = self.commands.iter().find(activates).map(|command| command.line) else { return };
        let fault = |kind| Fault::new(line, Severity::Warning, kind, self.lines[line - 1].trim());
        if self.context.log_mentions(&["conda: command not found", "conda: not found"]) {
            self.faults.push(fault(FaultKind::CondaNotFound));
        } else if self.context.log_mentions(&["conda init", "configured to use 'conda activate'"]) {
            self.faults.push(fault(FaultKind::CondaNotInitialised).mended_with(HOOK));
            self.draft.insert_after(line - 1, HOOK.into());
        }
    }

    fn check_hidden_failure(&mut self) {
        let is_errexit = |word: &str| word == "errexit" || (word.starts_with('-') && word.contains('e'));
        let sets = self.commands.iter().filter(|command| command.program() == "set").flat_map(|command| &command.words);
        let interpreter = self.lines.first().filter(|line| line.starts_with("#!")).unwrap_or(&"");
        let stops_at_errors = sets.map(String::as_str).chain(interpreter.split(' ').skip(1)).any(is_errexit);
        if !self.context.is_completed() || self.context.log_error.is_none() || stops_at_errors {
            return;
        }
        let Some(first) = self.commands.iter().position(is_work) else { return };
        // If the one program is the last command, it gave the job's exit status itself.
        if first + 1 == self.commands.len() {
            return;
        }
        // It goes below the set-up, since start-up files and modules often fail harmlessly. It may not split a command.
        let line = self.commands[..first].iter().rfind(|it| is_listed("module ml source . conda", it.program()));
        let after = line.map_or(self.commands[0].line - 1, |command| command.last_line);
        let has_pipe = interpreter.contains("bash") && self.commands.iter().any(|command| command.program() == "tee");
        let setting = if has_pipe { "set -eo pipefail" } else { "set -e" };
        let last_line = self.commands[self.commands.len() - 1].line;
        let quote = self.lines[last_line - 1].trim();
        self.faults
            .push(Fault::new(last_line, Severity::Warning, FaultKind::FailureHidden, quote).mended_with(setting));
        self.draft.insert_after(after, setting.into());
    }
}
