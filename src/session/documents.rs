//! The query for what was loaded that belongs to no job.

use super::State;
use super::protocol::{Answer, Query, requests};
use crate::view::documents::Documents;
use serde::{Deserialize, Serialize};

requests!(Documents: DocumentsQuery);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DocumentsQuery;

impl Query for DocumentsQuery {
    type Reply = Documents;

    fn answer(self, state: &mut State) -> Answer<Documents> {
        Ok(Documents::new(&state.store, state.redactor()))
    }
}
