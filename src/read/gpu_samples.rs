//! `nvidia-smi --query-gpu=… --format=csv`, with any columns, with or without units.
//!
//! ```text
//! timestamp, index, utilization.gpu [%], memory.used [MiB], memory.total [MiB]
//! 2026/05/02 10:00:06.120, 0, 92 %, 30500 MiB, 40960 MiB
//! ```
//!
//! With `noheader`, the columns are those of the command above the rows, or else are told by their units.

use super::problem::{NothingRead, ProblemKind};
use super::reader::{Context, Input, Mark, Next, Reader, Taken};
use crate::slurm::amount::MIB;
use crate::slurm::time::Time;
use crate::slurm::{digits, small_number};

const SEPARATORS: [char; 3] = [',', ';', '\t'];
const QUERY: &str = "--query-gpu=";
const USE: &str = "utilization.gpu";
const MEMORY: &str = "memory.used";
/// What follows the use in a row with units.
const UNITS: &str = " MiB, ";
/// The rows of one round follow each other sooner than this, and `-l` waits at least a second between rounds.
const ROUND_GAP_MILLIS: i64 = 500;
/// No node has more GPUs, so a longer round is really several.
const MAX_GPUS: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GpuSample {
    pub line: u32,
    pub time: Option<Time>,
    /// Its index, or else its place in each round of rows. `None` if the rows can't be told apart.
    pub gpu: Option<u32>,
    pub percent: Option<f32>,
    pub used_bytes: Option<u64>,
    pub total_bytes: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Timestamp,
    Index,
    /// A text that only one GPU has.
    Serial,
    Use,
    MemoryUsed,
    MemoryTotal,
    Other,
}

/// A spreadsheet may have saved the file again, with other separators and with quotes.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.trim_end_matches(SEPARATORS).split(SEPARATORS).map(|cell| cell.trim_matches([' ', '"']))
}

fn column(title: &str) -> Column {
    match title.split(" [").next().unwrap_or(title) {
        "timestamp" => Column::Timestamp,
        "index" => Column::Index,
        "uuid" | "gpu_uuid" | "pci.bus_id" | "gpu_bus_id" | "serial" | "gpu_serial" => Column::Serial,
        USE => Column::Use,
        MEMORY => Column::MemoryUsed,
        "memory.total" => Column::MemoryTotal,
        _ => Column::Other,
    }
}

/// `None` for a command or a line of code that only mentions the titles.
fn columns(header: &str) -> Option<Vec<Column>> {
    let columns: Vec<_> = cells(header).map(column).collect();
    let has_figure = columns.contains(&Column::Use) || columns.contains(&Column::MemoryUsed);
    if has_figure && !header.contains(['=', '(', '{']) { Some(columns) } else { None }
}

/// `2026/05/02 10:00:06.120`, as milliseconds.
fn parse_millis(text: &str) -> Option<i64> {
    let (seconds, millis) = text.split_once('.').unwrap_or((text, "0"));
    let time = Time::parse_standard(&seconds.replace('/', "-").replace(' ', "T"))?;
    Some(time.0 * 1000 + digits(millis.as_bytes()).filter(|millis| *millis < 1000)? as i64)
}

/// `92 %` or `92`. The inner `None` is for `[N/A]` and `[Not Supported]`.
fn parse_figure(text: &str, unit: &str) -> Option<Option<u32>> {
    if text.is_empty() || text.starts_with('[') || text == "N/A" {
        return Some(None);
    }
    small_number(text.trim_end_matches(unit).trim_ascii_end()).map(Some)
}

#[derive(Default)]
pub struct GpuSampleReader {
    /// They stay across other text, since a job's log may have the program's own lines between the rows.
    columns: Vec<Column>,
    serials: Vec<String>,
    /// The place in its round of the next row, and the time of the last.
    place: u32,
    last_millis: Option<i64>,
    has_overlong_round: bool,
}

impl Reader for GpuSampleReader {
    fn may_start_with(&self, byte: u8) -> bool {
        byte.is_ascii_digit()
    }

    fn read(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        // Away from its header, a row is known by its time or its units.
        let is_marked = self.columns.contains(&Column::Timestamp) || input.text.ends_with(" MiB");
        if self.columns.is_empty() || !is_marked {
            return None;
        }
        self.read_row(input, context)
    }

    fn read_on(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        if let Some(taken) = self.read_row(input, context) {
            return Some(taken);
        }
        // The sampler is killed with its job, often in the middle of a row.
        if !input.line.has_end && input.text.starts_with(|first: char| first.is_ascii_digit()) {
            return Some(input.whole_line());
        }
        // A row is damaged if it starts with nvidia-smi's kind of time. It still takes its GPU's place in the round.
        let millis = cells(input.text).next().filter(|time| time.contains('/')).and_then(parse_millis)?;
        self.place_in_round(Some(millis));
        context.file.problems.unreadable(input.number, ProblemKind::RowMisaligned);
        Some(input.whole_line().then(Next::Line))
    }

    fn marks(&self) -> Vec<&'static str> {
        vec![QUERY, USE, MEMORY, UNITS]
    }

    fn read_mark(&mut self, mark: Mark, input: &Input, context: &mut Context) -> Option<Taken> {
        match mark.text {
            _ if input.is_piece => None,
            QUERY => {
                let query = input.line.text[mark.at + QUERY.len()..].split(' ').next()?;
                self.columns = columns(query).filter(|_| input.text.contains("noheader"))?;
                None
            }
            UNITS => {
                if self.columns.is_empty() {
                    self.columns = columns_by_units(input.text)?;
                }
                self.read_row(input, context)
            }
            _ => {
                self.columns = columns(input.text)?;
                self.place = 0;
                context.file.why_empty.get_or_insert(NothingRead::TableWithoutRows);
                Some(input.whole_line().then(Next::Line))
            }
        }
    }

    fn finish(&mut self, _: u32, context: &mut Context) {
        let samples = &mut context.file.items.gpu_samples;
        if self.has_overlong_round {
            samples.iter_mut().for_each(|sample| sample.gpu = None);
        }
        if !samples.is_empty() {
            context.file.why_empty = Some(NothingRead::GpuSamplesWithoutJob);
        }
    }
}

/// The columns of a row in the order that Jobscope's own command gives, with or without the index.
fn columns_by_units(row: &str) -> Option<Vec<Column>> {
    use Column::*;
    let cells: Vec<&str> = row.splitn(6, ", ").collect();
    parse_millis(cells.first()?)?;
    let mebibytes = |cell: &str| small_number(cell.strip_suffix(" MiB")?);
    let (columns, [percent, used, total]) = match cells[1..] {
        [_, percent, used, total] => (vec![Timestamp, Index, Use, MemoryUsed, MemoryTotal], [percent, used, total]),
        [percent, used, total] => (vec![Timestamp, Use, MemoryUsed, MemoryTotal], [percent, used, total]),
        _ => return None,
    };
    let fits = percent.ends_with('%')
        && !cells[1..cells.len() - 3].concat().contains('%')
        && mebibytes(used)? <= mebibytes(total)?;
    if fits { Some(columns) } else { None }
}

impl GpuSampleReader {
    fn read_row(&mut self, input: &Input, context: &mut Context) -> Option<Taken> {
        if input.is_piece || cells(input.text).count() != self.columns.len() {
            return None;
        }
        let mut sample =
            GpuSample { line: input.number, time: None, gpu: None, percent: None, used_bytes: None, total_bytes: None };
        let (mut millis, mut serial) = (None, None);
        let bytes = |cell| Some(parse_figure(cell, "MiB")?.map(|mebibytes| u64::from(mebibytes) * MIB));
        for (column, cell) in self.columns.iter().zip(cells(input.text)) {
            match column {
                Column::Timestamp => millis = Some(parse_millis(cell)?),
                Column::Index => sample.gpu = Some(small_number(cell).filter(|index| *index < MAX_GPUS)?),
                Column::Serial => serial = Some(cell).filter(|cell| !cell.starts_with('[')),
                Column::Use => sample.percent = parse_figure(cell, "%")?.filter(|it| *it <= 100).map(|it| it as f32),
                Column::MemoryUsed => sample.used_bytes = bytes(cell)?,
                Column::MemoryTotal => sample.total_bytes = bytes(cell)?,
                Column::Other => {}
            }
        }
        sample.time = millis.map(|millis| Time(millis / 1000));
        sample.gpu = sample.gpu.or_else(|| self.number_of(serial?)).or_else(|| self.place_in_round(millis));
        context.file.problems.end_run();
        context.file.items.gpu_samples.push(sample);
        Some(input.whole_line().then(Next::Line))
    }

    fn number_of(&mut self, serial: &str) -> Option<u32> {
        if !self.serials.iter().any(|known| known == serial) && self.serials.len() < MAX_GPUS as usize {
            self.serials.push(serial.into());
        }
        self.serials.iter().position(|known| known == serial).map(|place| place as u32)
    }

    /// Without an index, each round lists the GPUs in order. Without times, nothing shows where a round ends.
    fn place_in_round(&mut self, millis: Option<i64>) -> Option<u32> {
        let millis = millis?;
        if self.last_millis.replace(millis).is_none_or(|last| (millis - last).abs() >= ROUND_GAP_MILLIS) {
            self.place = 0;
        }
        self.has_overlong_round |= self.place >= MAX_GPUS;
        self.place = self.place.saturating_add(1);
        Some(self.place - 1)
    }
}
