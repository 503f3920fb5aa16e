//! Exit codes: `status:signal`.

use super::split_number;
use super::time::parse_clock;
use serde::{Deserialize, Serialize};

/// Slurm's own markers, which stand where a signal would.
pub const OUT_OF_MEMORY_MARKER: u8 = 125;
pub const OUTPUT_FILE_MARKER: u8 = 53;
/// A shell reports a child that a signal ended as this plus the signal's number.
pub const SHELL_SIGNAL_BASE: u8 = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Exit {
    pub status: u8,
    pub signal: u8,
}

impl Exit {
    /// A spreadsheet takes `1:0` for a time and saves `01:00:00` or `1:00:00 AM`, which are read too.
    pub fn parse(text: &str) -> Option<Self> {
        let (status, signal) = if text.ends_with('M') {
            let minutes = parse_clock(text)? as u32 / 60;
            (minutes / 60, minutes % 60)
        } else {
            let (status, rest) = split_number(text)?;
            let (signal, "" | ":00") = split_number(rest.strip_prefix(':')?)? else { return None };
            (status, signal)
        };
        // As a time, 0:125 is two hours and five minutes. Slurm never sets both numbers.
        if status == 2 && signal == 5 {
            return Some(Self { status: 0, signal: OUT_OF_MEMORY_MARKER });
        }
        Some(Self { status: status.try_into().ok()?, signal: signal.try_into().ok()? })
    }

    /// From the status that `wait` returns, which older JSON gives.
    pub fn from_wait_status(raw: u64) -> Self {
        match (raw & 0x7f) as u8 {
            0 => Self { status: (raw >> 8) as u8, signal: 0 },
            signal => Self { status: 0, signal },
        }
    }

    pub fn is_zero(self) -> bool {
        self == Self::default()
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.status, self.signal)
    }
}
