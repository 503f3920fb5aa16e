//! The output of `squeue`: by default, with `-l` or `--start`, and with any `-o` or `-O` that includes the job's id.
//!
//! ```text
//! JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)
//!    41       gpu bigtrain      ada PD       0:00      1 (Priority)
//! ```
//!
//! squeue cuts a text off with no mark, so one that fills its column is never taken as whole.

mod columns;
mod rows;

pub use rows::word_spans;

use super::problem::{NothingRead, ProblemKind};
use super::reader::{Context, Input, Next, Reader, Taken};
use super::record::{Draft, Format};
use super::table::is_elision;
use crate::slurm::field::{Field, Kind};
use crate::slurm::id::JobId;
use crate::slurm::split_digits;
use crate::slurm::value::Value;
use columns::{Content, short_state};
use rows::{Cell, Header};

/// What squeue prints with no options.
const DEFAULT_HEADER: &str = "             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)";
/// The place of `ST` among its words.
const DEFAULT_STATE_COLUMN: usize = 4;

#[derive(Default)]
pub struct SqueueReader {
    header: Option<Header>,
}

impl Reader for SqueueReader {
    fn may_start_with(&self, byte: u8) -> bool {
        byte.is_ascii_uppercase() || byte.is_ascii_digit()
    }

    fn read(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        if input.is_piece {
            return None;
        }
        if may_be_default_row(input.text) {
            let header = Header::parse(DEFAULT_HEADER)?;
            emit(&header, &header.split(&input.line.text)?, input.number, context);
            self.header = Some(header);
            return Some(input.whole_line().then(Next::Line));
        }
        if !input.text.bytes().take(2).all(|byte| byte.is_ascii_uppercase()) || !input.text.contains("JOBID") {
            return None;
        }
        // sacct's titles may have been put in capitals, but only they have dashes below.
        if input.lines_after(input.whole_line()).next().is_some_and(|next| next.text.trim_ascii().starts_with("--")) {
            return None;
        }
        let mut taken = input.whole_line();
        let mut titles = input.line.text.to_string();
        // Mail breaks the header before its last title, such as `NODELIST(REASON)`.
        if let Some(next) = input.lines_after(taken).next()
            && is_rest_of_header(&next.text)
        {
            titles = format!("{} {}", titles.trim_ascii_end(), next.text.trim_ascii());
            taken = taken.and(&next);
        }
        self.header = Some(Header::parse(&titles)?);
        context.file.problems.end_run();
        context.file.why_empty.get_or_insert(NothingRead::TableWithoutRows);
        Some(taken.then(Next::Line))
    }

    fn read_on(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        let header = self.header.as_ref()?;
        let mut taken = input.whole_line().then(Next::Line);
        if is_elision(input.text) {
            return Some(taken);
        }
        // Mail breaks a row before or inside a long reason.
        let mut row = input.line.text.to_string();
        let mut cells = header.split(&row);
        let is_row = header.has_id(&row);
        if cells.is_none()
            && is_row
            && let Some(next) = input.lines_after(taken).next().filter(|next| !header.has_id(&next.text))
        {
            row = format!("{} {}", row.trim_ascii_end(), next.text.trim_ascii());
            cells = header.split(&row);
            if cells.is_some() {
                taken = taken.and(&next);
            }
        }
        match cells {
            Some(cells) => emit(header, &cells, input.number, context),
            None if is_row && header.looks_like_row(input.text) => {
                context.file.problems.unreadable(input.number, ProblemKind::RowMisaligned);
            }
            None => return None,
        }
        context.file.check_encoding(input, taken);
        Some(taken)
    }
}

fn is_rest_of_header(line: &str) -> bool {
    let is_title = |word: &str| word != "JOBID" && columns::find_title(word).is_some();
    !line.trim_ascii().is_empty() && line.split_ascii_whitespace().all(is_title)
}

/// Whether a line may be a row of the default layout, copied without its header.
fn may_be_default_row(text: &str) -> bool {
    let (number, rest) = split_digits(text);
    !number.is_empty()
        && rest.starts_with([' ', '_', '+'])
        && text.split_ascii_whitespace().nth(DEFAULT_STATE_COLUMN).and_then(short_state).is_some()
}

fn emit(header: &Header, cells: &[Cell], line: u32, context: &mut Context) {
    let mut draft = Draft::default();
    let mut job = None;
    for (column, cell) in header.columns.iter().zip(cells) {
        let (name, field) = match column.content {
            Content::NodesOrReason if cell.is_reason => ("REASON", Field::Reason),
            Content::NodesOrReason => ("NODELIST", Field::NodeList),
            _ => (column.title.as_str(), column.field),
        };
        if column.content == Content::Id {
            job = JobId::parse(&cell.text).map(|(job, _)| job);
        }
        let pool = &mut context.interner.pool;
        let is_text = matches!(
            field.kind(),
            Kind::Word | Kind::List | Kind::Path | Kind::Text | Kind::Names(_) | Kind::Tres | Kind::Hosts
        );
        let value = if is_text && cell.fills_column {
            Value::cut(&cell.text, field.kind(), pool)
        } else {
            Value::pack(&cell.text, field.kind(), pool)
        };
        draft.slots.push(context.interner.slot(name, field, 0));
        draft.values.push(value);
    }
    draft.add_time(context.file.capture.time, context.interner);
    if let Some(job) = job {
        context.file.problems.end_run();
        // `-O JobID` prints a task's own number, so a plain id may be one.
        let own_number = (job == JobId::whole(job.number)).then_some(job.number);
        draft.emit(job, own_number, Format::Squeue, line, context);
    }
}
