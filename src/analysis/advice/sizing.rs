//! One amount of time or memory for a set of jobs. One job is a set of one, so both go by the same rules.

use super::thresholds::*;
use super::types::{Measured, Obstacle, RanOut, Why};
use crate::slurm::id::JobId;

/// What one job shows of one resource: seconds, or bytes in the unit of its request.
#[derive(Clone, Copy)]
pub struct Need {
    pub job: JobId,
    pub run_seconds: u64,
    pub cpus: u64,
    /// How many times over the job got `asked`.
    pub units: f64,
    pub asked: u64,
    /// Bounds on what it used. More is worked out from the lower one, and less from the upper.
    pub at_least: u64,
    pub at_most: Option<u64>,
    pub ending: Ending,
    /// Why it may need more than `at_most`.
    pub doubt: Option<Obstacle>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Completed,
    /// It is still running, or ended for a reason that has nothing to do with this resource.
    Unfinished,
    RanOut {
        is_presumed: bool,
    },
    AboveLimit,
    /// It looks short of this resource, but a larger request is not the cure.
    Blocked(Obstacle),
}

pub struct Scale {
    headroom: f64,
    rounding: &'static [Rounding],
    /// Whether coming near the limit is a reason to ask for more. For memory it is not: file cache fills it harmlessly.
    grows_near_limit: bool,
}

pub const TIME: Scale = Scale { headroom: TIME_HEADROOM, rounding: TIME_ROUNDING, grows_near_limit: true };
pub const MEMORY: Scale = Scale { headroom: MEMORY_HEADROOM, rounding: MEMORY_ROUNDING, grows_near_limit: false };

/// The new amount, if there should be one, and the reason.
#[derive(Clone, Copy)]
pub struct Decision {
    pub amount: Option<u64>,
    pub why: Why,
}

impl Decision {
    pub fn change(amount: u64, why: Why) -> Self {
        Self { amount: Some(amount), why }
    }

    pub fn keep(why: Why) -> Self {
        Self { amount: None, why }
    }

    pub fn withhold(job: JobId, obstacle: Obstacle) -> Self {
        Self::keep(Why::Withheld { job, obstacle })
    }
}

impl Need {
    pub fn ran_out(&self) -> bool {
        matches!(self.ending, Ending::RanOut { .. })
    }

    fn used(&self) -> u64 {
        self.at_most.unwrap_or(0)
    }

    fn measured(&self) -> Measured {
        Measured { job: self.job, used: self.used(), asked: self.asked, is_upper_estimate: self.used() > self.at_least }
    }
}

impl Scale {
    pub fn round_up(&self, amount: u64) -> u64 {
        // The upper end keeps a nonsensical figure from overflowing.
        let amount = amount.clamp(1, 1 << 62);
        let rounding = self.rounding.iter().find(|rounding| amount <= rounding.up_to);
        amount.next_multiple_of(rounding.map_or(1, |rounding| rounding.step))
    }

    pub fn with_headroom(&self, amount: u64) -> u64 {
        self.round_up((amount as f64 * self.headroom).ceil() as u64)
    }

    /// `None` if there are no jobs.
    pub fn decide(&self, needs: &[Need]) -> Option<Decision> {
        let asked = needs.iter().map(|need| need.asked).max()?;
        if let Some(more) = self.after_shortage(needs) {
            return Some(more);
        }
        for need in needs {
            if let Ending::Blocked(obstacle) = need.ending {
                return Some(Decision::withhold(need.job, obstacle));
            }
        }
        Some(self.after_completion(needs, asked))
    }

    /// What is enough for one job, when another's shortage sets the request.
    fn enough_for(&self, need: &Need) -> u64 {
        match need.ending {
            Ending::RanOut { .. } | Ending::AboveLimit => self.with_headroom(need.asked.max(need.at_least)),
            Ending::Blocked(_) => need.asked,
            Ending::Completed if need.doubt.is_some() => need.asked.max(self.round_up(need.at_least)),
            Ending::Completed | Ending::Unfinished => {
                self.with_headroom(need.used()).min(need.asked).max(self.round_up(need.at_least))
            }
        }
    }

    fn after_shortage(&self, needs: &[Need]) -> Option<Decision> {
        let short = needs.iter().filter(|need| need.ran_out() || need.ending == Ending::AboveLimit);
        let worst = short.max_by_key(|need| (self.enough_for(need), need.asked))?;
        let largest = needs.iter().max_by_key(|need| self.enough_for(need))?;
        let amount = self.enough_for(largest);
        if !worst.ran_out() {
            let measured = Measured { used: worst.at_least, is_upper_estimate: false, ..worst.measured() };
            return Some(Decision::change(amount, Why::AboveLimit(measured)));
        }
        let ran_out = RanOut {
            limit: worst.asked,
            seen: Some(worst.at_least).filter(|seen| *seen as f64 > worst.asked as f64 * ABOVE_LIMIT_SHARE),
            jobs: needs.iter().filter(|need| need.ran_out()).count(),
            is_presumed: needs.iter().any(|need| need.ending == Ending::RanOut { is_presumed: true }),
            room_for: (amount > self.enough_for(worst)).then_some(largest.job),
        };
        Some(Decision::change(amount, Why::RanOut(ran_out)))
    }

    /// Any job can be a reason not to ask for less, and only a completed one to ask for more.
    fn after_completion(&self, needs: &[Need], asked: u64) -> Decision {
        let completed = || needs.iter().filter(|need| need.ending == Ending::Completed);
        let largest = needs.iter().max_by_key(|need| need.used());
        let Some((largest, largest_completed)) = largest.zip(completed().max_by_key(|need| need.at_least)) else {
            return Decision::keep(Why::NotCompleted);
        };
        if self.grows_near_limit && largest_completed.at_least as f64 * self.headroom > asked as f64 {
            let amount = self.with_headroom(largest_completed.at_least).max(self.round_up(largest.at_least));
            return Decision::change(amount, Why::NearLimit(largest_completed.measured()));
        }
        if largest_completed.at_least as f64 >= asked as f64 * AT_LIMIT_SHARE {
            return Decision::keep(Why::AtLimit { job: largest_completed.job });
        }
        for need in completed() {
            if let Some(doubt) = need.doubt {
                return Decision::withhold(need.job, doubt);
            }
        }
        if largest.used() > largest.asked && largest.used() > largest.at_least {
            return Decision::withhold(largest.job, Obstacle::LooseEstimate);
        }
        let amount = self.with_headroom(largest.used());
        if largest.used() as f64 >= asked as f64 * SHARE_WORTH_CUTTING || amount >= asked {
            return Decision::keep(Why::Fits(largest.measured()));
        }
        if completed().all(|need| need.run_seconds <= SHORTEST_RUN_TO_CUT) {
            return Decision::withhold(largest_completed.job, Obstacle::ShortRun);
        }
        Decision::change(amount, Why::Oversized(largest.measured()))
    }
}
