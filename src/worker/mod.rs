//! The shell around the session: it reads `File`s and passes messages.

mod file;
mod pause;
mod rehearsal;
mod reread;

use crate::read::LOOKAHEAD;
use crate::read::problem::Stop;
use crate::read::unpack::Receiver;
use crate::session::Session;
use crate::session::intake::Intake;
use crate::session::messages::{FileToOpen, FromWorker, Refusal, ToWorker};
use file::Opened;
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use js_sys::{Array, Uint8Array};
use pause::{Interval, Pause};
use reread::OpenedFiles;
use rustc_hash::FxHashMap as HashMap;
use std::cell::{Cell, RefCell};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DedicatedWorkerGlobalScope, File, MessageEvent};

/// Small files are read this many at a time, which is three times as fast as one by one.
const READ_AHEAD: usize = 32;
/// A load that is over sooner than this shows nothing until its end.
const PROGRESS_MILLIS: f64 = 80.0;
/// Later in a file, showing a part would hold up the whole by more than it is worth.
const LAST_SHARE_SHOWN_EARLY: f64 = 0.2;

/// What must happen in order, since each changes the store.
enum Task<F> {
    Load {
        number: u32,
        name: String,
        file: Result<F, Refusal>,
    },
    Commit {
        replaced: Vec<u32>,
    },
    Remove(Option<u32>),
    /// Everything that was queued before a cancel has been passed over.
    Resume,
}

struct Worker {
    session: Session,
    files: RefCell<HashMap<u32, File>>,
    has_had_files: Cell<bool>,
    is_receiving_files: Cell<bool>,
    cancels: Cell<u32>,
    progress: Interval,
    tasks: UnboundedSender<Task<File>>,
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(message: &FromWorker) {
    let bytes = postcard::to_vec(message).unwrap_throw();
    scope().post_message(&Uint8Array::from(&bytes[..])).unwrap_throw();
}

fn browser_zone(epoch: i64) -> i64 {
    (js_sys::Date::new(&(epoch as f64 * 1000.0).into()).get_timezone_offset() * -60.0) as i64
}

/// The allocator grows memory 64 KiB at a time, and each step is slow. A large block, freed at once, is one step.
fn make_room() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
}

pub fn start() {
    console_error_panic_hook::set_once();
    let (tasks, queue) = unbounded();
    let session = Session::new(browser_zone);
    let worker: &'static Worker = Box::leak(Box::new(Worker {
        session,
        files: RefCell::default(),
        has_had_files: Cell::new(false),
        is_receiving_files: Cell::new(false),
        cancels: Cell::new(0),
        progress: Interval::new(PROGRESS_MILLIS),
        tasks,
    }));
    let listener =
        Closure::<dyn Fn(MessageEvent)>::new(|event: MessageEvent| worker.receive(event.data().unchecked_into()));
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    spawn_local(worker.work(queue));
    post(&FromWorker::Ready);
    spawn_local(rehearsal::rehearse(|| !worker.has_had_files.get()));
}

impl Worker {
    /// `parts` is the encoded message, and then any files.
    fn receive(&'static self, parts: Array) {
        let queue = |task| _ = self.tasks.unbounded_send(task);
        let Ok(message) = postcard::from_bytes(&Uint8Array::new(&parts.get(0)).to_vec()) else {
            panic!("the page and the worker are from different builds");
        };
        match message {
            ToWorker::Ask(id, request) => spawn_local(async move {
                let answer = self.session.answer_from_files(*request, &OpenedFiles::new(&self.files)).await;
                post(&FromWorker::Answer(id, answer.map(Into::into)));
            }),
            ToWorker::Open(files) => {
                self.has_had_files.set(true);
                if !self.is_receiving_files.replace(true) {
                    self.progress.restart();
                }
                for (FileToOpen { number, name, refusal }, file) in files.into_iter().zip(parts.iter().skip(1)) {
                    queue(Task::Load { number, name, file: refusal.map_or(Ok(file.unchecked_into()), Err) });
                }
            }
            ToWorker::Commit { replaced } => {
                self.is_receiving_files.set(false);
                queue(Task::Commit { replaced });
            }
            ToWorker::Remove(number) => queue(Task::Remove(number)),
            ToWorker::Cancel => {
                self.cancels.update(|cancels| cancels + 1);
                queue(Task::Resume);
            }
        }
    }

    async fn work(&self, queue: UnboundedReceiver<Task<File>>) {
        let opened = queue.map(async |task| match task {
            Task::Load { number, name, file: Ok(file) } if self.cancels.get() == 0 => {
                Task::Load { number, name, file: Ok(Opened::new(file).await) }
            }
            Task::Load { number, name, file } => {
                Task::Load { number, name, file: Err(file.err().unwrap_or(Refusal::Cancelled)) }
            }
            Task::Commit { replaced } => Task::Commit { replaced },
            Task::Remove(number) => Task::Remove(number),
            Task::Resume => Task::Resume,
        });
        let (mut tasks, pause, mut done) = (std::pin::pin!(opened.buffered(READ_AHEAD)), Pause::new(), 0.0);
        while let Some(task) = tasks.next().await {
            match task {
                Task::Load { number, name, file } => {
                    self.load(number, &name, file, &pause, done).await;
                    done += 1.0;
                }
                Task::Resume => self.cancels.update(|cancels| cancels - 1),
                Task::Remove(number) => {
                    self.remove(|file| number.is_none_or(|number| number == file));
                    post(&FromWorker::Committed { replaced: Vec::new() });
                }
                // A load that was cancelled must not cost the older copies.
                Task::Commit { replaced } if replaced.is_empty() || self.cancels.get() > 0 => {
                    self.session.commit();
                    post(&FromWorker::Committed { replaced: Vec::new() });
                }
                Task::Commit { mut replaced } => {
                    replaced.sort_unstable();
                    self.remove(|file| replaced.binary_search(&file).is_ok());
                    post(&FromWorker::Committed { replaced });
                }
            }
        }
    }

    /// Removes files, and commits.
    fn remove(&self, is_removed: impl Fn(u32) -> bool) {
        self.files.borrow_mut().retain(|file, _| !is_removed(*file));
        self.session.remove_files(is_removed);
    }

    /// `done` is how many files have been read before this one.
    async fn load(&self, number: u32, name: &str, file: Result<Opened, Refusal>, pause: &Pause, done: f64) {
        post(&FromWorker::Reading(number));
        let share_read = Cell::new(0.0);
        let between_chunks = async || {
            make_room();
            if self.progress.is_due() {
                post(&FromWorker::Progress(done + share_read.get()));
                if share_read.get() < LAST_SHARE_SHOWN_EARLY && self.session.commit_so_far() {
                    post(&FromWorker::CommittedSoFar);
                }
            }
            pause.now_and_then().await;
            self.cancels.get() > 0
        };
        let mut intake = Intake::new(&self.session, number, name, LOOKAHEAD, between_chunks);
        let fault = match file {
            // The intake knows why it stops.
            Ok(_) if intake.should_stop().await => None,
            Ok(opened) => {
                self.files.borrow_mut().insert(number, opened.file.clone());
                return opened.read(name, &mut intake, &share_read).await;
            }
            Err(Refusal::Cancelled) => Some(Stop::Cancelled),
            Err(Refusal::StoppedTheReader) => {
                Some(Stop::Failed("it stopped the reader, probably for lack of memory".into()))
            }
        };
        intake.begin(name);
        intake.finish(fault);
    }
}
