//! Faults in a batch script.
