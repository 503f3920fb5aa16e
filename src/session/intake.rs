//! Takes an opened file, or each member of an archive, into the session or into an excerpt.

use super::Session;
use super::files::Reread;
use crate::read::excerpt::Excerpt;
use crate::read::log::LogLine;
use crate::read::unpack::Receiver;
use crate::store::source::Loading;

/// Files and members of archives together.
const MAX_FILES: usize = 250_000;

/// `pause` lets other work in between chunks, and says whether the load has been cancelled.
pub struct Intake<'a, P> {
    session: &'a Session,
    file: u32,
    name: &'a str,
    lookahead: usize,
    members: u32,
    loading: Option<Loading>,
    pause: P,
}

impl<'a, P> Intake<'a, P> {
    pub fn new(session: &'a Session, file: u32, name: &'a str, lookahead: usize, pause: P) -> Self {
        Self { session, file, name, lookahead, members: 0, loading: None, pause }
    }
}

pub const CANCELLED: &str = "Loading was cancelled.";

impl<P: AsyncFnMut() -> bool> Receiver for Intake<'_, P> {
    fn begin(&mut self, name: &str) {
        self.loading = Some(Loading::new(self.file, self.members, self.name, name, self.lookahead));
        self.members += 1;
    }

    fn feed(&mut self, bytes: &[u8]) {
        if let Some(loading) = &mut self.loading {
            loading.feed(bytes, &mut self.session.state.borrow_mut().store);
        }
    }

    fn end(&mut self, fault: Option<String>) {
        if let Some(loading) = self.loading.take() {
            loading.finish(fault, &mut self.session.state.borrow_mut().store);
        }
    }

    async fn pause(&mut self) -> Option<String> {
        if (self.pause)().await {
            return Some(CANCELLED.into());
        }
        let store = &self.session.state.borrow().store;
        let too_many =
            (store.sources.len() >= MAX_FILES).then(|| "Reading stopped at the limit of 250,000 files.".into());
        too_many.or_else(|| self.loading.as_ref()?.over_limit(store))
    }
}

/// Picks the wanted lines of the wanted member out of a file that is read again.
pub struct Rereading<P> {
    /// Members still to pass before the wanted one.
    to_skip: u32,
    excerpt: Option<Excerpt>,
    result: Result<Vec<LogLine>, String>,
    pause: P,
}

const CHANGED: &str =
    "The file has changed or gone since it was opened, so its text can't be shown. What was loaded from it is kept.";

impl<P> Rereading<P> {
    pub fn new(wanted: Reread, pause: P) -> Self {
        Self { to_skip: wanted.member, excerpt: Some(Excerpt::new(wanted.lines)), result: Err(CHANGED.into()), pause }
    }

    pub fn finish(self) -> Result<Vec<LogLine>, String> {
        self.result
    }
}

impl<P: AsyncFnMut()> Receiver for Rereading<P> {
    fn begin(&mut self, _: &str) {}

    fn feed(&mut self, bytes: &[u8]) {
        if let Some(excerpt) = self.excerpt.as_mut().filter(|_| self.to_skip == 0) {
            excerpt.feed(bytes);
        }
    }

    fn end(&mut self, fault: Option<String>) {
        if let Some(left) = self.to_skip.checked_sub(1) {
            self.to_skip = left;
        } else if let Some(lines) =
            self.excerpt.take().map(Excerpt::finish).filter(|lines| fault.is_none() || !lines.is_empty())
        {
            self.result = Ok(lines);
        }
    }

    async fn pause(&mut self) -> Option<String> {
        (self.pause)().await;
        self.excerpt.as_ref().is_none_or(Excerpt::is_done).then(String::new)
    }
}
