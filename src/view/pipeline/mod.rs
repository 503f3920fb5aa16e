//! The Related jobs tab.
