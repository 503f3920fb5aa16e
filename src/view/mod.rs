//! Facts in, words and charts out. All wording is here.

#![deny(clippy::disallowed_methods)]

pub mod advice;
pub mod cause;
pub mod compare;
pub mod documents;
pub mod draw;
pub mod fields;
pub mod figures;
pub mod findings;
pub mod format;
pub mod job;
pub mod list;
pub mod log;
pub mod nodes;
pub mod outcome;
pub mod overview;
pub mod pipeline;
pub mod problem;
pub mod script;
pub mod timeline;
pub mod tone;
pub mod usage;
pub mod verdict;
pub mod words;
pub mod workflow;
