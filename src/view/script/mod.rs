//! A batch script and its faults, in words.
