//! The formats that job records come in, and how far each is trusted.

/// Where two sources show a job at the same moment, the one with more trust wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// A line that Slurm wrote to the user, in a log or a mail.
    Message,
    /// A few of the job's figures, often rounded or cut short.
    Summary,
    Accounting,
    /// The controller's own record.
    Controller,
}

macro_rules! formats {
    ($($format:ident $label:literal $trust:ident,)*) => {
        /// In rising order of trust.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Format { $($format),* }

        impl Format {
            pub const ALL: &[Format] = &[$(Format::$format),*];

            pub fn label(self) -> &'static str {
                match self { $(Self::$format => $label),* }
            }

            pub fn trust(self) -> Trust {
                match self { $(Self::$format => Trust::$trust),* }
            }
        }
    };
}

formats! {
    Mail "mail" Message,
    Log "log" Message,
    Squeue "squeue" Summary,
    Seff "seff" Summary,
    Sstat "sstat" Summary,
    QueueJson "queue JSON" Summary,
    SacctJson "sacct JSON" Accounting,
    Sacct "sacct" Accounting,
    Scontrol "scontrol" Controller,
}

impl Format {
    pub fn is_accounting(self) -> bool {
        self.trust() == Trust::Accounting
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_are_listed_in_order_of_trust() {
        assert!(Format::ALL.is_sorted_by_key(|format| format.trust()));
    }
}
