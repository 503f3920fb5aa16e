//! Whether identities are hidden, and the stand-ins for them.

use super::State;
use super::protocol::{Answer, Query, requests};
use crate::privacy::{Learner, Masker, Redactor};
use crate::store::Store;
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub(super) struct Hiding {
    learner: Learner,
    /// While identities are hidden.
    masker: Option<Masker>,
    filter: Option<HiddenFilter>,
}

/// The filter as hiding left it, and as it was before.
struct HiddenFilter {
    hidden: String,
    before: String,
}

impl Hiding {
    pub fn redactor<'a>(&'a self, store: &'a Store) -> Redactor<'a> {
        Redactor::new(store.pool(), self.masker.as_ref())
    }

    /// A masker for all that is loaded now.
    pub fn new_masker(&mut self, store: &Store) -> Masker {
        self.learner.masker(store)
    }

    /// A masker for a reply to the owner of job number `job`. It hides other people, and keeps the owner's login,
    /// name and paths. While identities are hidden, it hides the owner too.
    pub fn masker_sparing(&mut self, store: &Store, job: usize) -> Masker {
        if self.masker.is_some() { self.new_masker(store) } else { self.learner.masker_sparing(store, job) }
    }

    /// Takes in the identities of new files.
    pub fn refresh(&mut self, store: &Store) {
        self.learner.note_removals(store);
        // The old masker goes first, or the directory that it shares would have to be copied.
        if self.masker.take().is_some() {
            self.masker = Some(self.new_masker(store));
        }
    }
}

requests!(Hiding: HideQuery);

/// Turns hiding on or off. The reply is `filter` as it must read from now on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HideQuery {
    pub is_on: bool,
    pub filter: String,
}

impl Query for HideQuery {
    type Reply = String;

    fn answer(self, state: &mut State) -> Answer<String> {
        state.forget_views();
        let hiding = &mut state.hiding;
        if self.is_on {
            hiding.masker = Some(hiding.new_masker(&state.store));
            let hidden = hiding.redactor(&state.store).filter(&self.filter);
            hiding.filter = Some(HiddenFilter { hidden: hidden.clone(), before: self.filter });
            return Ok(hidden);
        }
        hiding.masker = None;
        Ok(match hiding.filter.take() {
            Some(filter) if filter.hidden == self.filter => filter.before,
            _ => hiding.learner.reveal(&self.filter),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::Session;

    #[test]
    fn a_reply_keeps_its_owner_and_names_no_one_else_unless_all_are_hidden() {
        let table = "JobID|User|UID|Account|State|WorkDir\n\
                     1|tquill|2001|physics|FAILED|/scratch/p77grant/run\n\
                     2|mbrandt|2002|physics|FAILED|/home/mbrandt\n";
        let session = Session::new(|_| 0);
        pollster::block_on(session.add_file(0, "sacct.txt", table.as_bytes()));
        session.commit();
        let reply = |text: &str| {
            let state = &mut *session.state.borrow_mut();
            let masker = state.hiding.masker_sparing(&state.store, 0);
            Redactor::new(state.store.pool(), Some(&masker)).show(&text.into())
        };
        let own = "tquill -A physics /scratch/p77grant/run /work/geo5/tquill/x CANCELLED by 2001";
        assert_eq!(reply(own), own);
        assert_eq!(
            reply("mbrandt /home/mbrandt/x /home/stranger/x CANCELLED by 2002"),
            "user2 /home/user2/x /home/hidden/x CANCELLED by uid2"
        );
        session.ask(HideQuery { is_on: true, filter: String::new() }).unwrap();
        assert_eq!(reply("/home/tquill"), "/home/user1");
    }
}
