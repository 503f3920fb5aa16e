//! A pasted `sacct` or `sstat` command, which may give the columns or the job that its output leaves out.

use super::cells::Layout;
use super::header::{Column, Header};
use crate::slurm::field::{Field, Kind};
use crate::slurm::id::JobId;
use crate::slurm::small_number;

pub const MARKS: [&str; 2] = ["sacct -", "sstat -"];

/// The short options that take a value.
const WITH_VALUE: &str = "AEFIKMNSWCfgijkoqrsuwx";
const DEFAULT_COLUMNS: &str = "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode";
const BRIEF_COLUMNS: &str = "JobID,State,ExitCode";
/// Programs that pass rows on whole.
const FILTERS: [&str; 7] = ["grep", "egrep", "head", "tail", "sort", "less", "cat"];

#[derive(Default)]
pub struct Command {
    /// If `-j` names just one.
    pub job: Option<JobId>,
    /// `-X`
    pub omits_steps: bool,
    omits_header: bool,
    /// As given to `-o`. Empty if the columns are not known.
    columns: String,
    has_chosen_columns: bool,
    is_parsable: bool,
    has_trailing_separator: bool,
    delimiter: Option<String>,
}

impl Command {
    /// From the program's name on. Gives nothing if its output went to a file or through a program that may change it.
    pub fn parse(text: &str) -> Option<Self> {
        let mut command = Self::default();
        if text.starts_with("sacct") {
            command.columns = DEFAULT_COLUMNS.into();
        }
        let mut words = text.split_ascii_whitespace().skip(1);
        while let Some(word) = words.next() {
            if word == "|" {
                let mut programs = text.split(" | ").skip(1).map(|part| part.split_ascii_whitespace().next());
                return programs.all(|name| name.is_some_and(|name| FILTERS.contains(&name))).then_some(command);
            } else if word.starts_with('>') {
                return None;
            } else if let Some(option) = word.strip_prefix("--") {
                let (name, value) = match option.split_once('=') {
                    Some(parts) => parts,
                    None if ["format", "fields", "jobs", "job", "delimiter"].contains(&option) => {
                        (option, words.next()?)
                    }
                    None => (option, ""),
                };
                command.set(name, value);
            } else if let Some(letters) = word.strip_prefix('-') {
                // `-nPo JobID` and `-nPoJobID` are `-n -P -o JobID`.
                for (at, letter) in letters.char_indices() {
                    let (name, rest) = letters[at..].split_at(letter.len_utf8());
                    if WITH_VALUE.contains(letter) {
                        command.set(name, if rest.is_empty() { words.next().unwrap_or("") } else { rest });
                        break;
                    }
                    command.set(name, "");
                }
            }
        }
        Some(command)
    }

    fn set(&mut self, option: &str, value: &str) {
        let value = value.trim_matches(['"', '\'']);
        match option {
            "n" | "noheader" => self.omits_header = true,
            "X" | "allocations" => self.omits_steps = true,
            "P" | "parsable2" => self.is_parsable = true,
            "p" | "parsable" => (self.is_parsable, self.has_trailing_separator) = (true, true),
            "delimiter" => self.delimiter = Some(value.into()),
            "j" | "job" | "jobs" => {
                self.job = JobId::parse(value).filter(|(_, step)| step.is_none()).map(|(job, _)| job);
            }
            "b" | "brief" => self.columns = BRIEF_COLUMNS.into(),
            "l" | "long" => self.columns.clear(),
            "o" | "format" | "fields" if self.has_chosen_columns => self.columns += &format!(",{value}"),
            "o" | "format" | "fields" => {
                self.columns = value.into();
                self.has_chosen_columns = true;
            }
            _ => {}
        }
    }

    /// The header that `-n` left out, if every column is known.
    pub fn missing_header(&self) -> Option<Header> {
        if !self.omits_header {
            return None;
        }
        let (mut columns, mut spans, mut start) = (Vec::new(), Vec::new(), 0);
        for entry in self.columns.trim_end_matches(',').split(',') {
            let (title, width) = entry.split_once('%').unwrap_or((entry, ""));
            let (name, field) = Field::for_column(title).or_else(|| Field::for_cut_column(title))?;
            let width =
                small_number(width.trim_start_matches('-')).map_or(default_width(field), |width| width as u16 as usize);
            columns.push(Column::new(name, field));
            spans.push(start..start + width);
            start += width + 1;
        }
        let layout = if self.is_parsable {
            let separator = self.delimiter.clone().filter(|text| !text.is_empty()).unwrap_or("|".into());
            Layout::Delimited { separator, is_trailing: self.has_trailing_separator, may_quote: false }
        } else {
            Layout::Fixed(spans)
        };
        Some(Header { layout: Some(layout), columns })
    }
}

/// The widths of sacct's usual columns. Where this is wrong, the rows don't line up and are reported.
fn default_width(field: Field) -> usize {
    match field {
        Field::Uid | Field::Gid => 6,
        Field::ExitCode | Field::NumNodes | Field::NumTasks | Field::ReqCpus | Field::ReqNodes | Field::MaxPages => 8,
        Field::User | Field::Group => 9,
        Field::JobId | Field::JobIdRaw | Field::MaxDiskRead | Field::MaxDiskWrite => 12,
        Field::Comment | Field::AveDiskRead | Field::AveDiskWrite => 14,
        Field::NodeList | Field::DerivedExitCode => 15,
        Field::WorkDir | Field::SubmitLine | Field::Reservation => 20,
        Field::Reason => 22,
        _ if field.kind() == Kind::Time => 19,
        _ => 10,
    }
}
