//! The line that explains a failure.
