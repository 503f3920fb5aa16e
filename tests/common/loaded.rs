//! A session driven as the worker drives it, without a browser.

use jobscope::export::ListFormat;
use jobscope::export::report::ReportFormat;
use jobscope::export::usage::UsageFormat;
use jobscope::query::groups::Grouping;
use jobscope::query::property::{PROPERTIES, field_key};
use jobscope::query::usage::table::Groupings;
use jobscope::read::unpack::{Receiver, is_packed, unpack};
use jobscope::session::Query;
use jobscope::session::Session;
use jobscope::session::documents::DocumentsQuery;
use jobscope::session::export::{ReplyQuery, ReportQuery, Subject, SvgQuery};
use jobscope::session::files::{FilesQuery, SourceQuery, StatusQuery};
use jobscope::session::hiding::HideQuery;
use jobscope::session::job::{CompareQuery, FieldsQuery, OverviewQuery, TimelineQuery};
use jobscope::session::list::{
    AdviceQuery, DashboardQuery, DistributionsQuery, IdsQuery, ListView, LoadQuery, LogPathsQuery, RowsQuery,
    SuggestQuery,
};
use jobscope::session::log::LogsQuery;
use jobscope::session::nodes::NodeReportQuery;
use jobscope::session::pipeline::PipelineQuery;
use jobscope::session::protocol::decode;
use jobscope::session::reread::Files;
use jobscope::session::usage::{
    CapacityQuery, LeadsQuery, PeriodsQuery, Scope, UsageChartQuery, UsageExportQuery, UsageTableQuery,
};
use jobscope::slurm::time::Zone;
use jobscope::store::record::Place;
use jobscope::store::record::SourceId;
use jobscope::store::summary::Label;
use jobscope::view::fields::FieldQuery;
use jobscope::view::fields::table::Options;
use jobscope::view::list::load::LoadUnit;
use jobscope::view::list::rows::{Content, Rows, Window};
use jobscope::view::overview::Overview;
use jobscope::view::usage;
use serde_json::Value;
use std::cell::Cell;
use std::fmt::Debug;

pub struct Loaded {
    pub session: Session,
    files: Vec<Vec<u8>>,
    /// By queries that read a file again.
    pub bytes_read: Cell<u64>,
}

impl Files for Loaded {
    async fn is_packed(&self, file: u32) -> bool {
        is_packed(&self.files[file as usize])
    }

    async fn read(&self, file: u32, offset: u64, receiver: &mut impl Receiver) {
        let bytes = &self.files[file as usize];
        if is_packed(bytes) {
            self.bytes_read.update(|read| read + bytes.len() as u64);
            return unpack(bytes, bytes.len() as u64, "", receiver).await;
        }
        // An odd size, so that chunks end inside lines and characters.
        for chunk in bytes[offset as usize..].chunks(65_521) {
            self.bytes_read.update(|read| read + chunk.len() as u64);
            receiver.feed(chunk);
            if receiver.should_stop().await {
                break;
            }
        }
        receiver.finish(None);
    }
}

pub fn load(text: impl AsRef<[u8]>) -> Loaded {
    Loaded::new(|_| 0).with("input.txt", text)
}

pub fn filtered(filter: &str) -> ListView {
    ListView { filter: filter.into(), ..ListView::default() }
}

impl Loaded {
    pub fn new(zone: Zone) -> Self {
        Self { session: Session::new(zone), files: Vec::new(), bytes_read: Cell::new(0) }
    }

    pub fn with(mut self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        pollster::block_on(self.session.add_file(self.files.len() as u32, name, bytes.as_ref()));
        self.files.push(bytes.as_ref().into());
        self.session.commit();
        self
    }

    pub fn try_ask<Q: Query>(&self, query: Q) -> Result<Q::Reply, String> {
        self.session.ask(query)
    }

    #[track_caller]
    pub fn ask<Q: Query>(&self, query: Q) -> Q::Reply {
        self.try_ask(query).unwrap()
    }

    /// As the worker does, for queries that may have to read a file again.
    pub fn ask_from_files<Q: Query>(&self, query: Q) -> Result<Q::Reply, String> {
        decode(&pollster::block_on(self.session.answer_from_files(query.into(), self))?)
    }

    pub fn export_list(&self, format: ListFormat, list: &ListView) -> String {
        self.session.export(list, format).unwrap()
    }

    /// Each as `file:line: message`.
    pub fn problems(&self) -> Vec<String> {
        let export = self.export();
        let describe = |it: &Value| {
            format!("{}:{}: {}", it["file"].as_str().unwrap(), it["line"], it["message"].as_str().unwrap())
        };
        export["problems"].as_array().unwrap().iter().map(describe).collect()
    }

    pub fn hiding(self) -> Self {
        self.ask(HideQuery { is_on: true, filter: String::new() });
        self
    }

    pub fn export(&self) -> Value {
        serde_json::from_str(&self.export_list(ListFormat::Json, &ListView::default())).unwrap()
    }

    pub fn jobs(&self) -> Vec<Value> {
        self.export()["jobs"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn only_job(&self) -> Value {
        let jobs = self.jobs();
        assert_eq!(jobs.len(), 1, "{:?}", self.problems());
        jobs[0].clone()
    }

    pub fn overview(&self, job: impl ToString) -> Overview {
        self.ask(OverviewQuery { job: job.to_string() })
    }

    pub fn rows(&self, list: &ListView, columns: Vec<String>) -> Result<Rows, String> {
        let window = Window { first: 0, count: 200, columns, bar_width: 500, ..Window::default() };
        self.try_ask(RowsQuery { list: list.clone(), window })
    }

    /// The addresses of the list's first rows.
    pub fn addresses(&self, list: &ListView) -> Vec<String> {
        let address = |content| if let Content::Job(job) = content { Some(job.address) } else { None };
        self.rows(list, vec!["id".into()]).unwrap().rows.into_iter().filter_map(|row| address(row.content)).collect()
    }

    /// A reply as text. A view that fails would show nothing, and so must not pass for one that leaks nothing.
    #[track_caller]
    fn shown<Q: Query<Reply: Debug>>(&self, query: Q) -> String {
        format!("{:?}", self.ask(query))
    }

    /// All that the page could show, export or copy of the first few jobs.
    pub fn everything(&self) -> String {
        [self.all_of_files(), self.all_of_list(), self.all_of_usage(), self.all_of_jobs()].concat().join("\n")
    }

    fn all_of_files(&self) -> Vec<String> {
        let mut shown = vec![self.shown(StatusQuery), self.shown(FilesQuery { search: String::new() })];
        shown.push(self.shown(DocumentsQuery));
        for row in self.ask(FilesQuery { search: String::new() }).rows.iter().take(8) {
            let place = Place { source: SourceId { file: row.file, member: 0 }, line: 1 };
            // A file that holds no text has none to show.
            let source = self.ask_from_files(SourceQuery { place });
            assert!(source.is_ok() || !row.problems.is_empty(), "{source:?}");
            shown.push(format!("{source:?}"));
        }
        shown
    }

    fn all_of_list(&self) -> Vec<String> {
        let list = ListView::default();
        let mut shown = vec![
            self.shown(DashboardQuery { filter: String::new() }),
            self.shown(DistributionsQuery { filter: String::new(), chart_width: 300 }),
            self.shown(LoadQuery { filter: String::new(), unit: LoadUnit::Cores, width: 900 }),
            self.shown(AdviceQuery { filter: String::new() }),
            self.shown(NodeReportQuery { filter: String::new() }),
            // Many files give no log paths, and some no jobs.
            self.try_ask(IdsQuery { list: list.clone(), chosen: Vec::new() }).map_or_else(|why| why, |ids| ids.text),
            self.try_ask(LogPathsQuery { list: list.clone(), chosen: Vec::new() })
                .map_or_else(|why| why, |paths| paths.text),
        ];
        shown.extend(PROPERTIES.iter().map(|(key, ..)| self.shown(SuggestQuery { filter: format!("{key}:") })));
        let mut columns: Vec<_> = PROPERTIES.iter().map(|(key, ..)| key.to_string()).collect();
        columns.extend(self.ask(StatusQuery).fields.iter().map(|name| field_key(name)));
        for (_, grouping) in Grouping::ALL {
            let columns = if grouping == Grouping::None { columns.clone() } else { Vec::new() };
            shown.push(format!("{:?}", self.rows(&ListView { grouping, ..list.clone() }, columns).unwrap()));
        }
        shown.extend(
            [ListFormat::Json, ListFormat::Csv, ListFormat::Trace].map(|format| self.export_list(format, &list)),
        );
        shown.extend(self.reports(&Subject::Filter(String::new())));
        shown
    }

    fn all_of_usage(&self) -> Vec<String> {
        let first = Some(Grouping::By(Label::Account));
        let scope = Scope { groupings: Groupings { first, second: Grouping::By(Label::User) }, ..Scope::default() };
        let options = usage::table::Options { limit: 20, ..Default::default() };
        let mut shown = vec![
            self.shown(PeriodsQuery),
            self.shown(UsageTableQuery { scope: scope.clone(), options }),
            self.shown(UsageChartQuery { scope: scope.clone(), unit: None, width: 200 }),
            self.shown(CapacityQuery { scope: scope.clone() }),
            self.shown(LeadsQuery { scope: scope.clone() }),
        ];
        for format in [UsageFormat::Csv, UsageFormat::Json, UsageFormat::Report] {
            shown.push(self.ask(UsageExportQuery { scope: scope.clone(), format }));
        }
        shown
    }

    fn all_of_jobs(&self) -> Vec<String> {
        let jobs: Vec<_> = self.addresses(&ListView::default()).into_iter().take(4).collect();
        let options = Options { show_unset: true, ..Options::default() };
        let mut shown = vec![self.shown(CompareQuery {
            jobs: jobs.clone(),
            options: options.clone(),
            is_aligned_at_start: true,
            width: 900,
        })];
        for job in &jobs {
            shown.push(self.shown(OverviewQuery { job: job.clone() }));
            shown.push(self.shown(ReplyQuery { job: job.clone() }));
            shown.push(self.shown(LogsQuery { job: job.clone() }));
            shown.push(self.shown(PipelineQuery { job: job.clone(), width: 900, unfolded: Vec::new() }));
            let timeline = self.ask(TimelineQuery { job: job.clone(), view: None, width: 380, chosen: None });
            if timeline.picture.is_some() {
                shown.push(self.shown(SvgQuery { job: job.clone(), view: None }));
            }
            shown.push(format!("{timeline:?}"));
            for step in [None, Some(0)] {
                let query = FieldQuery { step, chosen: None, room: 6, options: options.clone() };
                shown.push(self.shown(FieldsQuery { job: job.clone(), query }));
            }
        }
        if let Some(job) = jobs.first() {
            shown.extend(self.reports(&Subject::Job(job.clone())));
        }
        shown
    }

    fn reports(&self, subject: &Subject) -> [String; 3] {
        ReportFormat::ALL
            .map(|format| self.shown(ReportQuery { subject: subject.clone(), format, hides_identities: true }))
    }
}
