//! Pure functions of jobs. Each returns a small, finished view that the page has only to draw.

pub mod advice;
pub mod case;
pub mod compare;
pub mod draw;
pub mod fields;
pub mod figures;
pub mod findings;
pub mod many;
pub mod outcome;
pub mod overview;
pub mod reasons;
pub mod steps;
pub mod thresholds;
pub mod timeline;
pub mod verdict;
pub mod words;
