//! Walks a file's text, and hands each line to the format that it belongs to.

use super::capture::Capture;
use super::json::Json;
use super::line::{Line, count_lines, lines};
use super::log::{self, Log};
use super::marks::{self, Mark};
use super::problem::{Problem, Problems};
use super::record::Output;
use super::scontrol::{self, Scontrol, Start};
use super::table::{self, Table};
use crate::slurm::field::Field;
use crate::slurm::id::JobId;

/// The end of the view moves in this many steps for each lookahead, since finding it is a trip to memory.
const VIEW_STEPS: usize = 64;
/// A line longer than the lookahead is searched in pieces that overlap by this much.
const OVERLAP: usize = 256;
/// A line of a capture's head that is no longer has no room for a record as well.
const LONGEST_HEAD: usize = 48;
/// How deep in other JSON Slurm's is looked for. Each level reads the same text again.
const MAX_WRAPPING: usize = 6;
/// What Slurm prints for a job that it has forgotten.
pub const FORGOTTEN: &str = "Invalid job id specified";

#[derive(Default)]
pub struct Scanner {
    pub lookahead: usize,
    pub line: u32,
    /// Bytes, in all calls of `scan`.
    scanned: u64,
    capture: Capture,
    scontrol: Scontrol,
    table: Option<Table>,
    json: Option<Json>,
    /// The last line of each piece of other JSON that this line is inside.
    other_json: Vec<u32>,
    log: Log,
    problems: Problems,
    has_words: bool,
    has_forgotten_job: bool,
    saw_json: bool,
}

/// The bytes and the line ends that something took.
type Taken = (usize, u32);

impl Scanner {
    pub fn new(lookahead: usize) -> Self {
        Self { lookahead, line: 1, ..Self::default() }
    }

    /// Reads as much of `text` as can be read without seeing more, and returns how many bytes that was.
    pub fn scan(&mut self, text: &str, at_end: bool, is_lossy: bool, out: &mut Output) -> usize {
        let (mut at, step) = (0, self.lookahead / VIEW_STEPS);
        let (mut reach, mut end) = (0, 0);
        while at < text.len() && (at_end || text.len() - at >= self.lookahead + step) {
            let taken = if let Some(json) = &mut self.json {
                let Some(step) = json.read(&text[at..], at_end, self.line, &mut self.problems, out) else { break };
                if step.is_last {
                    self.json = None;
                }
                (step.length, count_lines(&text[at..at + step.length]))
            } else if text.as_bytes()[at] == b'\n' {
                (1, 1)
            } else {
                if at + self.lookahead > reach {
                    let position = self.scanned + (at + self.lookahead) as u64;
                    reach = (position.next_multiple_of(step as u64) - self.scanned) as usize;
                    end = text.floor_char_boundary(reach);
                }
                self.read_item(&text[at..end], text.len() >= reach, is_lossy, out)
            };
            at += taken.0;
            self.line = self.line.saturating_add(taken.1);
        }
        if let Some(table) = self.table.as_mut().filter(|_| at_end) {
            table.flush(&mut self.problems, out);
        }
        self.scanned += at as u64;
        at
    }

    pub fn is_in_json(&self) -> bool {
        self.json.is_some()
    }

    pub fn why_empty(&self) -> Option<&'static str> {
        if self.has_forgotten_job {
            Some(
                "Slurm had already forgotten the job (“Invalid job id specified”). For a job that has ended, use sacct.",
            )
        } else if self.saw_json {
            Some("This is Slurm's JSON, but its list of jobs is empty.")
        } else if self.table.is_some() {
            Some("The table has a header but no rows.")
        } else {
            (!self.has_words).then_some("The file has only blank lines.")
        }
    }

    pub fn finish(mut self) -> (Vec<Problem>, Log) {
        self.capture.abandon(&mut self.problems);
        if let Some(json) = self.json {
            json.report_cut_off(self.line, &mut self.problems);
        }
        (self.problems.into_list(), self.log)
    }

    /// Reads whatever `view` starts with. `is_full` says that the file may go on beyond it.
    #[inline(never)]
    fn read_item(&mut self, view: &str, is_full: bool, is_lossy: bool, out: &mut Output) -> Taken {
        let line = Line::first(view);
        let whole_line = (line.length, u32::from(line.has_end));
        let text = line.text.trim_ascii();
        if text.is_empty() {
            return whole_line;
        }
        self.has_words = true;
        let is_endless = is_full && !line.has_end;
        let number = self.line;

        let taken = self.table.as_mut().and_then(|table| {
            let row = || table.read_row(&line, view, number, self.capture.time, &mut self.problems, out);
            let taken = (!is_endless).then(row).flatten();
            if taken.is_none() {
                table.flush(&mut self.problems, out);
            }
            taken
        });
        if taken.is_none() && text.len() <= LONGEST_HEAD && !text.starts_with("JobId=") && self.read_head(text, out) {
            return whole_line;
        }
        if let Some(taken) = taken.or_else(|| self.read_record(text, view, out)) {
            if is_lossy {
                self.problems.check_encoding(number, &view[..taken.0]);
            }
            return taken;
        }
        self.read_other(&line, view, is_endless, out)
    }

    /// Reads a line of what comes before a record, if it is one.
    #[inline(never)]
    fn read_head(&mut self, text: &str, out: &mut Output) -> bool {
        let (number, pool, problems) = (self.line, &mut out.interner.pool, &mut self.problems);
        let is_head = self.capture.read_usage(text, number, pool, problems)
            || self.capture.read_header(text, number, pool, problems)
            || self.capture.read_time(text, number, pool, problems);
        if is_head {
            problems.end_run();
        }
        is_head
    }

    /// Reads a line that is neither a row nor the start of a record.
    #[inline(never)]
    fn read_other(&mut self, line: &Line, view: &str, is_endless: bool, out: &mut Output) -> Taken {
        let (text, whole_line, number) = (line.text.trim_ascii(), (line.length, u32::from(line.has_end)), self.line);
        if let [b'{' | b'[', ..] = text.as_bytes()
            && let Some(taken) = self.open_json(line, view, out)
        {
            return taken;
        }
        if is_endless {
            let piece = &view[..view.floor_char_boundary(view.len().saturating_sub(OVERLAP))];
            let marks = marks::find(view).into_iter().take_while(|(at, _)| *at < piece.len());
            return self.read_marks(marks, view, view, out).unwrap_or((piece.len().max(view.ceil_char_boundary(1)), 0));
        }
        // A capture that was flowed into one paragraph has its record on the same line.
        if text.len() > LONGEST_HEAD && self.read_head(text, out) {
            return self.read_marks(marks::find(&line.text).into_iter(), &line.text, view, out).unwrap_or(whole_line);
        }
        if let Some((table, taken)) = Table::open(line, view, number, &mut self.problems, out.interner) {
            self.table = table;
            return taken;
        }
        self.read_prose(line, view, out).unwrap_or(whole_line)
    }

    #[inline(never)]
    fn open_json(&mut self, line: &Line, view: &str, out: &mut Output) -> Option<Taken> {
        self.other_json.retain(|last_line| *last_line >= self.line);
        (self.other_json.len() < MAX_WRAPPING).then_some(())?;
        // JSON that was quoted in a mail or copied from a page is cleaned first, as far as the lookahead goes.
        let is_altered =
            line.text.trim_ascii().len() == 1 && lines(view).take(8).any(|(line, _)| line.start != Some(0));
        let cleaned = is_altered.then(|| {
            let closing = line.text.replace('{', "}").replace('[', "]");
            let is_open = |was_open: &mut bool, (line, _): (Line, usize)| {
                std::mem::replace(was_open, !line.text.starts_with(&closing)).then(|| line.text.into_owned() + "\n")
            };
            lines(view).scan(true, is_open).collect::<String>()
        });
        let text = cleaned.as_deref().unwrap_or(view);
        let start = text.find(['{', '['])?;
        let mut json = match Json::open(&text[start..]) {
            Ok(json) => json,
            Err(examined) => {
                let examined = if is_altered { count_lines(text) } else { examined };
                self.other_json.push(self.line.saturating_add(examined));
                return None;
            }
        };
        self.saw_json = true;
        let Some(cleaned) = cleaned else {
            self.json = Some(json);
            return Some((start, 0));
        };
        let (mut rest, mut count) = (&cleaned[start..], 0);
        while let Some(step) = Some(rest)
            .filter(|rest| !rest.is_empty())
            .and_then(|rest| json.read(rest, true, self.line.saturating_add(count), &mut self.problems, out))
        {
            count += count_lines(&rest[..step.length]);
            rest = if step.is_last { "" } else { &rest[step.length..] };
        }
        let (last, end) = lines(view)
            .take(count as usize + 1)
            .enumerate()
            .last()
            .map(|(index, (line, end))| (index as u32 + u32::from(line.has_end), end))?;
        if end == view.len() && view.len() + 4 > self.lookahead {
            let message =
                "Quoted or coloured JSON is read only up to the limit of 1 MiB. Use the file as Slurm wrote it.";
            self.problems.add(self.line, message.into());
        }
        Some((end, last))
    }

    fn read_record(&mut self, text: &str, view: &str, out: &mut Output) -> Option<Taken> {
        // Mail may break a record's first line before a long name.
        let wrapped = || {
            (text.starts_with("JobId=") && !text.contains(' ')).then_some(())?;
            scontrol::opening(&format!("{text} {}", lines(view).nth(1)?.0.text))
        };
        let job = match scontrol::opening(text).or_else(wrapped) {
            Some(number) => JobId::whole(number),
            None => self.capture.job.filter(|_| scontrol::is_headless(text))?.0,
        };
        self.problems.end_run();
        Some(self.scontrol.read(Start { text: view, line: self.line, job }, &mut self.capture, &mut self.problems, out))
    }

    /// Reads a line that is no record. If a record starts within it, takes only what comes before.
    #[inline(never)]
    fn read_prose(&mut self, whole: &Line, view: &str, out: &mut Output) -> Option<Taken> {
        let (line, text) = (&*whole.text, whole.text.trim_ascii());
        if let Some((start, at)) = whole.start.zip(self.capture.past_margin(line)).filter(|_| !line.contains("JobId="))
        {
            return Some((start + at, 0));
        }
        let marks = marks::find(line);
        let stray_row = || marks.iter().find(|(_, mark)| *mark == Mark::Row).and_then(|_| table::stray_row(text));
        if let Some(message) = scontrol::stray_fields(whole, self.problems.is_in_run()).or_else(stray_row) {
            self.problems.unreadable(self.line, || message.into());
            // The capture's header is not at fault as well.
            self.capture.settle();
            return None;
        }
        self.problems.end_run();
        self.table.take_if(|_| table::is_command(text));
        if text.ends_with(FORGOTTEN) {
            self.read_forgotten(text, out);
        }
        if let Some(before) = self.read_marks(marks.into_iter(), line, view, out) {
            return Some(before);
        }
        // A date belongs to a record only if no program's output came between.
        if self.capture.time[0] != Default::default() && self.capture.job.is_none() && !is_slurm_or_rule(text) {
            self.capture.forget_time();
        }
        self.log.note_line(line.trim_ascii_end(), self.line);
        None
    }

    fn read_marks(
        &mut self,
        marks: impl Iterator<Item = (usize, Mark)>,
        line: &str,
        view: &str,
        out: &mut Output,
    ) -> Option<Taken> {
        for (at, mark) in marks {
            match mark {
                Mark::Record if scontrol::opening(&line[at..]).is_some() => {
                    // Cleaning may have moved it, so find it again in the line as written.
                    let nth = line[..at].matches("JobId=").count();
                    let start =
                        view.match_indices("JobId=").nth(nth).map(|(start, _)| start).filter(|start| *start > 0);
                    if let Some(start) = start.filter(|start| !view[..*start].contains('\n')) {
                        return Some((start, 0));
                    }
                }
                Mark::Record | Mark::Row => {}
                Mark::Message => drop(log::read_message(&line[at..], self.line, out)),
                Mark::OomKill => drop(log::read_oom_kill(line, at, self.line, out)),
                Mark::Clue(clue) => self.log.note_clue(clue, line, at, self.line),
            }
        }
        None
    }

    /// The first "Invalid job id" of a poll of one job shows that the job was over by then.
    fn read_forgotten(&mut self, text: &str, out: &mut Output) {
        self.capture.settle();
        if !std::mem::replace(&mut self.has_forgotten_job, true)
            && let Some(Some(job)) = self.scontrol.only_job
        {
            let time = self.capture.time[0].raw(&out.interner.pool).into_owned();
            log::emit(&job.to_string(), text, [(Field::Captured, &*time)].into_iter(), self.line, out);
        }
    }
}

/// Whether a line is a Slurm command, one of their errors, or only a rule or a fence.
fn is_slurm_or_rule(text: &str) -> bool {
    ["scontrol", "sstat", "sacct", "slurm_load"].iter().any(|command| text.contains(command))
        || !text.contains(char::is_alphanumeric)
}
