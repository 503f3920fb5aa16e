//! The headers of `sinfo`, `sprio` and `sshare`, and how their rows are split. As for `squeue`, each way of splitting
//! is tried until every cell is of its column's kind.

use super::Factor;
use crate::read::squeue::word_spans;
use crate::slurm::duration;
use crate::slurm::id::JobId;
use crate::slurm::node_state::NodeState;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Sinfo,
    Sprio,
    Sshare,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Partition,
    Available,
    TimeLimit,
    NodeList,
    HostNames,
    NodeCount,
    State,
    Cpus,
    /// `14/18/0/32`: allocated, idle, other and total, over the row's nodes.
    CpusByState,
    Memory,
    Gres,
    Reason,
    User,
    Account,
    Timestamp,
    Job,
    Priority,
    Factor(Factor),
    /// One of the tool's own, which nothing uses.
    Unused,
    Unknown,
}

const SINFO_TITLES: &[(&str, Column)] = &[
    ("PARTITION", Column::Partition),
    ("AVAIL", Column::Available),
    ("TIMELIMIT", Column::TimeLimit),
    ("NODELIST", Column::NodeList),
    ("HOSTNAMES", Column::HostNames),
    ("NODES", Column::NodeCount),
    ("STATE", Column::State),
    ("STATECOMPLETE", Column::State),
    ("CPUS", Column::Cpus),
    ("CPUS(A/I/O/T)", Column::CpusByState),
    ("MEMORY", Column::Memory),
    ("GRES", Column::Gres),
    ("REASON", Column::Reason),
    ("USER", Column::User),
    ("TIMESTAMP", Column::Timestamp),
];
const UNUSED_SINFO_TITLES: &str = "ACTIVE_FEATURES ALLOCMEM ALLOCNODES AVAIL_FEATURES CLUSTER COMMENT CORES CPU_LOAD \
    DEFAULTTIME EXTRA FREE_MEM GRES_USED GROUPS JOB_SIZE MAX_CPUS_PER_NODE NODES(A/I) NODES(A/I/O/T) NODE_ADDR \
    OVERSUBSCRIBE PORT PREEMPT_MODE PRIO_JOB_FACTOR PRIO_TIER RESERVATION ROOT S:C:T SOCKETS THREADS TMP_DISK VERSION \
    WEIGHT";

/// A narrow column cuts its title, as in `AVAIL_FE`.
fn sinfo_column(title: &str) -> Column {
    let unused = UNUSED_SINFO_TITLES.split(' ').map(|title| (title, Column::Unused));
    let mut all = SINFO_TITLES.iter().copied().chain(unused);
    let whole = all.clone().find(|(known, _)| *known == title);
    let found = whole.or_else(|| all.find(|(known, _)| title.len() >= 3 && known.starts_with(title)));
    found.map_or(Column::Unknown, |(_, column)| column)
}

/// `PARTITION` is the name before `PRIORITY`, and a factor after it.
fn sprio_column(title: &str, follows_priority: bool) -> Column {
    match title {
        "JOBID" => Column::Job,
        "USER" => Column::User,
        "ACCOUNT" => Column::Account,
        "PRIORITY" => Column::Priority,
        "PARTITION" if !follows_priority => Column::Partition,
        "PARTITION" => Column::Factor(Factor::Partition),
        "AGE" => Column::Factor(Factor::Age),
        "ASSOC" => Column::Factor(Factor::Association),
        "FAIRSHARE" => Column::Factor(Factor::FairShare),
        "JOBSIZE" => Column::Factor(Factor::JobSize),
        "QOS" => Column::Factor(Factor::Qos),
        "SITE" => Column::Factor(Factor::Site),
        "NICE" | "TRES" | "QOSNAME" | "CLUSTER" => Column::Unused,
        _ => Column::Unknown,
    }
}

fn sshare_column(title: &str) -> Column {
    match title {
        "Account" => Column::Account,
        "User" => Column::User,
        _ => Column::Unused,
    }
}

impl Column {
    fn accepts(self, text: &str) -> bool {
        let is_word = !text.is_empty() && !text.contains(' ');
        let starts_with_digit = text.starts_with(|first: char| first.is_ascii_digit());
        match self {
            Self::Available => matches!(text, "up" | "down" | "drain" | "inact" | "inactive" | "n/a"),
            Self::TimeLimit => matches!(text, "infinite" | "n/a") || duration::parse(text).is_some(),
            Self::State => NodeState::parse(text).is_some(),
            Self::NodeCount | Self::Cpus | Self::Memory => is_word && starts_with_digit,
            Self::CpusByState => is_word && starts_with_digit && text.contains('/'),
            Self::Gres => is_word && (text == "(null)" || text.contains(':') || text.starts_with("gpu")),
            Self::Timestamp => starts_with_digit || text == "Unknown",
            Self::Job => text == "Weights" || JobId::parse(text).is_some(),
            Self::Priority | Self::Factor(_) => text.parse::<f64>().is_ok_and(f64::is_finite),
            Self::Partition | Self::HostNames | Self::User | Self::Account => is_word,
            // A partition may have no nodes.
            Self::NodeList => !text.contains(' '),
            Self::Reason | Self::Unused | Self::Unknown => true,
        }
    }
}

pub struct Header {
    pub tool: Tool,
    columns: Vec<Column>,
    /// Where each title stands, unless there is a separator.
    spans: Vec<Range<usize>>,
    separator: Option<char>,
}

pub struct Row<'a> {
    pub header: &'a Header,
    cells: Vec<&'a str>,
}

impl<'a> Row<'a> {
    pub fn cells(&self) -> impl Iterator<Item = (Column, &'a str)> {
        self.header.columns.iter().copied().zip(self.cells.iter().copied())
    }

    pub fn get(&self, wanted: Column) -> Option<&'a str> {
        self.cells().find(|(column, text)| *column == wanted && !text.is_empty()).map(|(_, text)| text)
    }

    /// Whether the cell is as wide as its column, and so may have been cut.
    pub fn fills(&self, wanted: Column) -> bool {
        let Some(index) = self.header.columns.iter().position(|column| *column == wanted) else { return false };
        let (Some(own), Some(next)) = (self.header.spans.get(index), self.header.spans.get(index + 1)) else {
            return false;
        };
        let width = next.start - own.start;
        width > own.len() + 1 && (width - 1..=width).contains(&self.cells[index].len())
    }
}

impl Header {
    pub fn parse(line: &str) -> Option<Self> {
        let text = line.trim_ascii();
        let is_sshare = text.starts_with("Account") && text.contains("RawShares");
        // Nearly every line of a log stops here, at its first few bytes.
        if !is_sshare && text.bytes().any(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
            return None;
        }
        let separator = ['|', ';', ',', '\t'].into_iter().find(|separator| text.contains(*separator));
        let spans = if separator.is_some() { Vec::new() } else { word_spans(line) };
        let titles: Vec<&str> = match separator {
            Some(separator) => text.split(separator).map(str::trim_ascii).collect(),
            None => spans.iter().map(|span| &line[span.clone()]).collect(),
        };
        let (tool, columns): (Tool, Vec<Column>) = if is_sshare {
            (Tool::Sshare, titles.iter().map(|title| sshare_column(title)).collect())
        } else if titles.contains(&"JOBID") {
            let priority = titles.iter().position(|title| *title == "PRIORITY")?;
            let columns = titles.iter().enumerate().map(|(index, title)| sprio_column(title, index > priority));
            (Tool::Sprio, columns.collect())
        } else {
            (Tool::Sinfo, titles.iter().map(|title| sinfo_column(title)).collect())
        };
        let header = Self { tool, columns, spans, separator };
        if header.is_plausible() { Some(header) } else { None }
    }

    fn has(&self, column: Column) -> bool {
        self.columns.contains(&column)
    }

    fn is_plausible(&self) -> bool {
        let unknown = self.columns.iter().filter(|column| **column == Column::Unknown).count();
        match self.tool {
            Tool::Sshare => true,
            Tool::Sprio => unknown == 0,
            Tool::Sinfo => {
                let has_subject =
                    self.has(Column::Partition) || self.has(Column::NodeList) || self.has(Column::HostNames);
                has_subject && self.columns.len() >= 2 && unknown * 3 < self.columns.len()
            }
        }
    }

    /// Whether no other command prints such a header.
    pub fn is_unmistakable(&self) -> bool {
        let only_here = [Column::Available, Column::Timestamp, Column::CpusByState, Column::Memory];
        self.tool != Tool::Sinfo || only_here.into_iter().any(|column| self.has(column))
    }

    /// Tells a damaged row from the prose or the next header below a table.
    pub fn looks_like_row(&self, text: &str) -> bool {
        if self.tool != Tool::Sinfo || !text.contains(|letter: char| letter.is_ascii_digit()) || text.contains('=') {
            return false;
        }
        let is_in_columns = text.contains(self.separator.map_or("  ".into(), String::from).as_str());
        let mut words = text.split([' ', '|', ';', ',', '\t']);
        is_in_columns && words.any(|word| word.starts_with(char::is_lowercase) && NodeState::parse(word).is_some())
    }

    pub fn split<'a>(&'a self, line: &'a str) -> Option<Row<'a>> {
        let line = line.trim_ascii_end();
        if self.tool == Tool::Sshare {
            return self.split_sshare(line);
        }
        // Another table's header.
        if !line.contains(|letter: char| letter.is_lowercase() || letter.is_ascii_digit()) {
            return None;
        }
        let checked = |cells: Option<Vec<&'a str>>| {
            let row = Row { header: self, cells: cells.filter(|cells| cells.len() == self.columns.len())? };
            let is_sound = row.cells().all(|(column, text)| column.accepts(text));
            if is_sound { Some(row) } else { None }
        };
        match self.separator {
            Some(separator) => {
                // A reason at the end may hold the separator.
                let most = if self.columns.last() == Some(&Column::Reason) { self.columns.len() } else { usize::MAX };
                checked(Some(line.trim_ascii().splitn(most, separator).map(str::trim_ascii).collect()))
            }
            None => checked(self.split_words(line)).or_else(|| checked(self.split_under_titles(line))),
        }
    }

    /// More words than columns are those of a reason. The last column may be blank, as sprio's TRES often is.
    fn split_words<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        let mut spans = word_spans(line);
        let has_no_nodes = spans.iter().any(|span| &line[span.clone()] == "n/a");
        if spans.len() + 1 == self.columns.len() && (self.tool == Tool::Sprio || has_no_nodes) {
            spans.push(line.len()..line.len());
        }
        let surplus = spans.len().checked_sub(self.columns.len())?;
        if surplus > 0 {
            let reason = self.columns.iter().position(|column| *column == Column::Reason)?;
            spans[reason].end = spans[reason + surplus].end;
            spans.drain(reason + 1..=reason + surplus);
        }
        Some(spans.into_iter().map(|span| &line[span]).collect())
    }

    /// As `-O` prints: each cell starts under its title, and a full one touches the next.
    fn split_under_titles<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        let mut cells = Vec::new();
        for (index, span) in self.spans.iter().enumerate() {
            let end = self.spans.get(index + 1).map_or(line.len(), |next| next.start);
            let cell = line.get(span.start..end)?;
            if cell.is_empty() || cell.starts_with(' ') {
                return None;
            }
            cells.push(cell.trim_ascii_end());
        }
        Some(cells)
    }

    /// Only the names are wanted, so that they can be hidden. An account's own row has no user.
    fn split_sshare<'a>(&'a self, line: &'a str) -> Option<Row<'a>> {
        let is_figure = |word: &&str| *word == "parent" || word.parse::<f64>().is_ok();
        let words: Vec<&str> = line.split([' ', '|', '\t']).filter(|word| !word.is_empty()).collect();
        let names = words.iter().position(is_figure).filter(|names| (1..=3).contains(names))?;
        let has_share = words.iter().filter(|word| is_figure(word)).any(|word| word.contains('.'));
        if has_share { Some(Row { header: self, cells: words[..names].to_vec() }) } else { None }
    }
}
