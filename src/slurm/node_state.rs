//! A node's state, as `scontrol` (`MIXED+DRAIN`) and `sinfo` (`draining`, `drng`, `down*`) spell it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeState {
    Idle,
    Mixed,
    Allocated,
    /// It takes no new jobs, and some still run on it.
    Draining,
    Drained,
    Down,
    /// For maintenance or for certain users.
    Reserved,
    /// Powered down, rebooting, planned for a job, and the like.
    Other,
}

impl NodeState {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        // sinfo adds a sign for a flag, such as `*` for a node that does not respond.
        let mut words =
            text.split('+').map(|word| word.trim_end_matches(['*', '~', '#', '!', '%', '$', '@', '^', '-']));
        let base = Self::from_word(words.next()?)?;
        let flags: Vec<&str> = words.collect();
        let has_flag = |names: &[&str]| flags.iter().any(|flag| names.contains(flag));
        Some(match base {
            Self::Down => Self::Down,
            Self::Mixed | Self::Allocated if has_flag(&["drain", "fail"]) => Self::Draining,
            _ if has_flag(&["drain", "fail"]) => Self::Drained,
            Self::Idle if has_flag(&["reserved", "maint", "maintenance"]) => Self::Reserved,
            _ => base,
        })
    }

    fn from_word(word: &str) -> Option<Self> {
        Some(match word {
            "idle" => Self::Idle,
            "mix" | "mixed" => Self::Mixed,
            "alloc" | "allocated" | "comp" | "completing" => Self::Allocated,
            "drng" | "draining" | "failg" | "failing" => Self::Draining,
            "drain" | "drained" | "fail" | "inval" => Self::Drained,
            "down" => Self::Down,
            "resv" | "reserved" | "maint" => Self::Reserved,
            "block" | "blocked" | "boot" | "reboot" | "reboot_issued" | "reboot_requested" | "cloud" | "futr"
            | "future" | "npc" | "perfctrs" | "plnd" | "planned" | "pow_dn" | "pow_up" | "power_down" | "power_up"
            | "powered_dn" | "powered_down" | "powering_down" | "powering_up" | "powring_dn" | "unk" | "unknown"
            | "n/a" => Self::Other,
            _ => return None,
        })
    }

    /// Whether it takes no new jobs until someone mends it.
    pub fn is_out_of_service(self) -> bool {
        matches!(self, Self::Draining | Self::Drained | Self::Down)
    }
}

#[cfg(test)]
mod tests {
    use super::NodeState::{self, *};

    #[test]
    fn both_commands_spellings() {
        let states = ["MIXED+DRAIN", "drng", "IDLE*+DRAIN", "DOWN+DRAIN+NOT_RESPONDING", "idle~", "alloc+", "mix-"];
        assert_eq!(states.map(NodeState::parse), [Draining, Draining, Drained, Down, Idle, Allocated, Mixed].map(Some));
        assert_eq!(NodeState::parse("RUNNING"), None);
    }
}
