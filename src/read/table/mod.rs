//! Tables from `sacct` and `sstat`: fixed-width, `-P`, `-p`, any `--delimiter`, and as spreadsheets save them.

mod batch;
mod cells;
mod command;
mod header;
mod one_job;
mod repair;
mod rows;
mod spreadsheet;
mod steps;
mod stray;

pub use stray::is_elision;

use super::problem::{NothingRead, ProblemKind};
use super::reader::{Context, Input, Mark, Next, Reader, Taken};
use crate::slurm::state::State;
use command::Command;
use header::Header;
use rows::Table;

#[derive(Default)]
pub struct TableReader {
    /// It stays open across other text, since a table's rows may go on after a note or a gap.
    table: Option<Table>,
    /// The last `sacct` command that was pasted, until its output has been read.
    command: Option<Command>,
    /// Whether the last header was wrapped, which explains any stray rows.
    is_wrapped: bool,
    has_seen_header: bool,
    /// So that a line with many states in it is examined once.
    last_marked_line: u32,
}

impl Reader for TableReader {
    fn may_start_with(&self, _: u8) -> bool {
        true
    }

    fn read(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        self.read_on(input, context).or_else(|| self.read_header(input, context))
    }

    fn read_on(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        let table = self.table.as_mut()?;
        let Some(taken) = table.read_row(input, context) else {
            table.flush(context);
            return None;
        };
        context.file.check_encoding(input, taken);
        Some(taken.then(Next::Line))
    }

    fn marks(&self) -> Vec<&'static str> {
        let states = State::ALL.iter().map(|state| state.name());
        command::MARKS.into_iter().chain([".batch", ".extern"]).chain(states).collect()
    }

    fn read_mark(&mut self, mark: Mark, input: &Input, context: &mut Context) -> Option<Taken> {
        if input.is_piece || self.last_marked_line == input.number {
            return None;
        }
        self.last_marked_line = input.number;
        if command::MARKS.contains(&mark.text) {
            return self.read_command(Command::parse(&input.line.text[mark.at..]), input, context);
        }
        if !stray::is_row(input.text) {
            return None;
        }
        if !self.is_wrapped {
            context.file.report_stray(input.number, ProblemKind::RowsWithoutHeader);
        }
        Some(input.whole_line())
    }

    fn finish(&mut self, _: u32, context: &mut Context) {
        if let Some(table) = &mut self.table {
            table.flush(context);
        }
        if self.has_seen_header {
            context.file.why_empty.get_or_insert(NothingRead::TableWithoutRows);
        }
    }
}

impl TableReader {
    fn read_header(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        let (header, taken) = header::read(input.line, input.view)?;
        self.table = None;
        self.has_seen_header = true;
        let command = self.command.take();
        let wrapped = header::wrapped_length(input, taken);
        self.is_wrapped = wrapped.is_some();
        let problem = if wrapped.is_some() {
            ProblemKind::TableWrapped
        } else if let Some(taken) = self.open(&header, command, taken, input, context) {
            return Some(taken);
        } else if header.id_column().is_none() {
            ProblemKind::TableWithoutId
        } else {
            ProblemKind::TableWithoutDashes
        };
        context.file.problems.unreadable(input.number, problem);
        Some(wrapped.unwrap_or(taken))
    }

    /// A command ends the table above it. Under `-n`, it stands in for the header of the next.
    fn read_command(&mut self, command: Option<Command>, input: &Input, context: &mut Context) -> Option<Taken> {
        self.table = None;
        self.is_wrapped = false;
        let Some(header) = command.as_ref().and_then(Command::missing_header) else {
            self.command = command;
            return None;
        };
        self.command = None;
        self.open(&header, command, input.whole_line(), input, context)
    }

    /// Starts on the rows that follow `taken`, unless they can't be split or belong to no job.
    fn open(
        &mut self,
        header: &Header,
        command: Option<Command>,
        taken: Taken,
        input: &Input,
        context: &mut Context,
    ) -> Option<Taken> {
        let layout = header.layout.clone()?;
        let Some(id_column) = header.id_column() else {
            return one_job::read(&layout, &header.columns, &command?, taken, input, context);
        };
        context.file.problems.end_run();
        self.table = Some(Table::new(layout, header.columns.clone(), id_column, context.interner));
        Some(taken.then(Next::Line))
    }
}
