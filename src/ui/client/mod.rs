//! The page's side of the worker: it keeps the `File`s, sends requests, and starts a new worker if one dies.

mod link;
mod query;

pub use query::{Query, query};

use super::browser;
use crate::session::files::{Status, StatusQuery};
use crate::session::hiding::HideQuery;
use crate::session::intake::CANCELLED;
use crate::session::messages::{FromWorker, ToWorker};
use crate::session::{self, protocol::decode};
use crate::session::{Answer, Request};
use futures::channel::oneshot;
use leptos::prelude::*;
use leptos::task::spawn_local;
use link::Link;
use std::collections::BTreeMap;
use web_sys::File;

/// Posting thousands of `File`s at once blocks the page for over a second.
const BATCH: usize = 32;
/// A worker that keeps dying with no file to blame is left dead.
const MAX_RESTARTS: u32 = 3;
const NOTICE_MILLIS: i32 = 4000;
const STOPPED_THE_READER: &str =
    "Reading this file stopped the reader, most likely for want of memory. It was left out.";

#[derive(Clone)]
struct Held {
    file: File,
    name: String,
    /// Why it is not to be read.
    refusal: Option<String>,
}

#[derive(Default)]
struct State {
    link: Option<Link>,
    files: BTreeMap<u32, Held>,
    /// Numbers files, requests and notices alike.
    serial: u32,
    asked: BTreeMap<u32, oneshot::Sender<Answer<Vec<u8>>>>,
    /// Openings and removals that have not taken effect.
    unsettled: u32,
    /// How many files this worker had been sent when it was last idle, and has been by now.
    sent: (f64, f64),
    reading: Option<u32>,
    cancels: u32,
    restarts: u32,
    /// Counts workers, so that what was meant for a dead one is dropped.
    generation: u32,
}

#[derive(Clone, Copy)]
pub struct Client {
    state: StoredValue<State, LocalStorage>,
    pub status: RwSignal<Status>,
    /// The share that has been read, from the opening of files until they are on screen.
    pub progress: RwSignal<Option<f64>>,
    pub is_hiding: RwSignal<bool>,
    /// What happened to the worker.
    pub fault: RwSignal<Option<String>>,
    pub notice: RwSignal<Option<String>>,
    /// Changes when every answer must be asked for again.
    epoch: RwSignal<u32>,
}

impl Client {
    pub fn start() -> Self {
        let (status, progress, is_hiding, fault, notice, epoch) = Default::default();
        let client =
            Self { state: StoredValue::new_local(State::default()), status, progress, is_hiding, fault, notice, epoch };
        client.connect();
        client
    }

    fn with<T>(self, act: impl FnOnce(&mut State) -> T) -> T {
        act(&mut self.state.write_value())
    }

    fn next_serial(self) -> u32 {
        self.with(|state| {
            state.serial += 1;
            state.serial
        })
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
        let (id, (sender, answer)) = (self.next_serial(), oneshot::channel());
        if self.with(|state| state.link.is_some() && state.asked.insert(id, sender).is_none()) {
            self.post(&ToWorker::Ask(id, Box::new(request)), &[]);
        }
        answer.await.unwrap_or_else(|_| Err("The reader stopped before it could answer.".into()))
    }

    pub fn tell(self, text: impl Into<String>) {
        let text = Some(text.into());
        self.notice.set(text.clone());
        spawn_local(async move {
            browser::sleep(NOTICE_MILLIS).await;
            self.notice.maybe_update(|shown| *shown == text && shown.take().is_some());
        });
    }

    /// Runs something that the user asked for, and says how it went.
    pub fn attempt(self, action: impl Future<Output = Result<&'static str, String>> + 'static) {
        spawn_local(async move {
            match action.await {
                Ok("") => {}
                Ok(done) => self.tell(done),
                Err(why) => self.tell(why),
            }
        });
    }

    pub fn copy(self, text: String) {
        self.attempt(async move { browser::copy(&text).await.map(|()| "Copied.") });
    }

    /// Each file comes with the name to show for it.
    pub fn open(self, files: Vec<(File, String)>) {
        let numbered: Vec<_> =
            files.into_iter().map(|(file, name)| (self.next_serial(), Held { file, name, refusal: None })).collect();
        if !numbered.is_empty() {
            self.with(|state| {
                state.files.extend(numbered.iter().cloned());
                state.restarts = 0;
            });
            // New files are a reason to try a dead worker again.
            if self.with(|state| state.link.is_none()) {
                self.fault.set(None);
                self.reload();
            } else {
                self.send(numbered);
            }
        }
    }

    fn send(self, files: Vec<(u32, Held)>) {
        let (cancels, generation) = self.begin_change(files.len());
        spawn_local(async move {
            let mut rested = js_sys::Date::now();
            for batch in files.chunks(BATCH) {
                if js_sys::Date::now() - rested > 10.0 {
                    browser::sleep(0).await;
                    rested = js_sys::Date::now();
                }
                if self.with(|state| state.generation != generation) {
                    return;
                }
                let cancelled = self.with(|state| state.cancels != cancels).then(|| CANCELLED.to_owned());
                let about = batch
                    .iter()
                    .map(|(number, held)| (*number, held.name.clone(), held.refusal.clone().or(cancelled.clone())));
                self.post(
                    &ToWorker::Open(about.collect()),
                    &batch.iter().map(|(_, held)| held.file.clone()).collect::<Vec<_>>(),
                );
            }
            self.post(&ToWorker::Commit, &[]);
        });
    }

    fn begin_change(self, files: usize) -> (u32, u32) {
        self.progress.update(|share| *share = share.or(Some(0.0)));
        self.with(|state| {
            state.unsettled += 1;
            state.sent.1 += files as f64;
            (state.cancels, state.generation)
        })
    }

    pub fn cancel(self) {
        self.with(|state| state.cancels += 1);
        self.post(&ToWorker::Cancel, &[]);
    }

    /// One file, or all.
    pub fn remove(self, number: Option<u32>) {
        self.with(|state| state.files.retain(|held, _| number.is_some_and(|number| number != *held)));
        if self.with(|state| state.link.is_some()) {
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

    async fn refresh(self) {
        if let Ok(status) = self.ask(StatusQuery).await {
            self.status.set(status);
            self.epoch.update(|epoch| *epoch += 1);
        }
    }

    fn receive(self, message: FromWorker) {
        match message {
            FromWorker::Ready => _ = self.with(|state| state.link.as_mut().map(Link::flush)),
            FromWorker::Answer(id, answer) => {
                _ = self.with(|state| state.asked.remove(&id)).map(|sender| sender.send(answer))
            }
            FromWorker::Reading(number) => self.with(|state| state.reading = Some(number)),
            FromWorker::Progress(done) => self
                .progress
                .set(Some(self.with(|State { sent: (before, all), .. }| (done - *before) / (*all - *before).max(1.0)))),
            FromWorker::Committed => spawn_local(self.settled()),
        }
    }

    async fn settled(self) {
        self.with(|state| (state.unsettled, state.reading) = (state.unsettled.saturating_sub(1), None));
        self.refresh().await;
        // The load is over only when the view that it opens has all its answers.
        loop {
            browser::sleep(0).await;
            match self.with(|state| (state.unsettled, state.asked.len())) {
                (0, 0) => break,
                (0, _) => {}
                _ => return,
            }
        }
        self.with(|state| state.sent.0 = state.sent.1);
        self.progress.set(None);
    }

    /// The worker has panicked, run out of memory or failed to start.
    fn recover(self) {
        let (has_started, is_blamed, restarts) = self.with(|state| {
            let has_started = state.link.take().is_some_and(|link| link.is_ready());
            let blamed = state
                .reading
                .take()
                .and_then(|number| state.files.get_mut(&number))
                .filter(|held| held.refusal.is_none());
            let is_blamed = blamed.map(|held| held.refusal = Some(STOPPED_THE_READER.into())).is_some();
            state.asked.clear();
            (state.unsettled, state.sent) = Default::default();
            state.generation += 1;
            state.restarts += u32::from(!is_blamed);
            (has_started, is_blamed, state.restarts)
        });
        self.fault.set(match (has_started, restarts > MAX_RESTARTS) {
            (false, false) => None,
            (false, true) => Some("The part of Jobscope that reads files could not be loaded. Check the connection, and reload the page.".into()),
            (true, true) => Some("The reader keeps stopping, most likely for want of memory. Reload the page, and open fewer files.".into()),
            (true, false) if is_blamed => Some("The reader stopped and was started again. Everything has been loaded again but the file that it was reading.".into()),
            (true, false) => Some("The reader stopped and was started again. Your files have been loaded again.".into()),
        });
        if restarts <= MAX_RESTARTS {
            self.reload();
        } else {
            self.progress.set(None);
            self.status.set(Status::default());
        }
    }

    fn reload(self) {
        self.connect();
        // Before any file, so that no answer can go out unmasked.
        self.post(
            &ToWorker::Ask(
                0,
                Box::new(HideQuery { is_on: self.is_hiding.get_untracked(), filter: String::new() }.into()),
            ),
            &[],
        );
        self.send(self.with(|state| state.files.clone().into_iter().collect()));
    }
}
