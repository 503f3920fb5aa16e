//! Which jobs depend on which.
