//! A job among those that it depends on, and those that depend on it.
