//! Takes an opened file, or each member of an archive, into the session or into an excerpt.

use super::Session;
use super::files::Reread;
use crate::read::excerpt::Excerpt;
use crate::read::log::LogLine;
use crate::read::problem::Stop;
use crate::read::unpack::Receiver;
use crate::store::loading::{Loading, passed_limit};

/// `pause` lets other work in between chunks, and says whether the load has been cancelled.
pub struct Intake<'a, P> {
    session: &'a Session,
    file: u32,
    name: &'a str,
    lookahead: usize,
    members: u32,
    loading: Option<Loading>,
    pause: P,
    /// Why it asked to stop.
    stop: Option<Stop>,
}

impl<'a, P> Intake<'a, P> {
    pub fn new(session: &'a Session, file: u32, name: &'a str, lookahead: usize, pause: P) -> Self {
        Self { session, file, name, lookahead, members: 0, loading: None, pause, stop: None }
    }
}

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

    fn finish(&mut self, fault: Option<Stop>) {
        if let Some(loading) = self.loading.take() {
            loading.finish(self.stop.take().or(fault), &mut self.session.state.borrow_mut().store);
        }
    }

    async fn should_stop(&mut self) -> bool {
        self.stop = if (self.pause)().await {
            Some(Stop::Cancelled)
        } else {
            passed_limit(&self.session.state.borrow().store, self.loading.as_ref())
        };
        self.stop.is_some()
    }
}

/// Picks the wanted lines of the wanted member out of a file that is read again.
pub struct Rereading<P> {
    /// Members still to pass before the wanted one.
    to_skip: u32,
    excerpt: Option<Excerpt>,
    lines: Option<Vec<LogLine>>,
    pause: P,
}

const CHANGED: &str =
    "The file has changed or gone since it was opened, so its text can't be shown. What was loaded from it is kept.";

impl<P> Rereading<P> {
    pub fn new(wanted: Reread, pause: P) -> Self {
        Self { to_skip: wanted.member, excerpt: Some(Excerpt::new(wanted.lines)), lines: None, pause }
    }

    pub fn finish(self) -> Result<Vec<LogLine>, String> {
        self.lines.ok_or(CHANGED.into())
    }
}

impl<P: AsyncFnMut()> Receiver for Rereading<P> {
    fn begin(&mut self, _: &str) {}

    fn feed(&mut self, bytes: &[u8]) {
        if self.to_skip == 0
            && let Some(excerpt) = &mut self.excerpt
        {
            excerpt.feed(bytes);
        }
    }

    fn finish(&mut self, fault: Option<Stop>) {
        if self.to_skip > 0 {
            self.to_skip -= 1;
        } else if let Some(excerpt) = self.excerpt.take() {
            self.lines = Some(excerpt.finish()).filter(|lines| fault.is_none() || !lines.is_empty());
        }
    }

    async fn should_stop(&mut self) -> bool {
        (self.pause)().await;
        self.excerpt.as_ref().is_none_or(Excerpt::is_done)
    }
}
