//! The marks that workflow tools leave on their jobs.
