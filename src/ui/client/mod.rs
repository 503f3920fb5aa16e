//! The page's side of the worker: it keeps the `File`s, sends requests, and starts a new worker if one dies.

mod follow;
mod link;
mod query;
mod replace;

pub use query::{Query, query};

use super::browser;
use crate::session::files::{Status, StatusQuery};
use crate::session::hiding::HideQuery;

use crate::session::messages::{FileToOpen, FromWorker, Refusal, ToWorker};
use crate::session::{self, protocol::decode};
use crate::session::{Answer, Request};
use futures::channel::oneshot;
use leptos::prelude::*;
use leptos::task::spawn_local;
use link::Link;
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;
use std::ops::Range;
use web_sys::File;

/// Posting thousands of `File`s at once blocks the page for over a second.
const BATCH: usize = 32;
/// How long the page may post files before it lets the browser draw.
const BUSY_MILLIS: f64 = 10.0;
/// A worker that keeps dying with no file to blame is left dead.
const MAX_RESTARTS: u32 = 3;
const NOTICE_MILLIS: i32 = 4000;

#[derive(Clone)]
struct OpenFile {
    file: File,
    name: String,
    refusal: Option<Refusal>,
}

impl OpenFile {
    fn is_cancelled(&self) -> bool {
        self.refusal == Some(Refusal::Cancelled)
    }
}

#[derive(Default)]
struct State {
    link: Option<Link>,
    /// By number, which is the order that they are read in.
    files: BTreeMap<u32, OpenFile>,
    /// The next number for a file or a request.
    serial: u32,
    asked: BTreeMap<u32, oneshot::Sender<Answer<Vec<u8>>>>,
    /// Openings and removals that have not taken effect.
    uncommitted: u32,
    /// How many files this worker has been sent, and how many of them before the present load.
    sent: usize,
    sent_before: usize,
    reading: Option<u32>,
    /// The files with lower numbers have been read.
    first_unread: u32,
    restarts: u32,
    /// Counts workers, so that what was meant for a dead one is dropped.
    generation: u32,
}

impl State {
    fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial - 1
    }

    /// Marks the file that the worker died of. Returns whether there was one.
    fn blame_file(&mut self) -> bool {
        match self.reading.take().and_then(|number| self.files.get_mut(&number)) {
            Some(open) if open.refusal.is_none() => {
                open.refusal = Some(Refusal::StoppedTheReader);
                true
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Client {
    state: StoredValue<State, LocalStorage>,
    pub status: RwSignal<Status>,
    /// The share that has been read, from the opening of files until they are on screen.
    pub progress: RwSignal<Option<f64>>,
    /// Whether the page shows a part of what is loading.
    pub shows_part: RwSignal<bool>,
    pub is_hiding: RwSignal<bool>,
    /// What happened to the worker.
    pub fault: RwSignal<Option<String>>,
    pub notice: RwSignal<Option<String>>,
    /// Changes when every answer must be asked for again.
    epoch: RwSignal<u32>,
}

impl Client {
    pub fn start() -> Self {
        let client = Self::default();
        client.connect();
        client
    }

    fn with<T>(self, act: impl FnOnce(&mut State) -> T) -> T {
        act(&mut self.state.write_value())
    }

    fn is_connected(self) -> bool {
        self.with(|state| state.link.is_some())
    }

    fn post(self, message: &ToWorker, files: &[File]) {
        self.with(|state| state.link.as_mut().map(|link| link.post(message, files)));
    }

    fn connect(self) {
        let link = Link::start(move |message| self.receive(message), move || self.recover());
        self.with(|state| state.link = Some(link));
    }

    pub async fn ask<Q: session::Query>(self, query: Q) -> Answer<Q::Reply> {
        decode(&self.answer(query.into()).await?)
    }

    async fn answer(self, request: Request) -> Answer<Vec<u8>> {
        const STOPPED: &str = "The reader stopped before it could answer.";
        if !self.is_connected() {
            return Err(STOPPED.into());
        }
        let id = self.with(State::next_serial);
        let (sender, answer) = oneshot::channel();
        self.with(|state| state.asked.insert(id, sender));
        self.post(&ToWorker::Ask(id, Box::new(request)), &[]);
        answer.await.unwrap_or_else(|_| Err(STOPPED.into()))
    }

    /// Shows a notice for a few seconds.
    pub fn tell(self, text: impl Into<String>) {
        let text = Some(text.into());
        self.notice.set(text.clone());
        spawn_local(async move {
            browser::sleep(NOTICE_MILLIS).await;
            if self.notice.get_untracked() == text {
                self.notice.set(None);
            }
        });
    }

    /// Runs something that the user asked for, and says how it went. An empty text says nothing.
    pub fn attempt<T: Into<String>>(self, action: impl Future<Output = Result<T, String>> + 'static) {
        spawn_local(async move {
            let text = action.await.map_or_else(|why| why, T::into);
            if !text.is_empty() {
                self.tell(text);
            }
        });
    }

    pub fn copy(self, text: String) {
        self.attempt(async move { browser::copy(&text).await.map(|()| "Copied.") });
    }

    /// Each file comes with the name to show for it, and replaces any older copy of itself. Returns their numbers.
    pub fn open(self, files: Vec<(File, String)>) -> Range<u32> {
        let numbers = self.with(|state| {
            let first = state.serial;
            for (file, name) in files {
                let number = state.next_serial();
                state.files.insert(number, OpenFile { file, name, refusal: None });
            }
            first..state.serial
        });
        if numbers.is_empty() {
            return numbers;
        }
        self.with(|state| state.restarts = 0);
        if self.is_connected() {
            self.send(numbers.start);
        } else {
            // New files are a reason to try a dead worker again.
            self.fault.set(None);
            self.reload();
        }
        numbers
    }

    /// Sends the files from number `first` on.
    fn send(self, first: u32) {
        let numbers: Vec<u32> = self.with(|state| state.files.range(first..).map(|(number, _)| *number).collect());
        let namesakes = self.with(|state| replace::namesakes(&state.files, first));
        let generation = self.with(|state| state.generation);
        let is_same_worker = move || self.with(|state| state.generation == generation);
        self.begin_change(numbers.len());
        spawn_local(async move {
            let mut rested = js_sys::Date::now();
            for batch in numbers.chunks(BATCH) {
                if js_sys::Date::now() - rested > BUSY_MILLIS {
                    browser::sleep(0).await;
                    rested = js_sys::Date::now();
                }
                if !is_same_worker() {
                    return;
                }
                self.post_files(batch);
            }
            let replaced = replace::older_copies(namesakes).await;
            if is_same_worker() {
                // A copy that was cancelled replaces nothing.
                let is_cancelled =
                    |number| self.with(|state| state.files.get(number).is_some_and(OpenFile::is_cancelled));
                let replaced = if numbers.iter().any(is_cancelled) { Vec::new() } else { replaced };
                self.post(&ToWorker::Commit { replaced }, &[]);
            }
        });
    }

    fn post_files(self, numbers: &[u32]) {
        let (mut about, mut files) = (Vec::new(), Vec::new());
        for &number in numbers {
            if let Some(OpenFile { file, name, refusal }) = self.with(|state| state.files.get(&number).cloned()) {
                about.push(FileToOpen { number, name, refusal });
                files.push(file);
            }
        }
        self.post(&ToWorker::Open(about), &files);
    }

    fn begin_change(self, files: usize) {
        self.progress.update(|share| *share = share.or(Some(0.0)));
        self.with(|state| {
            state.uncommitted += 1;
            state.sent += files;
        });
    }

    /// The files are marked here too, so that a new worker does not read them after all.
    pub fn cancel(self) {
        self.with(|state| {
            for (_, open) in state.files.range_mut(state.first_unread..) {
                open.refusal.get_or_insert(Refusal::Cancelled);
            }
        });
        self.post(&ToWorker::Cancel, &[]);
    }

    /// One file, or all.
    pub fn remove(self, number: Option<u32>) {
        self.with(|state| match number {
            Some(number) => _ = state.files.remove(&number),
            None => state.files.clear(),
        });
        if self.is_connected() {
            self.begin_change(0);
            self.post(&ToWorker::Remove(number), &[]);
        }
    }

    /// Returns `filter` as it must read from now on.
    pub async fn hide(self, is_on: bool, filter: String) -> String {
        self.is_hiding.set(is_on);
        let filter = self.ask(HideQuery { is_on, filter }).await.unwrap_or_default();
        self.refresh().await;
        filter
    }

    /// Has every query asked again.
    pub async fn refresh(self) {
        if let Ok(status) = self.ask(StatusQuery).await {
            self.status.set(status);
            self.epoch.update(|epoch| *epoch += 1);
        }
    }

    fn receive(self, message: FromWorker) {
        match message {
            FromWorker::Ready => _ = self.with(|state| state.link.as_mut().map(Link::flush)),
            FromWorker::Answer(id, answer) => {
                if let Some(sender) = self.with(|state| state.asked.remove(&id)) {
                    _ = sender.send(answer.map(ByteBuf::into_vec));
                }
            }
            FromWorker::Reading(number) => self.with(|state| {
                state.reading = Some(number);
                state.first_unread = number;
            }),
            FromWorker::Progress(done) => {
                let (before, all) = self.with(|state| (state.sent_before as f64, state.sent as f64));
                self.progress.set(Some((done - before) / (all - before).max(1.0)));
            }
            FromWorker::CommittedSoFar => {
                self.shows_part.set(true);
                spawn_local(self.refresh());
            }
            FromWorker::Committed { replaced } => {
                self.with(|state| {
                    state.uncommitted = state.uncommitted.saturating_sub(1);
                    if let Some(last) = state.reading.take() {
                        state.first_unread = last + 1;
                    }
                    for number in replaced {
                        state.files.remove(&number);
                    }
                });
                spawn_local(self.finish_load());
            }
        }
    }

    /// The load is over only when the view that it opens has all its answers.
    async fn finish_load(self) {
        self.refresh().await;
        loop {
            browser::sleep(0).await;
            if self.with(|state| state.uncommitted > 0) {
                return;
            }
            if self.with(|state| state.asked.is_empty()) {
                break;
            }
        }
        self.with(|state| state.sent_before = state.sent);
        self.shows_part.set(false);
        self.progress.set(None);
    }

    /// The worker has panicked, run out of memory or failed to start.
    fn recover(self) {
        let has_started = self.with(|state| state.link.take()).is_some_and(|link| link.is_ready());
        let is_file_blamed = self.with(State::blame_file);
        let gives_up = self.with(|state| {
            state.asked.clear();
            (state.uncommitted, state.sent, state.sent_before, state.first_unread) = (0, 0, 0, 0);
            state.generation += 1;
            state.restarts += u32::from(!is_file_blamed);
            state.restarts > MAX_RESTARTS
        });
        let fault = match (has_started, gives_up) {
            (false, false) => None,
            (false, true) => Some("The file reader could not be loaded. Check your connection and reload the page."),
            (true, true) => Some("The reader keeps running out of memory. Reload the page and open fewer files."),
            (true, false) if is_file_blamed => {
                Some("The reader restarted. One file was left out; the rest are loaded.")
            }
            (true, false) => Some("The reader restarted. Your files have been loaded again."),
        };
        self.fault.set(fault.map(String::from));
        if gives_up {
            self.progress.set(None);
            self.status.set(Status::default());
        } else {
            self.reload();
        }
    }

    fn reload(self) {
        self.connect();
        // Before any file, so that no answer can go out with names in it.
        let hide = HideQuery { is_on: self.is_hiding.get_untracked(), filter: String::new() };
        self.post(&ToWorker::Ask(self.with(State::next_serial), Box::new(hide.into())), &[]);
        self.send(0);
    }
}
