//! Finds the identities in what was loaded, and replaces them in any text. Hiding changes who, never what.
//!
//! - `identity`, `labels`, `mail`, `writer` and `columns` find names by where they stand, and `paths` guesses at folders.
//! - `learn` runs them over what was loaded, and `directory` gives each name a stand-in for good.
//! - `searcher` finds known names, except where `context` says that a match is something else.
//! - `masker` puts the stand-ins into a text, and `filter` into what was typed in the filter.
//! - `redactor` is what the rest of the program uses.

mod columns;
mod context;
mod directory;
mod filter;
mod identity;
mod labels;
mod learn;
mod mail;
mod masker;
mod paths;
mod redactor;
mod scan;
mod searcher;
mod spelling;
#[cfg(test)]
mod tests;
mod writer;

pub use learn::Learner;
pub use masker::Masker;
pub use redactor::Redactor;
