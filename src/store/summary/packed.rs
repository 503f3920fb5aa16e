//! Optional numbers that take no more room than the number itself, since a million jobs have twenty each.

use crate::slurm::time::Time;

/// A count, a number of seconds or a time. One that does not fit in 32 bits is unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Small(u32);

impl Small {
    const UNKNOWN: u32 = u32::MAX;

    pub fn new(number: Option<impl TryInto<u32>>) -> Self {
        Self(number.and_then(|number| number.try_into().ok()).unwrap_or(Self::UNKNOWN))
    }

    pub fn from_time(time: Option<Time>) -> Self {
        Self::new(time.map(|time| time.0))
    }

    pub fn get(self) -> Option<i64> {
        if self.0 == Self::UNKNOWN { None } else { Some(self.0.into()) }
    }

    pub fn time(self) -> Option<Time> {
        self.get().map(Time)
    }
}

/// A number of bytes or milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Large(i64);

impl Large {
    const UNKNOWN: i64 = i64::MAX;

    pub fn new(number: Option<impl TryInto<i64>>) -> Self {
        Self(number.and_then(|number| number.try_into().ok()).unwrap_or(Self::UNKNOWN))
    }

    pub fn get(self) -> Option<i64> {
        if self.0 == Self::UNKNOWN { None } else { Some(self.0) }
    }
}

/// Use as a share of what was allocated, where 1 is all of it.
#[derive(Clone, Copy, Debug)]
pub struct Share(f32);

impl Share {
    pub fn new(share: Option<f64>) -> Self {
        Self(share.map_or(f32::NAN, |share| share as f32))
    }

    pub fn get(self) -> Option<f64> {
        if self.0.is_finite() { Some(self.0.into()) } else { None }
    }
}
