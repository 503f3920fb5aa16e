//! The query behind the Related jobs tab.

use super::State;
use super::job::find;
use super::protocol::{Answer, Query, requests};
use crate::view::pipeline::{self, PipelineView};
use serde::{Deserialize, Serialize};

requests!(Pipeline: PipelineQuery);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PipelineQuery {
    pub job: String,
    /// Of the time axis, in pixels.
    pub width: u32,
    /// The keys of the rows whose tasks are listed.
    pub unfolded: Vec<String>,
}

impl Query for PipelineQuery {
    type Reply = PipelineView;

    fn answer(self, state: &mut State) -> Answer<PipelineView> {
        let job = find(&state.store, &self.job)?;
        Ok(pipeline::describe(&state.store, job, state.redactor(), self.width, &self.unfolded))
    }
}
