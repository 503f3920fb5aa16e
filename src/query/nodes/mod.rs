//! Who ran where and when, and which nodes are bad.
