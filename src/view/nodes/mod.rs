//! The Nodes tab.
