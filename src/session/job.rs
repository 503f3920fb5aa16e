//! The job whose page is open, kept replayed so that zooming and stepping don't replay it again.

use crate::analysis::case::Case;
use crate::analysis::fields::Captures;
use crate::analysis::many::rows::address;
use crate::analysis::timeline::Timeline;
use crate::slurm::id::JobId;
use crate::store::Store;
use crate::store::history::History;
use crate::store::job::Job;

pub struct OpenJob {
    index: usize,
    history: History,
    pub captures: Captures,
    pub timeline: Timeline,
}

/// The index of the job with this address.
pub fn find(store: &Store, wanted: &str) -> Result<usize, String> {
    let id = wanted.split('~').next().and_then(JobId::parse).map(|(id, _)| id);
    let found = id.and_then(|id| store.with_id(id).find(|index| address(&store.jobs[*index]) == wanted));
    found.ok_or_else(|| {
        id.map_or("That is not a job's id.".into(), |id| format!("Job {id} is not in the files that are loaded."))
    })
}

impl OpenJob {
    pub fn get<'a>(cache: &'a mut Option<Self>, store: &Store, address: &str) -> Result<&'a Self, String> {
        let index = find(store, address)?;
        cache.take_if(|open| open.index != index);
        Ok(cache.get_or_insert_with(|| {
            let mut history = History::default();
            let job = store.replay(index, &mut history);
            let captures = Captures::of_job(job);
            let timeline = Timeline::of(&Case::new(job, index), &captures);
            Self { index, history, captures, timeline }
        }))
    }

    pub fn job<'a>(&'a self, store: &'a Store) -> Job<'a> {
        Job { store, history: &self.history }
    }

    pub fn case<'a>(&'a self, store: &'a Store) -> Case<'a> {
        Case::new(self.job(store), self.index)
    }
}
