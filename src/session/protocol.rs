//! What the page can ask. A query is a struct with a typed reply, defined and listed beside the code that answers it.

use super::State;
use super::{documents, export, files, hiding, job, list, log, nodes, pipeline, usage};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A reply, or a sentence on why there is none.
pub type Answer<T> = Result<T, String>;

pub trait Query: Into<Request> {
    type Reply: Serialize + DeserializeOwned;

    /// Called by `Session::ask`.
    fn answer(self, state: &mut State) -> Answer<Self::Reply>;
}

/// Any query, on its way from the page to the worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Files(files::Requests),
    Documents(documents::Requests),
    Hiding(hiding::Requests),
    Job(job::Requests),
    List(list::Requests),
    Log(log::Requests),
    Nodes(nodes::Requests),
    Pipeline(pipeline::Requests),
    Usage(usage::Requests),
    Export(export::Requests),
}

impl Request {
    pub(super) fn answer(self, state: &mut State) -> Answer<Vec<u8>> {
        match self {
            Self::Files(request) => request.answer(state),
            Self::Documents(request) => request.answer(state),
            Self::Hiding(request) => request.answer(state),
            Self::Job(request) => request.answer(state),
            Self::List(request) => request.answer(state),
            Self::Log(request) => request.answer(state),
            Self::Nodes(request) => request.answer(state),
            Self::Pipeline(request) => request.answer(state),
            Self::Usage(request) => request.answer(state),
            Self::Export(request) => request.answer(state),
        }
    }
}

/// A reply, for the way back to the page.
pub fn encode(reply: &impl Serialize) -> Answer<Vec<u8>> {
    postcard::to_vec(reply).map_err(|error| error.to_string())
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Answer<T> {
    postcard::from_bytes(bytes).map_err(|error| error.to_string())
}

/// Lists a module's queries, under its variant of `Request`.
macro_rules! requests {
    ($area:ident: $($query:ident),*) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[allow(clippy::enum_variant_names, reason = "each variant is named after its query")]
        pub enum Requests { $($query($query)),* }

        impl Requests {
            pub(super) fn answer(self, state: &mut State) -> Answer<Vec<u8>> {
                match self { $(Self::$query(query) => super::protocol::encode(&query.answer(state)?)),* }
            }
        }

        $(impl From<$query> for super::Request {
            fn from(query: $query) -> Self { Self::$area(Requests::$query(query)) }
        })*
    };
}
pub(super) use requests;
