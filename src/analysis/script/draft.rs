//! A script being corrected. Edits refer to the original's line numbers, so the diff follows from them.

use crate::slurm::amount;
use crate::slurm::duration;
use crate::slurm::sbatch::arguments::{Arguments, Setting};
use crate::slurm::sbatch::request::{MemoryRequest, Request, subject};
use crate::slurm::sbatch::script::{MARKER, Script};
use crate::slurm::sbatch::values::TimeLimit;
use crate::slurm::sbatch::words;
use crate::slurm::time::HOUR;
use crate::text::UserText;
use std::collections::BTreeMap;

/// A next request. `None` leaves that part as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub time_seconds: Option<i64>,
    pub memory: Option<MemoryRequest>,
    pub cpus_per_task: Option<u64>,
    /// For the whole job.
    pub gpus: Option<u64>,
}

impl Changes {
    pub(super) fn subjects(&self) -> Vec<&'static str> {
        let mut subjects = Vec::new();
        if self.time_seconds.is_some() {
            subjects.push("time");
        }
        if self.memory.is_some() {
            subjects.push("mem");
        }
        if self.cpus_per_task.is_some() {
            subjects.push("cpus-per-task");
        }
        if self.gpus.is_some() {
            subjects.extend(["gres", "gpus", "gpus-per-node", "gpus-per-task"]);
        }
        subjects
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffKind {
    Same,
    Removed,
    Added,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiffLine {
    pub kind: DiffKind,
    /// Its number in the original, unless it was added.
    pub line: Option<usize>,
    pub text: UserText<'static>,
}

#[derive(Clone, Debug)]
pub struct Correction {
    /// With `\n` line ends and no byte order mark, as sbatch needs.
    pub text: UserText<'static>,
    /// Every line of both scripts.
    pub diff: Vec<DiffLine>,
    /// Options on sbatch's command line that would undo a change, such as `--mem=4G`.
    pub overridden_by: Vec<UserText<'static>>,
}

/// A directive that sbatch will take from the corrected script.
#[derive(Clone, Debug)]
pub struct DraftDirective {
    pub marker: String,
    pub arguments: String,
    /// It goes at the end of the header: it came after a command, or is new.
    pub is_moved: bool,
}

#[derive(Clone, Debug)]
pub struct Draft {
    lines: Vec<String>,
    ends_with_newline: bool,
    /// The line after which moved and new directives go.
    header_end: usize,
    /// By line. New ones are numbered on from the last line.
    directives: BTreeMap<usize, DraftDirective>,
    /// By the line that they follow, or 0.
    insertions: BTreeMap<usize, Vec<String>>,
    removed: Vec<bool>,
}

impl Draft {
    pub fn new(text: &str, script: &Script) -> Self {
        let lines: Vec<String> = text.trim_start_matches('\u{feff}').lines().map(Into::into).collect();
        let header = script.directives.iter().filter(|it| script.first_command.is_none_or(|command| it.line < command));
        let after_interpreter = usize::from(lines.first().is_some_and(|line| line.starts_with("#!")));
        Self {
            header_end: header.map(|directive| directive.line).max().unwrap_or(after_interpreter),
            ends_with_newline: text.ends_with('\n'),
            directives: BTreeMap::new(),
            insertions: BTreeMap::new(),
            removed: vec![false; lines.len()],
            lines,
        }
    }

    /// `line` is where the script has its `#!`, if anywhere.
    pub fn put_interpreter_first(&mut self, line: Option<usize>) {
        let mut interpreter = "#!/bin/bash".to_owned();
        if let Some(line) = line {
            interpreter = format!("#!{}", self.lines[line - 1].trim_start_matches([' ', '#', '!']));
            self.removed[line - 1] = true;
        }
        self.insert_after(0, interpreter);
    }

    pub fn insert_after(&mut self, line: usize, text: String) {
        self.insertions.entry(line).or_default().push(text);
    }

    pub fn put_directive(&mut self, line: usize, directive: DraftDirective) {
        self.directives.insert(line, directive);
    }

    /// Each has the line that it had in the original.
    pub fn settings(&self) -> Vec<Setting> {
        let parse = |(line, directive): (&usize, &DraftDirective)| {
            Arguments::parse(&words::split(&directive.arguments, *line).words).settings
        };
        self.directives.iter().flat_map(parse).collect()
    }

    pub fn request(&self) -> Request {
        Request::new(&self.settings())
    }

    /// `setting` must come from this draft, with no change since to the words before its end.
    pub fn replace(&mut self, setting: &Setting, text: &str) {
        if let Some(directive) = self.directives.get_mut(&setting.word.line) {
            directive.arguments.replace_range(setting.span(), text);
        }
    }

    /// Takes settings in the order that `settings` gave them. A line that is left with no option goes too.
    pub fn remove(&mut self, settings: &[Setting]) {
        for setting in settings.iter().rev().filter(|setting| !setting.shares_word()) {
            let line = setting.word.line;
            let Some(directive) = self.directives.get_mut(&line) else { continue };
            // Only the one blank before it goes too. Any others may be the end of the word before, as in `-J a\ `.
            let before = &directive.arguments[..setting.span().start];
            let start = before.strip_suffix(words::is_blank).unwrap_or(before).len();
            directive.arguments.replace_range(start..setting.span().end, "");
            if directive.arguments.trim_start().chars().next().is_none_or(|first| first == '#') {
                self.directives.remove(&line);
                if let Some(removed) = self.removed.get_mut(line - 1) {
                    *removed = true;
                }
            }
        }
    }

    pub fn apply(&mut self, changes: &Changes) {
        let request = self.request();
        if let Some(seconds) = changes.time_seconds.filter(|it| request.time_limit() != Some(TimeLimit::Seconds(*it))) {
            self.set("time", "time", &time_value(seconds));
        }
        if let Some(memory) = changes.memory.filter(|memory| request.memory() != Some(*memory)) {
            self.set("mem", memory.option(), &amount::request(memory.bytes));
        }
        if let Some(cpus) = changes.cpus_per_task.filter(|cpus| request.cpus_per_task() != Some(*cpus)) {
            // sbatch refuses the two together.
            self.remove_subjects(&["cpus-per-gpu"]);
            self.set("cpus-per-task", "cpus-per-task", &cpus.to_string());
        }
        if let Some(gpus) = changes.gpus.filter(|gpus| request.gpus().unwrap_or(0) != *gpus) {
            self.set_gpus(gpus);
        }
    }

    /// Rewrites the setting that decides `decided`, or adds one.
    fn set(&mut self, decided: &str, option: &str, value: &str) {
        let text = format!("--{option}={value}");
        match self.request().setting(decided) {
            Some(setting) if setting.name() == option => self.replace(setting, &setting.with_value(value)),
            Some(setting) => {
                self.replace(setting, &text);
                // An earlier repeat of the old form would now clash with the new one.
                let mut clashing = self.settings();
                clashing.retain(|other| subject(other) == decided && other.name() != option);
                self.remove(&clashing);
            }
            None => self.add_directive(&text),
        }
    }

    /// It goes at the end of the header.
    pub fn add_directive(&mut self, option: &str) {
        let line = self.directives.keys().last().map_or(0, |last| *last).max(self.lines.len()) + 1;
        self.put_directive(
            line,
            DraftDirective { marker: MARKER.into(), arguments: format!(" {option}"), is_moved: true },
        );
    }

    fn remove_subjects(&mut self, subjects: &[&str]) {
        let mut settings = self.settings();
        settings.retain(|setting| subjects.contains(&subject(setting)));
        self.remove(&settings);
    }

    /// Keeps the script's own option and GPU type. A count for each node or task is rounded up.
    fn set_gpus(&mut self, gpus: u64) {
        let request = self.request();
        let Some(setting) = request.gpu_setting() else {
            return self.set("gpus", "gpus", &gpus.to_string());
        };
        let count = gpus.div_ceil(request.gpu_multiplier().max(1));
        let mut items = Vec::new();
        for item in setting.text().split(',') {
            let mut parts: Vec<&str> = item.split(':').collect();
            if setting.name() == "gres" && parts[0] != "gpu" {
                items.push(item.to_owned());
            } else if count > 0 {
                parts.pop_if(|last| last.parse::<u64>().is_ok());
                items.push(parts.iter().map(|part| format!("{part}:")).collect::<String>() + &count.to_string());
            }
        }
        if items.is_empty() {
            self.remove_subjects(&[subject(setting)]);
        } else {
            self.replace(setting, &setting.with_value(&items.join(",")));
        }
        if count == 0 {
            self.remove_subjects(&["gpu-bind", "gpu-freq"]);
        }
    }

    pub fn finish(self) -> Correction {
        let written = |directive: &DraftDirective| format!("{}{}", directive.marker, directive.arguments);
        let added = |text: String| DiffLine { kind: DiffKind::Added, line: None, text: text.into() };
        let mut diff = Vec::new();
        for number in 0..=self.lines.len() {
            if let Some(index) = number.checked_sub(1) {
                let original = &self.lines[index];
                let corrected = match self.directives.get(&number) {
                    _ if self.removed[index] => None,
                    Some(directive) if directive.is_moved => None,
                    Some(directive) => Some(written(directive)),
                    None => Some(original.clone()),
                };
                let is_same = corrected.as_ref() == Some(original);
                let kind = if is_same { DiffKind::Same } else { DiffKind::Removed };
                diff.push(DiffLine { kind, line: Some(number), text: original.clone().into() });
                diff.extend(corrected.filter(|_| !is_same).map(added));
            }
            let insertions = self.insertions.get(&number).into_iter().flatten().cloned();
            let (interpreter, commands): (Vec<_>, Vec<_>) = insertions.partition(|text| text.starts_with("#!"));
            diff.extend(interpreter.into_iter().map(added));
            if number == self.header_end {
                diff.extend(self.directives.values().filter(|directive| directive.is_moved).map(written).map(added));
            }
            diff.extend(commands.into_iter().map(added));
        }
        let kept: Vec<&str> =
            diff.iter().filter(|it| it.kind != DiffKind::Removed).map(|it| it.text.as_written()).collect();
        let text = kept.join("\n") + if self.ends_with_newline { "\n" } else { "" };
        Correction { text: text.into(), diff, overridden_by: Vec::new() }
    }
}

/// As people write `--time`: `24:00:00` for a day, and days only beyond that.
pub fn time_value(seconds: i64) -> String {
    if seconds == 24 * HOUR { "24:00:00".into() } else { duration::standard(seconds) }
}
