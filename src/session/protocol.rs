//! What the page can ask, and what it gets back.

use crate::analysis::advice::Advice;
use crate::analysis::compare::Comparison;
use crate::analysis::draw::axis::Span;
use crate::analysis::fields::table::Options;
use crate::analysis::fields::{FieldQuery, FieldView};
use crate::analysis::many::dashboard::Dashboard;
use crate::analysis::many::groups::Grouping;
use crate::analysis::many::load::{Load, LoadUnit};
use crate::analysis::many::order::Sort;
use crate::analysis::many::rows::{Rows, Window};
use crate::analysis::many::suggest::Suggestion;
use crate::analysis::overview::Overview;
use crate::analysis::timeline::picture::Picture;
use crate::export::report::{Report, ReportFormat};
use crate::export::{ListFormat, Part};
use crate::store::snapshot::Place;
use crate::store::source::FileProblem;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListView {
    pub filter: String,
    pub sort: Sort,
    pub grouping: Grouping,
    /// The terms of the groups that are open.
    pub opened: Vec<String>,
}

/// One job by its address, or all that pass a filter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    Job(String),
    Filter(String),
}

/// A job is named by its address, which stays good as files come and go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Status,
    Files {
        search: String,
    },
    /// Answered with `filter` as it must read from now on.
    Hide {
        is_on: bool,
        filter: String,
    },
    Source(Place),
    Overview {
        job: String,
    },
    Timeline {
        job: String,
        view: Option<Span>,
        width: u32,
        chosen: Option<u32>,
    },
    Fields {
        job: String,
        query: FieldQuery,
    },
    Compare {
        jobs: Vec<String>,
        options: Options,
        is_aligned_at_start: bool,
        width: u32,
    },
    Rows {
        list: ListView,
        window: Window,
    },
    NextFailure {
        list: ListView,
        after: Option<u32>,
    },
    Dashboard {
        filter: String,
        chart_width: u32,
    },
    Load {
        filter: String,
        unit: LoadUnit,
        width: u32,
    },
    Suggest {
        filter: String,
    },
    Advice {
        filter: String,
    },
    /// Of the chosen jobs or, if there are none, of all that pass the filter.
    Ids {
        list: ListView,
        chosen: Vec<String>,
    },
    LogPaths {
        list: ListView,
        chosen: Vec<String>,
    },
    Export {
        list: ListView,
        format: ListFormat,
        from: u32,
        revision: u32,
    },
    Svg {
        job: String,
        view: Option<Span>,
    },
    Report {
        subject: Subject,
        format: ReportFormat,
        hides_identities: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// Changes whenever an earlier answer may no longer hold.
    pub revision: u32,
    pub jobs: u32,
    pub files: u32,
    /// The first few, and how many there are.
    pub problems: Vec<FileProblem>,
    pub problem_count: u32,
    pub is_partial: bool,
    pub only_job: Option<String>,
    /// The names of the fields that can be columns.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRow {
    pub file: u32,
    pub name: String,
    pub summary: String,
    pub problems: Vec<FileProblem>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileList {
    pub rows: Vec<FileRow>,
    /// How many more fit the search.
    pub more: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceText {
    pub name: String,
    pub lines: Vec<(u32, String)>,
    pub has_more: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimelineView {
    /// `None` if the files give no time that can be placed.
    pub picture: Option<Picture>,
    pub clock: String,
    pub in_words: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WrittenReport {
    pub report: Report,
    pub text: String,
}

macro_rules! replies {
    ($($variant:ident($content:ty),)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Reply { $($variant(Box<$content>)),* }

        $(impl From<$content> for Reply {
            fn from(content: $content) -> Self {
                Self::$variant(Box::new(content))
            }
        }

        impl TryFrom<Reply> for $content {
            type Error = String;

            fn try_from(reply: Reply) -> Result<Self, String> {
                match reply {
                    Reply::$variant(content) => Ok(*content),
                    _ => Err("The answer was not of the kind asked for.".into()),
                }
            }
        })*
    };
}

replies! {
    Status(Status),
    Files(FileList),
    Text(String),
    Source(SourceText),
    Overview(Overview),
    Timeline(TimelineView),
    Fields(FieldView),
    Compare(Comparison),
    Rows(Rows),
    Row(u32),
    Dashboard(Dashboard),
    Load(Load),
    Suggestions(Vec<Suggestion>),
    Advice(Advice),
    Part(Part),
    Report(WrittenReport),
}

/// A reply, or a sentence on why there is none.
pub type Answer = Result<Reply, String>;
