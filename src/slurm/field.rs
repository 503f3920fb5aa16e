//! What is known about each field. The table itself is in `field_table.rs`.

use super::exit::Exit;
pub use super::field_table::Field;
use super::id::JobId;
use super::state::State;
use super::time::Stamp;
use super::{amount, duration, is_unset};
use crate::text::bytes::Fingerprint;
use hashbrown::HashTable;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Outcome,
    Usage,
    Times,
    Resources,
    Request,
    Scheduling,
    Identity,
    Files,
    Other,
    /// About the capture, and not one of the job's fields.
    Capture,
}

impl Group {
    pub fn label(self) -> &'static str {
        match self {
            Self::Outcome => "Outcome",
            Self::Usage => "Usage",
            Self::Times => "Times",
            Self::Resources => "Resources",
            Self::Request => "Request",
            Self::Scheduling => "Scheduling",
            Self::Identity => "Job and owner",
            Self::Files => "Files",
            Self::Other => "Other",
            Self::Capture => "Capture",
        }
    }
}

/// Whom or what a field identifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Who {
    User,
    /// One word of it.
    FullName,
    Uid,
    Mail,
    Group,
    Gid,
    Account,
    LoginHost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A word that may hold commas.
    List,
    /// Free text that runs to the end of its line.
    Path,
    /// Free text that may run over many lines.
    Text,
    Names(Who),
    Id,
    Time,
    Duration,
    Seconds,
    Minutes,
    Count,
    /// Bytes, unless it has a unit.
    Size,
    /// MiB, unless it has a unit.
    Memory,
    /// In the capture format's own units.
    CaptureSize,
    /// A number that is shown and never interpreted.
    Opaque,
    Tres,
    TresUsed,
    Hosts,
    State,
    Exit,
}

impl Kind {
    pub fn is_free_text(self) -> bool {
        matches!(self, Self::Path | Self::Text)
    }

    pub fn is_number(self) -> bool {
        matches!(
            self,
            Self::Seconds | Self::Minutes | Self::Count | Self::Size | Self::Memory | Self::CaptureSize | Self::Opaque
        )
    }

    /// Whether a text that is not of this kind is worth a report.
    pub fn is_checked(self) -> bool {
        self.is_number() || matches!(self, Self::Time | Self::Duration | Self::State | Self::Exit)
    }

    /// Whether `text` can be a value of this kind.
    pub fn accepts(self, text: &str) -> bool {
        let is_special = matches!(text, "UNLIMITED" | "Partition_Limit" | "INVALID" | "0?");
        match self {
            Self::Id => JobId::parse(text).is_some(),
            _ if is_unset(text) => true,
            Self::Time => Stamp::parse(text).is_some() || text == "0",
            Self::Duration => is_special || duration::parse(text).is_some(),
            Self::State => State::parse(text).is_some(),
            Self::Exit => Exit::parse(text).is_some(),
            Self::Tres | Self::TresUsed => text.split(',').all(|entry| entry.contains('=') && !entry.contains(' ')),
            Self::Memory => is_special || amount::parse_request(text).is_some(),
            Self::Opaque | Self::Path | Self::Text => true,
            _ if self.is_number() => is_special || amount::lowest_count(text.trim_start_matches('-')).is_some(),
            _ => !text.contains('\n'),
        }
    }
}

pub struct About {
    pub field: Field,
    /// Its keys in `scontrol show job` and in captures, space-separated.
    pub keys: &'static str,
    /// Its columns in `sacct` and `sstat`.
    pub columns: &'static str,
    pub group: Group,
    pub kind: Kind,
    pub meaning: &'static str,
}

/// No title of a column is longer than this.
const LONGEST_TITLE: usize = 24;

/// Each of the keys or each of the columns, with its field.
fn all_names(names: fn(&About) -> &'static str) -> impl Iterator<Item = (&'static str, Field)> {
    Field::TABLE.iter().flat_map(move |about| names(about).split_whitespace().map(|name| (name, about.field)))
}

struct Name {
    fingerprint: Fingerprint,
    text: &'static str,
    field: Field,
}

/// The first word of nearly every line is looked up in one of these.
struct NameTable(HashTable<Name>);

impl NameTable {
    /// `spell` gives the form in which a name will be looked up.
    fn new(names: fn(&About) -> &'static str, spell: fn(&str) -> String) -> Self {
        let mut table = HashTable::new();
        for (text, field) in all_names(names) {
            let fingerprint = Fingerprint::new(spell(text).as_bytes());
            table.insert_unique(fingerprint.hash(), Name { fingerprint, text, field }, |name| name.fingerprint.hash());
        }
        Self(table)
    }

    fn get(&self, text: &[u8]) -> Option<&Name> {
        let fingerprint = Fingerprint::new(text);
        self.0.find(fingerprint.hash(), |name| {
            name.fingerprint == fingerprint
                && (fingerprint.is_whole() || name.text.as_bytes().eq_ignore_ascii_case(text))
        })
    }
}

impl Field {
    pub fn about(self) -> &'static About {
        &Self::TABLE[self as usize]
    }

    pub fn kind(self) -> Kind {
        self.about().kind
    }

    /// Whether it comes once for each group of nodes.
    pub fn is_per_node(self) -> bool {
        (Self::Nodes..=Self::NodeGres).contains(&self)
    }

    /// Its usual name.
    pub fn name(self) -> &'static str {
        let about = self.about();
        about.keys.split_whitespace().chain(about.columns.split_whitespace()).next().unwrap_or_default()
    }

    pub fn for_key(key: &str) -> Self {
        static KEYS: LazyLock<NameTable> = LazyLock::new(|| NameTable::new(|about| about.keys, str::to_owned));
        KEYS.get(key.as_bytes()).map_or(Self::Unknown, |name| name.field)
    }

    /// The field under a column's title, in any letter case, and the title as Slurm spells it.
    pub fn for_column(title: &str) -> Option<(&'static str, Self)> {
        static COLUMNS: LazyLock<NameTable> =
            LazyLock::new(|| NameTable::new(|about| about.columns, str::to_ascii_lowercase));
        let mut room = [0; LONGEST_TITLE];
        let lowered = room.get_mut(..title.len())?;
        for (lowered, byte) in lowered.iter_mut().zip(title.bytes()) {
            *lowered = byte.to_ascii_lowercase();
        }
        COLUMNS.get(lowered).map(|name| (name.text, name.field))
    }

    /// The one column whose title starts like this, for a title cut off by its width.
    pub fn for_cut_column(start: &str) -> Option<(&'static str, Self)> {
        let mut fitting = all_names(|about| about.columns).filter(|(name, _)| name.starts_with(start));
        match (fitting.next(), fitting.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }
}
