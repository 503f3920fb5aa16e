//! What to ask for next time.
