//! Takes an opened file, or each member of an archive, into the session.

use super::Session;
use crate::read::problem::Stop;
use crate::read::unpack::Receiver;
use crate::store::loading::{Loading, passed_limit};
use crate::store::record::SourceId;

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
        let (id, store) =
            (SourceId { file: self.file, member: self.members }, &mut self.session.state.borrow_mut().store);
        self.loading = Some(Loading::begin(id, self.name, name, self.lookahead, store));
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
