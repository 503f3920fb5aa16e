//! The subjects of the mails that Slurm sends.
//!
//! ```text
//! Slurm Job_id=8010 Name=heron Failed, Run time 1-01:00:00, FAILED, ExitCode 3
//! Slurm Job_id=8010 Name=heron Began, Queued time 00:02:10
//! Slurm Array Task Job_id=11_3 (25) Name=sweep Ended, Run time 00:10:00, COMPLETED, ExitCode 0
//! ```
//!
//! An array's summary (`Job_id=11_* (11)`) is about no one job, and is not read.

use super::reader::{Context, Input, Mark, Reader, Taken};
use super::record::{Draft, Format};
use crate::slurm::field::Field;
use crate::slurm::id::JobId;
use crate::slurm::state::State;
use crate::slurm::{duration, small_number};

/// What a mail can be about, and the state that this shows if the subject names none.
const EVENTS: [(&str, Option<State>); 9] = [
    (" Began", Some(State::Running)),
    (" Ended", None),
    (" Failed", None),
    (" Requeued", Some(State::Requeued)),
    (" Invalid dependency", None),
    (" Reached time limit", Some(State::Timeout)),
    (" Reached 90% of time limit", Some(State::Running)),
    (" Reached 80% of time limit", Some(State::Running)),
    (" Reached 50% of time limit", Some(State::Running)),
];
/// A job's name has at most 1024 bytes.
const LONGEST_SUBJECT: usize = 2000;

pub struct MailReader;

impl Reader for MailReader {
    fn marks(&self) -> Vec<&'static str> {
        vec![" Job_id="]
    }

    fn read_mark(&mut self, mark: Mark, input: &Input, context: &mut Context) -> Option<Taken> {
        if input.line.text.len() > LONGEST_SUBJECT {
            return None;
        }
        let mut text = input.line.text[mark.at + mark.text.len()..].trim_ascii_end().to_owned();
        let mut taken = input.whole_line();
        let mut subject = Subject::parse(&text);
        // Mail folds a long subject. The next line is part of it if it adds to what is known.
        if let Some(next) = input.lines_after(taken).next().filter(|next| !next.text.contains(mark.text)) {
            text = format!("{text} {}", next.text.trim_ascii());
            let unfolded = Subject::parse(&text);
            if unfolded.as_ref().map(Subject::detail) > subject.as_ref().map(Subject::detail) {
                subject = unfolded;
                taken = taken.and(&next);
            }
        }
        subject?.emit(input.number, context);
        Some(taken)
    }
}

struct Subject {
    job: JobId,
    own_number: u32,
    name: String,
    state: Option<State>,
    run_time: Option<String>,
    exit_status: Option<u32>,
}

impl Subject {
    /// From what follows `Job_id=`.
    fn parse(text: &str) -> Option<Self> {
        let (ids, rest) = text.split_once(" Name=")?;
        let (id, own_number) = ids.split_once(" (").unwrap_or((ids, ""));
        let (job, _) = JobId::parse(id)?;
        let own_number = small_number(own_number.trim_end_matches(')')).unwrap_or(job.number);
        // A name can hold any of these words, so the last one is the event.
        let found = EVENTS.iter().filter_map(|(event, state)| Some((rest.rfind(event)?, *state)));
        let (name_length, state) = found.max()?;

        let (name, details) = rest.split_at(name_length);
        let mut subject = Self { job, own_number, name: name.into(), state, run_time: None, exit_status: None };
        for detail in details.split(',').skip(1) {
            let words: Vec<&str> =
                detail.split_ascii_whitespace().map(|word| word.trim_end_matches(['.', '"'])).collect();
            match words[..] {
                ["Run", "time", time, ..] if duration::parse(time).is_some() => subject.run_time = Some(time.into()),
                ["ExitCode", status, ..] => subject.exit_status = small_number(status),
                [word, ..] if State::ALL.iter().any(|state| state.name() == word) => subject.state = State::parse(word),
                _ => {}
            }
        }
        Some(subject)
    }

    /// How much it says.
    fn detail(&self) -> usize {
        usize::from(self.state.is_some())
            + usize::from(self.run_time.is_some())
            + usize::from(self.exit_status.is_some())
    }

    fn emit(&self, line: u32, context: &mut Context) {
        let mut draft = Draft::default();
        draft.add_field(Field::JobId, &self.job.to_string(), context.interner);
        draft.add_field(Field::JobName, &self.name, context.interner);
        if let Some(state) = self.state {
            draft.add_field(Field::State, state.name(), context.interner);
        }
        if let Some(time) = &self.run_time {
            draft.add_field(Field::RunTime, time, context.interner);
        }
        // A job that Slurm ended has `ExitCode 0` here, whatever its script would have returned.
        if let Some(status) = self.exit_status.filter(|status| *status > 0 || self.state == Some(State::Completed)) {
            draft.add_field(Field::ExitCode, &format!("{status}:0"), context.interner);
        }
        draft.emit(self.job, Some(self.own_number), Format::Mail, line, context);
    }
}
