//! The errors in a program's output.
