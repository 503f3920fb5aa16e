//! What Slurm prints about the cluster and not about one job: `sinfo`, `sprio`, `sshare`, `scontrol show node` and
//! `scontrol show partition`.

mod items;
mod records;
mod rows;
mod table;

pub use items::{ClusterItems, Factor, NodeRecord, PartitionRecord, PriorityRecord};

use super::problem::ProblemKind;
use super::reader::{Context, Input, Mark, Next, Reader, Taken};
use super::table::is_elision;
use crate::slurm::time::{Stamp, Time};
use table::{Header, Tool};

const SINFO: &str = "sinfo -";
const SHOW_NODE: &str = "show node";

#[derive(Default)]
pub struct ClusterReader {
    header: Option<Header>,
    /// Whether the last command that was pasted asked for only some of a partition's nodes.
    is_filtered: bool,
    /// Where the open table's records start among the file's.
    first_record: usize,
}

impl Reader for ClusterReader {
    fn may_start_with(&self, byte: u8) -> bool {
        byte.is_ascii_uppercase()
    }

    fn read(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        if input.is_piece {
            return None;
        }
        let taken = records::read(input, self.is_filtered, context).or_else(|| self.read_header(input, context))?;
        context.file.problems.end_run();
        Some(taken)
    }

    fn read_on(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        let header = self.header.as_ref().filter(|_| !input.is_piece)?;
        let mut taken = input.whole_line().then(Next::Line);
        if header.tool == Tool::Sshare && input.text.starts_with("--") {
            return Some(taken);
        }
        if is_elision(input.text) {
            self.note_missing_rows(context);
            return Some(taken);
        }
        if let Some(row) = header.split(&input.line.text) {
            rows::add(&row, input.number, self.is_filtered, context);
            return Some(taken);
        }
        let following = input.lines_after(taken).next();
        let is_among_rows = following.as_ref().is_some_and(|next| header.split(&next.text).is_some());
        let is_header = Header::parse(&input.line.text).is_some();
        if is_header || !(is_among_rows || header.looks_like_row(input.text)) {
            return None;
        }
        // Mail breaks a long row in two.
        let next = following.filter(|_| !is_among_rows);
        let joined = next.as_ref().map(|next| format!("{} {}", input.text, next.text.trim_ascii()));
        if let (Some(next), Some(row)) = (&next, joined.as_deref().and_then(|joined| header.split(joined))) {
            rows::add(&row, input.number, self.is_filtered, context);
            taken = taken.and(next);
        } else {
            context.file.problems.unreadable(input.number, ProblemKind::RowMisaligned);
            self.note_missing_rows(context);
        }
        Some(taken)
    }

    fn marks(&self) -> Vec<&'static str> {
        vec![SINFO, SHOW_NODE]
    }

    /// `$ sinfo -t idle` and `$ scontrol show node gpu[01-02]` leave nodes out.
    fn read_mark(&mut self, mark: Mark, input: &Input, _: &mut Context) -> Option<Taken> {
        let mut words = input.line.text[mark.at..].split_ascii_whitespace().take(20);
        self.is_filtered = if mark.text == SINFO {
            let filters = ["-t", "-n", "-d", "-r", "--state", "--nodes", "--dead", "--responding", "|"];
            words.any(|word| filters.iter().any(|filter| word.starts_with(filter)))
        } else {
            words.nth(2).is_some_and(|word| !word.starts_with(['-', '>']))
        };
        None
    }
}

impl ClusterReader {
    fn read_header(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        let header = Header::parse(&input.line.text)?;
        // sacct and squeue can print `PARTITION STATE NODELIST` too, but their rows have jobs' states.
        let first_row = input.lines_after(input.whole_line()).take(2).find(|line| !line.is_blank());
        if !header.is_unmistakable() && first_row.is_none_or(|row| header.split(&row.text).is_none()) {
            return None;
        }
        self.header = Some(header);
        context.file.items.cluster.has_table = true;
        self.first_record = context.file.items.cluster.nodes.len();
        Some(input.whole_line().then(Next::Line))
    }

    /// The open table no longer shows all the nodes of its partitions.
    fn note_missing_rows(&mut self, context: &mut Context) {
        let records = &mut context.file.items.cluster.nodes;
        for record in &mut records[self.first_record..] {
            record.is_of_full_list = false;
        }
        self.first_record = records.len();
        self.is_filtered = true;
    }
}

/// The output of `date` above, or the date that `sinfo -l` prints itself.
fn printed_at(context: &Context) -> Option<Time> {
    let [time, _zone] = context.file.capture.time.values();
    match time.stamp(&context.interner.pool)? {
        Stamp::Written(time) => Some(time),
        Stamp::Epoch(_) | Stamp::Today(_) => None,
    }
}
