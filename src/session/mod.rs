//! Holds what is loaded, and answers the page's requests.
//!
//! All data leaves through `answer` and `source_text`. Users' text reaches them only through the pool, so setting the
//! pool's mask here hides identities everywhere at once.

mod files;
pub mod intake;
mod job;
mod list;
pub mod messages;
pub mod protocol;

pub use files::{CONTEXT_LINES, Reread};

use crate::analysis::case::Case;
use crate::analysis::compare::{self, MAX_COMPARED};
use crate::analysis::many::load::LoadUnit;
use crate::analysis::many::{FieldColumns, Jobs, dashboard, suggest};
use crate::analysis::{fields, overview};
use crate::export::report::{PICTURE_WIDTH, Report};
use crate::export::{self, arguments, markup};
use crate::privacy::Directory;
use crate::slurm::time::Zone;
use crate::store::Store;
use crate::store::history::History;
use job::OpenJob;
use list::ListCache;
use protocol::{Answer, Request, Subject, TimelineView, WrittenReport};

pub struct Session {
    pub store: Store,
    directory: Directory,
    is_hiding: bool,
    /// The filter as hiding left it, and as it was before.
    hidden_filter: Option<(String, String)>,
    revision: u32,
    fields: FieldColumns,
    open_job: Option<OpenJob>,
    list: ListCache,
}

impl Session {
    /// `zone` is the browser's, for placing epoch times.
    pub fn new(zone: Zone) -> Self {
        let (directory, hidden_filter, fields, list) = Default::default();
        Self {
            store: Store::new(zone),
            directory,
            is_hiding: false,
            hidden_filter,
            revision: 0,
            fields,
            open_job: None,
            list,
        }
    }

    /// Takes in the files that were added or removed.
    pub fn settle(&mut self) {
        self.fields = FieldColumns::default();
        self.forget_views();
        self.store.rebuild();
        self.set_mask(self.is_hiding);
    }

    fn forget_views(&mut self) {
        (self.open_job, self.list) = Default::default();
        self.revision += 1;
    }

    fn set_mask(&mut self, is_on: bool) {
        self.store.vocabulary.pool.mask = is_on.then(|| {
            self.directory.learn(&self.store);
            Box::new(self.directory.masker()) as _
        });
    }

    /// The filter as it must read now that identities have been hidden, or shown again.
    fn reworded(&mut self, filter: String) -> String {
        if self.is_hiding {
            return self.hidden_filter.insert((self.store.pool().masked(&filter).into(), filter)).0.clone();
        }
        let untouched = self.hidden_filter.take().filter(|(hidden, _)| *hidden == filter);
        untouched.map_or_else(|| self.directory.revealed(&filter), |(_, before)| before)
    }

    pub fn answer(&mut self, request: Request) -> Answer {
        let (store, list) = (&self.store, &mut self.list);
        let jobs = Jobs { store, fields: &self.fields };
        let cache = &mut self.open_job;
        Ok(match request {
            Request::Status => self.status().into(),
            Request::Files { search } => self.files(&search).into(),
            Request::Hide { is_on, filter } => {
                self.is_hiding = is_on;
                self.forget_views();
                self.set_mask(is_on);
                self.reworded(filter).into()
            }
            Request::Source(place) => self.source_text(place, None)?.into(),
            Request::Overview { job } => overview::of(&OpenJob::get(cache, store, &job)?.case(store)).into(),
            Request::Timeline { job, view, width, chosen } => {
                let OpenJob { timeline, captures, .. } = OpenJob::get(cache, store, &job)?;
                let picture = timeline.picture(view, width, captures.chosen(chosen));
                TimelineView { picture, clock: timeline.clock.clone(), in_words: timeline.in_words() }.into()
            }
            Request::Fields { job, query } => {
                let open = OpenJob::get(cache, store, &job)?;
                let of_step = query.step.map(|step| fields::Captures::of_step(open.job(store), step));
                fields::view(open.job(store), of_step.as_ref().unwrap_or(&open.captures), &query).into()
            }
            Request::Compare { jobs, options, is_aligned_at_start, width } => {
                let indexes =
                    jobs.iter().take(MAX_COMPARED).map(|job| job::find(store, job)).collect::<Result<Vec<_>, _>>()?;
                let mut histories: Vec<_> = indexes.iter().map(|_| History::default()).collect();
                let cases: Vec<_> = indexes
                    .iter()
                    .zip(&mut histories)
                    .map(|(index, history)| Case::new(store.replay(*index, history), *index))
                    .collect();
                compare::of(&cases, &options, is_aligned_at_start, width).into()
            }
            Request::Rows { list: view, window } => list.rows(jobs, &view, &window)?.into(),
            Request::NextFailure { list: view, after } => list.next_failure(jobs, &view, after)?.into(),
            Request::Dashboard { filter, chart_width } => list.dashboard(jobs, &filter, chart_width)?.into(),
            Request::Load { filter, unit, width } => {
                list.select(jobs, &filter)?.load(jobs, unit, width).unwrap_or_default().into()
            }
            Request::Suggest { filter } => suggest::of(jobs, &filter).into(),
            Request::Advice { filter } => dashboard::advice(jobs, &list::Selected::new(jobs, &filter)?.jobs).into(),
            Request::Ids { list: view, chosen } => arguments::ids(jobs, &list.chosen(jobs, &view, &chosen)?).into(),
            Request::LogPaths { list: view, chosen } => {
                arguments::log_paths(jobs, &list.chosen(jobs, &view, &chosen)?)?.into()
            }
            Request::Export { revision, .. } if revision != self.revision => {
                return Err(
                    "The export was stopped, because files or the hiding of identities changed meanwhile.".into()
                );
            }
            Request::Export { list: view, format, from, .. } => {
                export::part(store, list.order(jobs, &view)?, format, from).into()
            }
            Request::Svg { job, view } => {
                let open = OpenJob::get(cache, store, &job)?;
                markup::timeline_file(&open.case(store), &open.timeline, view)
                    .ok_or("These files give no times to draw.")?
                    .into()
            }
            Request::Report { subject, format, hides_identities } => {
                let report = self.report(&subject, hides_identities)?;
                WrittenReport { text: report.write(format), report }.into()
            }
        })
    }

    /// The subject is found as the page shows it, and then written as the report is to show it.
    fn report(&mut self, subject: &Subject, hides_identities: bool) -> Result<Report, String> {
        let jobs = Jobs { store: &self.store, fields: &self.fields };
        let found = match subject {
            Subject::Job(address) => Ok(job::find(&self.store, address)?),
            Subject::Filter(filter) => Err(list::Selected::new(jobs, filter)?),
        };
        let differs = hides_identities != self.is_hiding;
        if differs {
            self.set_mask(hides_identities);
        }
        let jobs = Jobs { store: &self.store, fields: &self.fields };
        let report = match found {
            Ok(index) => Report::of_job(&Case::new(self.store.replay(index, &mut History::default()), index)),
            Err(selected) => Report::of_group(
                selected.dashboard(jobs, PICTURE_WIDTH),
                jobs.store.jobs.len(),
                selected.own_load(jobs, LoadUnit::Jobs, PICTURE_WIDTH),
                dashboard::advice(jobs, &selected.jobs),
            ),
        };
        if differs {
            self.set_mask(self.is_hiding);
        }
        Ok(report)
    }
}
