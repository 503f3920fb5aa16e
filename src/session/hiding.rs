//! Whether identities are hidden, and the stand-ins for them.

use super::State;
use super::protocol::{Answer, Query, requests};
use crate::privacy::{Directory, Masker, Redactor};
use crate::store::Store;
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub(super) struct Hiding {
    directory: Directory,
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
        self.directory.learn(store);
        self.directory.masker()
    }

    /// Takes in the identities of new files.
    pub fn refresh(&mut self, store: &Store) {
        if self.masker.is_some() {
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
            let hidden = hiding.redactor(&state.store).show(&self.filter.as_str().into());
            hiding.filter = Some(HiddenFilter { hidden: hidden.clone(), before: self.filter });
            return Ok(hidden);
        }
        hiding.masker = None;
        Ok(match hiding.filter.take() {
            Some(filter) if filter.hidden == self.filter => filter.before,
            _ => hiding.directory.revealed(&self.filter),
        })
    }
}
