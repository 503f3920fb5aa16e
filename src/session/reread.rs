//! Feeds a loaded file's lines to a query, which stops the reading once it has its answer. A small file's text is
//! kept. A large file is read again, from the nearest checkpoint if it is plain text and otherwise from its start.

use super::protocol::{Answer, encode};
use super::{Request, Session, State, files, log};
use crate::privacy::Redactor;
use crate::read::excerpt::{Checkpoint, Excerpt, FileLine, TakeLines};
use crate::read::problem::Stop;
use crate::read::unpack::Receiver;
use crate::store::record::SourceId;
use crate::store::source::Source;
use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Checkpoints are at least this far apart, so a gigabyte has at most 2,000.
const CHECKPOINT_BYTES: u64 = 512 << 10;
/// Enough for a job's `.out` and `.err`, and a file in the source dialog.
const REMEMBERED_FILES: usize = 4;
const CHANGED: &str =
    "The file has changed or gone since it was opened, so its text can't be shown. What was loaded from it is kept.";

/// The opened files, by their numbers.
pub trait Files {
    fn is_packed(&self, file: u32) -> impl Future<Output = bool>;
    /// `offset` is 0 for a packed file. A file that is gone gives the receiver nothing, or a fault.
    fn read(&self, file: u32, offset: u64, receiver: &mut impl Receiver) -> impl Future<Output = ()>;
    /// Lets other work in between chunks.
    fn pause(&self) -> impl Future<Output = ()> {
        async {}
    }
}

/// A query that is answered from the lines of one file.
pub(super) trait LineQuery {
    type Reply;

    fn source(&self) -> SourceId;
    async fn read(self, file: &FileReader<'_, impl Files>) -> Answer<Self::Reply>;
}

impl Session {
    /// As `answer`, but it can also show the files whose text was too long to keep.
    pub async fn answer_from_files(&self, request: Request, files: &impl Files) -> Answer<Vec<u8>> {
        let state = StateRef::Shared(&self.state);
        match request {
            Request::Files(files::Requests::SourceQuery(query)) => encode(&run(query, state, files).await?),
            Request::Log(log::Requests::WindowQuery(query)) => encode(&run(query, state, files).await?),
            Request::Log(log::Requests::FindQuery(query)) => encode(&run(query, state, files).await?),
            _ => self.answer(request),
        }
    }
}

/// Answers from text that was kept, for which there is nothing to wait.
pub(super) fn answer_from_kept_text<Q: LineQuery>(query: Q, state: &State) -> Answer<Q::Reply> {
    let answer = std::pin::pin!(run(query, StateRef::Held(state), &NoFiles));
    match answer.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(answer) => answer,
        Poll::Pending => Err(CHANGED.into()),
    }
}

struct NoFiles;

impl Files for NoFiles {
    async fn is_packed(&self, _: u32) -> bool {
        false
    }

    async fn read(&self, _: u32, _: u64, _: &mut impl Receiver) {}
}

async fn run<Q: LineQuery>(query: Q, state: StateRef<'_>, files: &impl Files) -> Answer<Q::Reply> {
    let id = query.source();
    let memory = state.with(|state| state.recent_files.recall(id));
    query.read(&FileReader { id, state, files, memory }).await
}

/// Other work goes on while a file is read, so the state is borrowed only for a moment at a time.
#[derive(Clone, Copy)]
enum StateRef<'a> {
    Held(&'a State),
    Shared(&'a RefCell<State>),
}

impl StateRef<'_> {
    fn with<T>(self, read: impl FnOnce(&State) -> T) -> T {
        match self {
            Self::Held(state) => read(state),
            Self::Shared(state) => read(&state.borrow()),
        }
    }
}

/// What earlier readings of a file have found. It is as written, so it holds whether or not identities are hidden.
pub(super) struct FileMemory {
    id: SourceId,
    checkpoints: RefCell<Vec<Checkpoint>>,
    pub log: log::LogMemory,
}

/// The most recent last.
#[derive(Default)]
pub(super) struct RecentFiles(RefCell<Vec<Rc<FileMemory>>>);

impl RecentFiles {
    fn recall(&self, id: SourceId) -> Rc<FileMemory> {
        let mut recent = self.0.borrow_mut();
        let memory = match recent.iter().position(|memory| memory.id == id) {
            Some(index) => recent.remove(index),
            None => Rc::new(FileMemory { id, checkpoints: RefCell::default(), log: log::LogMemory::default() }),
        };
        if recent.len() == REMEMBERED_FILES {
            recent.remove(0);
        }
        recent.push(memory.clone());
        memory
    }
}

impl FileMemory {
    /// A checkpoint from which the next wanted line comes sooner than by reading on.
    fn shortcut(&self, excerpt: &Excerpt) -> Option<Checkpoint> {
        let (checkpoints, line) = (self.checkpoints.borrow(), excerpt.next_wanted()?);
        let before = &checkpoints[..checkpoints.partition_point(|checkpoint| checkpoint.line <= line)];
        before.last().copied().filter(|checkpoint| checkpoint.offset > excerpt.offset())
    }

    fn note(&self, checkpoint: Checkpoint) {
        let mut checkpoints = self.checkpoints.borrow_mut();
        if checkpoint.offset >= checkpoints.last().unwrap_or(&Checkpoint::START).offset + CHECKPOINT_BYTES {
            checkpoints.push(checkpoint);
        }
    }
}

pub(super) struct FileReader<'a, F> {
    id: SourceId,
    state: StateRef<'a>,
    files: &'a F,
    pub memory: Rc<FileMemory>,
}

impl<F: Files> FileReader<'_, F> {
    pub fn with_source<T>(&self, read: impl FnOnce(&Source) -> T) -> Answer<T> {
        self.state.with(|state| state.store.source(self.id).map(read)).ok_or("That file is no longer loaded.".into())
    }

    pub fn with_redactor<T>(&self, show: impl FnOnce(Redactor) -> T) -> T {
        self.state.with(|state| show(state.redactor()))
    }

    /// Whether a line can be reached without reading all that comes before it.
    pub fn has_checkpoints(&self) -> bool {
        !self.memory.checkpoints.borrow().is_empty()
    }

    /// `wanted` must be in order.
    pub async fn lines(&self, wanted: &[Range<u32>]) -> Answer<Vec<FileLine<'static>>> {
        let mut lines = Vec::new();
        let mut keep = |batch: &[FileLine]| {
            lines.extend(batch.iter().map(FileLine::to_owned));
            ControlFlow::Continue(())
        };
        self.scan(wanted, &mut keep).await?;
        Ok(lines)
    }

    /// Gives `take` the wanted lines, which must be in order, until it has had enough.
    pub async fn scan(&self, wanted: &[Range<u32>], take: TakeLines<'_>) -> Answer<()> {
        let loaded_bytes = self.with_source(|source| source.bytes)?;
        if loaded_bytes == 0 {
            return Ok(());
        }
        if let Some(text) = self.with_source(|source| source.text.clone())? {
            Excerpt::new(wanted).read_text(&text, take);
            return Ok(());
        }
        let mut rereading = Rereading {
            files: self.files,
            to_skip: self.id.member,
            loaded_bytes,
            is_packed: self.files.is_packed(self.id.file).await,
            memory: &self.memory,
            excerpt: Excerpt::new(wanted),
            take,
        };
        while rereading.excerpt.next_wanted().is_some() {
            if let Some(checkpoint) = self.memory.shortcut(&rereading.excerpt) {
                rereading.excerpt.skip_to(checkpoint);
            }
            self.files.read(self.id.file, rereading.excerpt.offset(), &mut rereading).await;
            if !rereading.should_stop().await {
                return Err(CHANGED.into());
            }
        }
        Ok(())
    }
}

/// Passes the wanted member of a file to an excerpt.
struct Rereading<'a, F> {
    files: &'a F,
    /// Members still to pass before the wanted one.
    to_skip: u32,
    /// How much of it was loaded. A cut-off archive ends in a fault there every time.
    loaded_bytes: u64,
    is_packed: bool,
    memory: &'a FileMemory,
    excerpt: Excerpt,
    take: TakeLines<'a>,
}

impl<F: Files> Receiver for Rereading<'_, F> {
    fn begin(&mut self, _: &str) {}

    fn feed(&mut self, bytes: &[u8]) {
        if self.to_skip > 0 || self.excerpt.next_wanted().is_none() {
            return;
        }
        if let Some(checkpoint) = self.excerpt.feed(bytes, self.take).filter(|_| !self.is_packed) {
            self.memory.note(checkpoint);
        }
    }

    fn finish(&mut self, fault: Option<Stop>) {
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return;
        }
        let is_skipping = self.memory.shortcut(&self.excerpt).is_some();
        let is_at_end = fault.is_none() || self.excerpt.offset() >= self.loaded_bytes;
        if is_at_end && !is_skipping {
            self.excerpt.finish(self.take);
        }
    }

    async fn should_stop(&mut self) -> bool {
        self.files.pause().await;
        self.excerpt.next_wanted().is_none() || self.memory.shortcut(&self.excerpt).is_some()
    }
}
