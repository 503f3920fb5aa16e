//! Job and step states.

/// How far along a job is. Within one attempt it only moves forward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Waiting,
    Live,
    /// Over, with the outcome not yet shown.
    Finishing,
    Ended,
}

macro_rules! states {
    ($($variant:ident $name:literal $label:literal $stage:ident ,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum State { $($variant),* }

        impl State {
            pub const ALL: &[State] = &[$(State::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn label(self) -> &'static str {
                match self { $(Self::$variant => $label),* }
            }

            pub fn stage(self) -> Stage {
                match self { $(Self::$variant => Stage::$stage),* }
            }

            fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

states! {
    Completed "COMPLETED" "Completed" Ended,
    Failed "FAILED" "Failed" Ended,
    OutOfMemory "OUT_OF_MEMORY" "Out of memory" Ended,
    Timeout "TIMEOUT" "Timed out" Ended,
    NodeFail "NODE_FAIL" "Node failed" Ended,
    BootFail "BOOT_FAIL" "Boot failed" Ended,
    Deadline "DEADLINE" "Missed deadline" Ended,
    Preempted "PREEMPTED" "Preempted" Ended,
    Cancelled "CANCELLED" "Cancelled" Ended,
    Requeued "REQUEUED" "Requeued" Ended,
    Revoked "REVOKED" "Revoked" Ended,
    Completing "COMPLETING" "Completing" Finishing,
    StageOut "STAGE_OUT" "Staging out" Finishing,
    Running "RUNNING" "Running" Live,
    Configuring "CONFIGURING" "Configuring" Live,
    Resizing "RESIZING" "Resizing" Live,
    Signaling "SIGNALING" "Being signalled" Live,
    Suspended "SUSPENDED" "Suspended" Live,
    Stopped "STOPPED" "Stopped" Live,
    Pending "PENDING" "Pending" Waiting,
    Expediting "EXPEDITING" "Expediting" Waiting,
    RequeueFed "REQUEUE_FED" "Requeued by federation" Waiting,
    RequeueHold "REQUEUE_HOLD" "Requeued and held" Waiting,
    SpecialExit "SPECIAL_EXIT" "Held after special exit" Waiting,
    ResvDelHold "RESV_DEL_HOLD" "Held, reservation deleted" Waiting,
}

impl State {
    /// Reads `FAILED`, `CANCELLED by 5001`, and a cut-off `OUT_OF_ME+` that can be only one state.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some((base, flags)) = text.split_once(',') {
            return Some(Self::named(base)?.with_flags(flags));
        }
        let word = text.split([' ', '+']).next()?.to_ascii_uppercase();
        if let Some(state) = Self::named(&word) {
            return Some(state);
        }
        if !text.ends_with('+') {
            return None;
        }
        let mut fitting = Self::ALL.iter().filter(|state| state.name().starts_with(&word));
        match (fitting.next(), fitting.next()) {
            (Some(only), None) => Some(*only),
            _ => None,
        }
    }

    /// JSON lists a base state and then flags, as in `["RUNNING", "COMPLETING"]`.
    fn with_flags(self, flags: &str) -> Self {
        let mut flags = flags.split(',').filter_map(Self::named);
        // Accounting stores REQUEUED and RESIZING as flags alone, and a base state of 0 is spelled PENDING.
        if self == Self::Pending
            && !flags.clone().any(|flag| flag == Self::Completing)
            && let Some(flag) = flags.clone().find(|flag| matches!(flag, Self::Requeued | Self::Resizing))
        {
            return flag;
        }
        // Only a flag on a live job, or a kind of waiting, says more than its base.
        match flags.find(|flag| flag.stage() != Stage::Ended) {
            Some(flag) if self.stage() == Stage::Live || flag.stage() == self.stage() => flag,
            _ => self,
        }
    }

    /// Whether Slurm often puts a job that ends so back in the queue.
    pub fn may_be_requeued(self) -> bool {
        matches!(self, Self::Requeued | Self::NodeFail | Self::Preempted)
    }

    /// Ended by a fault of the job or the cluster, and not by someone's choice.
    pub fn is_failure(self) -> bool {
        matches!(
            self,
            Self::Failed | Self::OutOfMemory | Self::Timeout | Self::NodeFail | Self::BootFail | Self::Deadline
        )
    }
}

/// The uid in `CANCELLED by 5001`.
pub fn canceller(text: &str) -> Option<&str> {
    text.strip_prefix("CANCELLED by ").filter(|uid| super::small_number(uid).is_some())
}
