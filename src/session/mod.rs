//! The façade: add a file, remove one, ask a typed query. What is under it is private.

pub mod documents;
pub mod export;
pub mod files;
pub mod hiding;
pub mod intake;
pub mod job;
pub mod list;
mod list_cache;
pub mod log;
pub mod messages;
pub mod nodes;
pub mod pipeline;
pub mod protocol;
pub mod reread;
pub mod usage;

pub use protocol::{Answer, Query, Request};

use crate::export::ListFormat;
use crate::privacy::Redactor;
use crate::query::{FieldColumns, Jobs};
use crate::read::LOOKAHEAD;
use crate::read::unpack::unpack;
use crate::slurm::time::Zone;
use crate::store::Store;
use export::ExportQuery;
use hiding::Hiding;
use intake::Intake;
use job::OpenJob;
use list::ListView;
use list_cache::ListCache;
use nodes::NodesCache;
use reread::RecentFiles;
use std::cell::RefCell;
use usage::UsageCache;

/// Its methods take `&self`, since queries are answered between the chunks of a file that is still loading.
pub struct Session {
    state: RefCell<State>,
}

/// What is loaded, and what has been worked out from it.
pub struct State {
    store: Store,
    hiding: Hiding,
    /// Changes whenever an earlier answer may no longer hold.
    revision: u32,
    fields: FieldColumns,
    open_job: Option<OpenJob>,
    list: ListCache,
    recent_files: RecentFiles,
    nodes: Option<NodesCache>,
    usage: Option<UsageCache>,
}

impl Session {
    /// `zone` is the browser's, for placing epoch times.
    pub fn new(zone: Zone) -> Self {
        let state = State {
            store: Store::new(zone),
            hiding: Hiding::default(),
            revision: 0,
            fields: FieldColumns::default(),
            open_job: None,
            list: ListCache::default(),
            recent_files: RecentFiles::default(),
            nodes: None,
            usage: None,
        };
        Self { state: RefCell::new(state) }
    }

    /// Reads a file that is in memory, to take effect at the next `commit`. `Intake` takes one a chunk at a time.
    /// `number` is the caller's name for it, and must not have been used before.
    pub async fn add_file(&self, number: u32, name: &str, bytes: &[u8]) {
        let mut intake = Intake::new(self, number, name, LOOKAHEAD, async || false);
        unpack(&bytes, bytes.len() as u64, name, &mut intake).await;
    }

    /// Removes the files whose numbers `is_removed` picks, and commits.
    pub fn remove_files(&self, is_removed: impl Fn(u32) -> bool) {
        self.state.borrow_mut().store.remove_files(is_removed);
        self.commit();
    }

    /// Merges the files into jobs.
    pub fn commit(&self) {
        self.state.borrow_mut().commit();
    }

    /// Commits in the middle of a load, if there is much to show. Returns whether it did.
    pub fn commit_so_far(&self) -> bool {
        let is_worth_it = self.state.borrow().store.has_much_unbuilt();
        if is_worth_it {
            self.commit();
        }
        is_worth_it
    }

    pub fn ask<Q: Query>(&self, query: Q) -> Answer<Q::Reply> {
        query.answer(&mut self.state.borrow_mut())
    }

    /// Answers a query from the page. `protocol::decode` reads the reply.
    pub fn answer(&self, request: Request) -> Answer<Vec<u8>> {
        request.answer(&mut self.state.borrow_mut())
    }

    /// A whole export at once. The page asks for it a part at a time.
    pub fn export(&self, list: &ListView, format: ListFormat) -> Answer<String> {
        let revision = self.state.borrow().revision;
        let (mut text, mut next) = (String::new(), Some(0));
        while let Some(from) = next {
            let part = self.ask(ExportQuery { list: list.clone(), ticked: Vec::new(), format, from, revision })?;
            text += &part.text;
            next = part.next;
        }
        Ok(text)
    }
}

impl State {
    fn commit(&mut self) {
        self.fields = FieldColumns::default();
        self.forget_views();
        self.store.rebuild();
        self.hiding.refresh(&self.store);
    }

    fn redactor(&self) -> Redactor<'_> {
        self.hiding.redactor(&self.store)
    }

    fn jobs(&self) -> Jobs<'_> {
        Jobs { store: &self.store, fields: &self.fields, redactor: self.redactor() }
    }

    fn list(&mut self) -> (Jobs<'_>, &mut ListCache) {
        (Jobs { store: &self.store, fields: &self.fields, redactor: self.hiding.redactor(&self.store) }, &mut self.list)
    }

    fn forget_views(&mut self) {
        self.open_job = None;
        self.list = ListCache::default();
        self.nodes = None;
        self.usage = None;
        self.revision += 1;
    }
}
