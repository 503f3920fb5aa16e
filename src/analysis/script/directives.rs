//! Goes through the lines that look like directives: which were ignored, and what is wrong with each.

use super::draft::DraftDirective;
use super::syntax::{self, Slip};
use super::{Checker, Fault, FaultKind, Ignored, Severity, units};
use crate::slurm::sbatch::Request;
use crate::slurm::sbatch::arguments::{Arguments, Setting};
use crate::slurm::sbatch::request::subject;
use crate::slurm::sbatch::script::{Directive, MARKER, Marker};
use crate::slurm::sbatch::words;
use crate::text::UserText;

/// Mending one slip can uncover the next, as in `–mem = 1.5G`. No real line has more than this many.
const MOST_SLIPS_PER_LINE: usize = 8;

impl Checker<'_> {
    pub(super) fn check_directives(&mut self) {
        let taken = self.script.request();
        let is_refused = !self.script.components.iter().all(Arguments::are_valid);
        let has_taken = self.script.directives.iter().any(Directive::is_taken);
        // People park spare directives below a final `exit`.
        let is_final_exit = |line: &&str| line.split_whitespace().next() == Some("exit") && line.starts_with('e');
        let exit = self.commands.last().filter(|command| is_final_exit(&self.lines[command.line - 1]));
        let end = exit.map_or(usize::MAX, |command| command.line);

        for directive in self.script.directives.clone() {
            // In a here-document, it is part of another script that this one writes.
            if self.is_text[directive.line - 1] || directive.line > end {
                continue;
            }
            let (marker, arguments) = self.lines[directive.line - 1].split_at(directive.arguments_start);
            let (mended, mut faults) = self.mend_arguments(arguments, directive.line);
            if !directive.is_taken() {
                let settings = parse(&mended, directive.line).settings;
                let Some(fault) = self.ignored(&directive, arguments, &settings, &taken, has_taken) else { continue };
                let is_revived = fault.is_mended;
                self.faults.push(fault);
                if !is_revived {
                    continue;
                }
            }
            for fault in faults.iter_mut().filter(|fault| fault.severity == Severity::Refused) {
                // An ignored line refuses nothing yet, and a missing value may be filled by the next line's word.
                if !directive.is_taken() || (fault.kind == FaultKind::MissingValue && !is_refused) {
                    fault.severity = Severity::Warning;
                }
            }
            self.faults.extend(faults);
            let marker = if directive.marker == Marker::Exact { marker } else { MARKER }.to_owned();
            let is_moved = directive.is_after_command;
            self.draft.put_directive(directive.line, DraftDirective { marker, arguments: mended, is_moved });
        }

        let other = |line: &&str| line.starts_with("#PBS -") || line.starts_with("#BSUB -");
        let other_index = self.lines.iter().zip(&self.is_text).position(|(line, is_text)| !is_text && other(line));
        if let Some(index) = other_index.filter(|_| has_taken && taken.setting("ignore-pbs").is_none()) {
            self.faults.push(Fault::new(index + 1, Severity::Note, FaultKind::OtherScheduler, self.lines[index]));
        }
    }

    /// A line's arguments with their slips mended, and the faults found on the way.
    fn mend_arguments(&self, arguments: &str, line: usize) -> (String, Vec<Fault>) {
        let mut text = arguments.to_owned();
        let mut faults = Vec::new();
        for _ in 0..MOST_SLIPS_PER_LINE {
            let mut slips = syntax::slips(&text, line, self.context.has_job());
            for setting in parse(&text, line).settings {
                // The command line decides this one, so a valid value here does no harm.
                let is_overridden = self.command_line.setting(subject(&setting)).is_some();
                if !is_overridden || !setting.is_valid() {
                    slips.extend(units::slip(&setting, self.context));
                }
            }
            let Some(Slip { fault, span }) = slips.iter().find(|slip| slip.fault.is_mended) else {
                faults.extend(slips.into_iter().map(|slip| slip.fault));
                break;
            };
            text.replace_range(span.clone(), fault.replacement.as_ref().map_or("", UserText::as_written));
            faults.push(fault.clone());
        }
        (text, faults)
    }

    /// The fault of a line that sbatch skipped. It is marked as mended if the line should come into force.
    fn ignored(
        &self,
        directive: &Directive,
        arguments: &str,
        settings: &[Setting],
        taken: &Request,
        has_taken: bool,
    ) -> Option<Fault> {
        let words = words::split(arguments, directive.line).words;
        let quote = &arguments[words.first()?.span.start..words.last()?.span.end];
        let why = match directive.marker {
            Marker::Spaced => Ignored::Spaced,
            Marker::Mistyped => Ignored::Mistyped,
            _ if directive.is_after_command => Ignored::AfterCommand { command_line: self.script.first_command? },
            _ => Ignored::Indented,
        };
        let fault = |severity| Fault::new(directive.line, severity, FaultKind::Ignored(why), quote);
        let is_set = |setting: &Setting| taken.setting(subject(setting)).is_some();

        if why == Ignored::Spaced && has_taken {
            // Beside `#SBATCH -t 10`, `# SBATCH -t 60` is an old value that was switched off.
            if settings.iter().any(is_set) {
                return None;
            }
            if !settings.iter().any(|setting| self.was_missed(setting)) {
                return Some(fault(Severity::Note));
            }
        }
        let makes_no_difference = |setting: &Setting| {
            let winner = taken.setting(subject(setting));
            self.command_line.setting(subject(setting)).is_some()
                || winner.is_some_and(|winner| winner.word.line > directive.line || winner.means_the_same(setting))
        };
        if !settings.is_empty() && settings.iter().all(makes_no_difference) {
            return Some(fault(Severity::Note));
        }
        // Which part of a heterogeneous job a late line was meant for can't be told.
        if directive.is_after_command && self.script.is_heterogeneous() {
            return Some(fault(Severity::Warning));
        }
        Some(fault(Severity::Warning).mended())
    }

    /// Whether the job ended for want of what this setting asks for.
    fn was_missed(&self, setting: &Setting) -> bool {
        match subject(setting) {
            "time" => self.context.lacked_time(),
            "mem" => self.context.lacked_memory(),
            _ => self.context.lacked_gpu() && Request::new([setting]).gpus().is_some(),
        }
    }
}

fn parse(arguments: &str, line: usize) -> Arguments {
    Arguments::parse(&words::split(arguments, line).words)
}
