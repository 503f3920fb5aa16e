//! Batch scripts and sbatch's command line, read as sbatch reads them.

pub mod arguments;
mod extent;
pub mod options;
pub mod refusal;
pub mod request;
pub mod script;
pub mod shell;
mod submit_line;
pub mod values;
pub mod words;

pub use extent::{is_batch_script, script_length, starts_script};
pub use refusal::Refusal;
pub use request::Request;
pub use script::Script;
pub use submit_line::SubmitLine;
