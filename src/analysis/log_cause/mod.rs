//! Picks the line of a job's logs that explains how it ended.
