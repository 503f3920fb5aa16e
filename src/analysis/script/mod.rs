//! Checks a batch script, with or without the job that it ran as, and corrects it.
//!
//! Each check records its faults and, where the meaning is plain, mends a draft of the script. What the finished
//! draft requests is what the script meant.

mod body;
mod checked;
mod conflicts;
mod context;
mod directives;
mod draft;
mod fault;
mod outcome;
mod syntax;
mod units;

pub use checked::CheckedScript;
pub use context::{Granted, ScriptContext};
pub use draft::{Changes, Correction, DiffKind, DiffLine};
pub use fault::{Fault, FaultKind, Ignored, Severity};
pub use outcome::{Effect, Explanation};

use crate::slurm::sbatch::arguments::Setting;
use crate::slurm::sbatch::request::subject;
use crate::slurm::sbatch::shell::{Command, Scanner, is_shell_script};
use crate::slurm::sbatch::values::TimeLimit;
use crate::slurm::sbatch::{Request, Script, SubmitLine};
use draft::Draft;

pub struct ScriptCheck {
    /// In the order of their lines.
    pub faults: Vec<Fault>,
    /// The fault that explains how the job ended.
    pub explanation: Option<Explanation>,
    /// The script's directives once mended.
    pub asked: Request,
    /// What sbatch took from the script and its command line. A setting on line 0 is the command line's.
    pub taken: Request,
    pub granted: Granted,
    /// The lines that look like directives, and whether sbatch took each.
    pub script: Script,
    command_line: Request,
    draft: Draft,
}

/// What the checks share.
struct Checker<'a> {
    lines: Vec<&'a str>,
    script: Script,
    commands: Vec<Command>,
    /// For each line, whether it lies in a here-document or a string.
    is_text: Vec<bool>,
    context: &'a ScriptContext<'a>,
    command_line: Request,
    draft: Draft,
    faults: Vec<Fault>,
}

/// `text` is the script as it was saved. For one from a paste, whose line ends say nothing, give it with `\n` alone.
pub fn check(text: &str, context: &ScriptContext) -> ScriptCheck {
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let script = Script::parse(text);
    let command_line = context.submit_line.and_then(SubmitLine::parse).unwrap_or_default().request();
    let taken = Request::new(script.request().settings().iter().chain(command_line.settings()));

    let mut scanner = Scanner::default();
    let mut is_text = Vec::new();
    for line in &lines {
        is_text.push(scanner.is_in_text());
        scanner.scan(line);
    }
    let draft = Draft::new(text, &script);
    let commands = scanner.commands;
    let mut checker = Checker { lines, script, commands, is_text, context, command_line, draft, faults: Vec::new() };

    checker.check_file(text);
    checker.check_directives();
    if !checker.script.is_heterogeneous() {
        checker.check_conflicts();
        checker.check_logs();
        if is_shell_script(checker.lines.first().unwrap_or(&"")) {
            checker.check_body();
        }
    }

    let Checker { script, command_line, draft, mut faults, .. } = checker;
    faults.sort_by_key(|fault| fault.line);
    let mut check = ScriptCheck {
        faults,
        explanation: None,
        asked: if script.is_heterogeneous() { script.request() } else { draft.request() },
        taken,
        granted: context.granted.clone(),
        script,
        command_line,
        draft,
    };
    check.explanation = outcome::explain(&check, context);
    check
}

impl ScriptCheck {
    /// What the script meant to request, where a fault kept that from sbatch. It is the next request.
    pub fn meant(&self) -> Changes {
        let meant = self.meant_request();
        let time_seconds = match unless_same(meant.time_limit(), self.taken.time_limit()) {
            Some(TimeLimit::Seconds(seconds)) => Some(seconds),
            _ => None,
        };
        Changes {
            time_seconds,
            memory: unless_same(meant.memory(), self.taken.memory()).filter(|memory| memory.bytes > 0),
            cpus_per_task: unless_same(meant.cpus_per_task(), self.taken.cpus_per_task()),
            gpus: unless_same(meant.gpus(), self.taken.gpus()),
        }
    }

    /// The settings that sbatch took, and that an ignored line was meant to replace. They have to go once it counts.
    pub fn superseded(&self) -> Vec<Setting> {
        let is_replaced = |setting: &&Setting| {
            let winner = self.asked.setting(subject(setting)).filter(|winner| winner.word.line != setting.word.line);
            let is_ignored = |fault: &Fault| matches!(fault.kind, FaultKind::Ignored(_));
            winner.is_some_and(|winner| self.faults.iter().any(|it| it.line == winner.word.line && is_ignored(it)))
        };
        // Mail types add up.
        let taken = self.taken.settings().iter().filter(|it| it.word.line > 0 && it.name() != "mail-type");
        taken.filter(is_replaced).cloned().collect()
    }

    /// The script with its faults mended and `changes` applied. Nothing else in it changes.
    pub fn corrected(&self, changes: &Changes) -> Correction {
        let mut draft = self.draft.clone();
        // It can't be told which part of a heterogeneous job a change is for.
        if !self.script.is_heterogeneous() {
            draft.apply(changes);
        }
        let mut correction = draft.finish();
        let overriding = changes.subjects().into_iter().filter_map(|subject| self.command_line.setting(subject));
        correction.overridden_by = overriding.map(|setting| setting.to_string().into()).collect();
        correction
    }

    fn meant_request(&self) -> Request {
        Request::new(self.asked.settings().iter().chain(self.command_line.settings()))
    }
}

fn unless_same<T: PartialEq>(meant: Option<T>, taken: Option<T>) -> Option<T> {
    if meant == taken { None } else { meant }
}

impl Checker<'_> {
    /// What sbatch checks before it reads any directive.
    fn check_file(&mut self, text: &str) {
        let mut refuse = |line, kind| self.faults.push(Fault::new(line, Severity::Refused, kind, "").mended());
        // If the script has run, these came about when it was copied.
        if self.context.has_job() {
            return;
        }
        if text.starts_with('\u{feff}') {
            refuse(1, FaultKind::ByteOrderMark);
        }
        if let Some(at) = text.find("\r\n") {
            refuse(text[..at].matches('\n').count() + 1, FaultKind::DosLineBreaks);
        }
        if !self.lines.first().is_some_and(|line| line.starts_with("#!")) {
            let mut header = self.lines.iter().take(self.script.first_command.unwrap_or(usize::MAX));
            let interpreter = header.position(|line| line.replace(' ', "").starts_with("#!/")).map(|index| index + 1);
            match interpreter {
                Some(line) => refuse(line, FaultKind::InterpreterNotFirst),
                None => refuse(1, FaultKind::NoInterpreter),
            }
            self.draft.put_interpreter_first(interpreter);
        }
        if let Some(index) = self.lines.iter().position(|line| line.contains('\0')) {
            self.faults.push(Fault::new(index + 1, Severity::Refused, FaultKind::Nul, ""));
        }
    }
}
