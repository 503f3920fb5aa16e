//! The terms of `--dependency`.
