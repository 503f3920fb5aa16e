//! The built site in a real browser. `scripts/test` builds it and runs these.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

#[path = "../common/driver.rs"]
mod driver;
#[allow(dead_code, reason = "the native tests use the rest")]
#[path = "../common/invent.rs"]
mod invent;
#[path = "../common/site.rs"]
mod site;

mod page;

mod access;
mod exports;
mod faults;
mod job;
mod list;
mod log;
mod opening;
mod privacy;
mod tabs;
