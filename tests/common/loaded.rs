//! A session driven as the worker drives it, without a browser.

use jobscope::analysis::fields::FieldQuery;
use jobscope::analysis::fields::table::Options;
use jobscope::analysis::many::groups::Grouping;
use jobscope::analysis::many::load::LoadUnit;
use jobscope::analysis::many::property::{PROPERTIES, field_key};
use jobscope::analysis::many::rows::{Content, Rows, Window};
use jobscope::analysis::overview::Overview;
use jobscope::export::report::ReportFormat;
use jobscope::export::{ListFormat, Part};
use jobscope::read::LOOKAHEAD;
use jobscope::read::unpack::unpack;
use jobscope::session::Session;
use jobscope::session::intake::Intake;
use jobscope::session::protocol::{ListView, Reply, Request, Status, Subject};
use jobscope::slurm::time::Zone;
use jobscope::store::snapshot::Place;
use serde_json::Value;
use std::cell::RefCell;

pub struct Loaded {
    pub session: RefCell<Session>,
    files: u32,
}

pub fn load(text: impl AsRef<[u8]>) -> Loaded {
    Loaded::new(|_| 0).with("input.txt", text)
}

pub fn filtered(filter: &str) -> ListView {
    ListView { filter: filter.into(), ..ListView::default() }
}

impl Loaded {
    pub fn new(zone: Zone) -> Self {
        Self { session: RefCell::new(Session::new(zone)), files: 0 }
    }

    pub fn with(mut self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        let mut intake = Intake::new(&self.session, self.files, name, LOOKAHEAD, async || false);
        pollster::block_on(unpack(&bytes, bytes.len() as u64, name, &mut intake));
        self.files += 1;
        self.session.borrow_mut().settle();
        self
    }

    pub fn try_ask<T: TryFrom<Reply, Error = String>>(&self, request: Request) -> Result<T, String> {
        self.session.borrow_mut().answer(request)?.try_into()
    }

    pub fn ask<T: TryFrom<Reply, Error = String>>(&self, request: Request) -> T {
        self.try_ask(request).unwrap()
    }

    pub fn hiding(self) -> Self {
        self.ask::<String>(Request::Hide { is_on: true, filter: String::new() });
        self
    }

    pub fn export_list(&self, format: ListFormat, list: &ListView) -> String {
        let (mut text, mut next, revision) = (String::new(), Some(0), self.ask::<Status>(Request::Status).revision);
        while let Some(from) = next {
            let part: Part = self.ask(Request::Export { list: list.clone(), format, from, revision });
            text += &part.text;
            next = part.next;
        }
        text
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

    /// Each as `file:line: message`.
    pub fn problems(&self) -> Vec<String> {
        let session = self.session.borrow();
        session.store.problems().map(|it| format!("{}:{}: {}", it.file, it.place.line, it.message)).collect()
    }

    pub fn overview(&self, job: impl ToString) -> Overview {
        self.ask(Request::Overview { job: job.to_string() })
    }

    pub fn rows(&self, list: &ListView, columns: Vec<String>) -> Result<Rows, String> {
        let window = Window { first: 0, count: 200, columns, view: None, bar_width: 500 };
        self.try_ask(Request::Rows { list: list.clone(), window })
    }

    /// The addresses of the list's first rows.
    pub fn addresses(&self, list: &ListView) -> Vec<String> {
        let address = |content| if let Content::Job { address, .. } = content { Some(address) } else { None };
        self.rows(list, Vec::new()).unwrap().rows.into_iter().filter_map(|row| address(row.content)).collect()
    }

    /// All that the page could show, export or copy of the first few jobs.
    pub fn everything(&self) -> String {
        let (status, list, all): (Status, _, _) = (self.ask(Request::Status), ListView::default(), String::new);
        let jobs: Vec<_> = self.addresses(&list).into_iter().take(4).collect();
        let options = Options { show_unset: true, ..Options::default() };
        let mut requests = vec![
            Request::Status,
            Request::Files { search: all() },
            Request::Dashboard { filter: all(), chart_width: 300 },
            Request::Load { filter: all(), unit: LoadUnit::Cores, width: 900 },
            Request::Advice { filter: all() },
            Request::Ids { list: list.clone(), chosen: Vec::new() },
            Request::LogPaths { list: list.clone(), chosen: Vec::new() },
            Request::Compare { jobs: jobs.clone(), options: options.clone(), is_aligned_at_start: true, width: 900 },
        ];
        requests.extend(PROPERTIES.iter().map(|(key, ..)| Request::Suggest { filter: format!("{key}:") }));
        let sources = self.session.borrow().store.sources.len().min(8) as u32;
        requests.extend((0..sources).map(|source| Request::Source(Place { source, line: 1 })));
        for job in &jobs {
            requests.extend([
                Request::Overview { job: job.clone() },
                Request::Timeline { job: job.clone(), view: None, width: 380, chosen: None },
                Request::Svg { job: job.clone(), view: None },
            ]);
            requests.extend([None, Some(0)].map(|step| Request::Fields {
                job: job.clone(),
                query: FieldQuery { step, chosen: None, room: 6, options: options.clone() },
            }));
        }
        for subject in jobs.into_iter().take(1).map(Subject::Job).chain([Subject::Filter(all())]) {
            let report = |format| Request::Report { subject: subject.clone(), format, hides_identities: true };
            requests.extend(ReportFormat::ALL.map(report));
        }

        let columns = PROPERTIES.iter().map(|(key, ..)| key.to_string());
        let columns: Vec<_> = columns.chain(status.fields.iter().map(|name| field_key(name))).collect();
        let rows = Grouping::ALL.map(|(_, grouping)| {
            let columns = if grouping == Grouping::None { columns.clone() } else { Vec::new() };
            format!("{:?}", self.rows(&ListView { grouping, ..list.clone() }, columns))
        });
        let exports = [ListFormat::Json, ListFormat::Csv, ListFormat::Trace].map(|it| self.export_list(it, &list));
        let answers = requests.into_iter().map(|request| format!("{:?}", self.session.borrow_mut().answer(request)));
        answers.chain(rows).chain(exports).collect::<Vec<_>>().join("\n")
    }
}
