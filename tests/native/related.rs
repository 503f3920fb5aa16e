//! Dependencies and workflow tools.
