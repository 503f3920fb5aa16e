//! What can be known of a job in a list. One table serves the columns, the sort and the filter.

use crate::slurm::amount::{MIB, parse_request};
use crate::slurm::field::{Field, Kind};
use crate::slurm::pool::Pool;
use crate::slurm::time::{MINUTE, Stamp};
use crate::slurm::value::Value;
use crate::store::summary::{Label, Measure, Summary};

/// Shares are whole numbers of this many parts, so that they sort and compare as other figures do.
pub const WHOLE: i64 = 1_000_000;
/// A time limit of UNLIMITED, which is longer than any other.
pub const UNLIMITED: i64 = i64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Count,
    Seconds,
    Bytes,
    Time,
    Share,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Of(Measure),
    /// Until it started or, if it is still waiting, until it was last seen.
    Wait,
    Limit,
    MemoryShare,
    CpuShare,
    GpuShare,
    TimeShare,
    /// CPU time over run time, to the nearest core.
    BusyCores,
    Attempts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Id,
    State,
    Exit,
    Cause,
    Text(Label),
    Figure(Figure),
    Field(Field),
}

/// Each with its key in a filter.
pub const PROPERTIES: &[(&str, Property)] = &[
    ("id", Property::Id),
    ("name", Property::Text(Label::Title)),
    ("rule", Property::Text(Label::Rule)),
    ("state", Property::State),
    ("cause", Property::Cause),
    ("user", Property::Text(Label::User)),
    ("account", Property::Text(Label::Account)),
    ("partition", Property::Text(Label::Partition)),
    ("node", Property::Text(Label::NodeList)),
    ("script", Property::Text(Label::Script)),
    ("reason", Property::Text(Label::Reason)),
    ("gpu", Property::Text(Label::GpuType)),
    ("exit", Property::Exit),
    ("submit", Property::Figure(Figure::Of(Measure::Submit))),
    ("start", Property::Figure(Figure::Of(Measure::Start))),
    ("end", Property::Figure(Figure::Of(Measure::End))),
    ("wait", Property::Figure(Figure::Wait)),
    ("run", Property::Figure(Figure::Of(Measure::RunSeconds))),
    ("limit", Property::Figure(Figure::Limit)),
    ("time", Property::Figure(Figure::TimeShare)),
    ("mem", Property::Figure(Figure::MemoryShare)),
    ("peak", Property::Figure(Figure::Of(Measure::PeakBytes))),
    ("held", Property::Figure(Figure::Of(Measure::MemoryBytes))),
    ("cpu", Property::Figure(Figure::CpuShare)),
    ("busy_cores", Property::Figure(Figure::BusyCores)),
    ("gpu_use", Property::Figure(Figure::GpuShare)),
    ("nodes", Property::Figure(Figure::Of(Measure::Nodes))),
    ("cpus", Property::Figure(Figure::Of(Measure::Cpus))),
    ("gpus", Property::Figure(Figure::Of(Measure::Gpus))),
    ("attempts", Property::Figure(Figure::Attempts)),
];

/// The columns that are shown unasked, if the jobs have something to put in them.
pub const USUAL_COLUMNS: [&str; 11] =
    ["id", "name", "state", "cause", "user", "reason", "wait", "run", "mem", "cpu", "gpu_use"];

const FIELD_PREFIX: &str = "field.";

/// The key for one of Slurm's fields as written, even where its name is also one of Jobscope's keys.
pub fn field_key(name: &str) -> String {
    format!("{FIELD_PREFIX}{name}")
}

impl Property {
    /// By its key or, failing that, by the name of one of Slurm's fields in any letter case.
    pub fn named(key: &str) -> Option<Self> {
        if let Some((_, property)) = PROPERTIES.iter().find(|(known, _)| known.eq_ignore_ascii_case(key)) {
            return Some(*property);
        }
        let name = key.strip_prefix(FIELD_PREFIX).unwrap_or(key);
        if name.is_empty() {
            return None;
        }
        match Field::TABLE.iter().find(|about| about.keys.split(' ').any(|known| known.eq_ignore_ascii_case(name))) {
            Some(about) => Some(Self::Field(about.field)),
            None => Field::for_column(name).map(|(_, field)| Self::Field(field)),
        }
    }

    /// `None` for what is not a number.
    pub fn unit(self) -> Option<Unit> {
        match self {
            Self::Figure(figure) => Some(figure.unit()),
            Self::Field(field) => match field.kind() {
                Kind::Count => Some(Unit::Count),
                Kind::Duration | Kind::Seconds | Kind::Minutes => Some(Unit::Seconds),
                Kind::Size | Kind::Memory | Kind::CaptureSize => Some(Unit::Bytes),
                Kind::Time => Some(Unit::Time),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Figure {
    pub fn unit(self) -> Unit {
        match self {
            Self::Of(Measure::Submit | Measure::Start | Measure::End) => Unit::Time,
            Self::Of(Measure::MemoryBytes | Measure::PeakBytes) => Unit::Bytes,
            Self::Of(Measure::RunSeconds) | Self::Wait | Self::Limit => Unit::Seconds,
            Self::Of(_) | Self::BusyCores | Self::Attempts => Unit::Count,
            Self::MemoryShare | Self::CpuShare | Self::GpuShare | Self::TimeShare => Unit::Share,
        }
    }

    pub fn read(self, job: &Summary) -> Option<i64> {
        match self {
            Self::Of(measure) => job.get(measure),
            Self::Wait => job.get(Measure::WaitSeconds).or_else(|| job.get(Measure::WaitedSoFar)),
            Self::Limit if job.is_unlimited => Some(UNLIMITED),
            Self::Limit => job.get(Measure::LimitSeconds),
            Self::BusyCores => Some((job.cpu_share()? * job.get(Measure::Cpus)? as f64).round() as i64),
            Self::Attempts => Some(job.attempts.into()),
            _ => self.share(job).map(|share| (share * WHOLE as f64).round() as i64),
        }
    }

    /// `None` too for a figure that is not a share.
    pub fn share(self, job: &Summary) -> Option<f64> {
        match self {
            Self::MemoryShare => job.memory_share(),
            Self::CpuShare => job.cpu_share(),
            Self::GpuShare => job.gpu_share(),
            Self::TimeShare => job.time_share(),
            _ => None,
        }
    }
}

/// A field's value as a number in its `Unit`.
pub fn field_figure(value: Value, field: Field, pool: &Pool) -> Option<i64> {
    let unsigned = match field.kind() {
        Kind::Time => {
            return match value.stamp(pool)? {
                Stamp::Written(time) => Some(time.0),
                Stamp::Epoch(seconds) | Stamp::Today(seconds) => Some(seconds),
            };
        }
        Kind::Duration | Kind::Minutes if value.text(pool) == Some("UNLIMITED") => return Some(UNLIMITED),
        Kind::Duration => return value.millis(pool).map(|millis| millis / 1000),
        Kind::Count | Kind::Seconds => value.count(pool),
        Kind::Minutes => value.count(pool)?.checked_mul(MINUTE as u64),
        Kind::Size => value.amount(pool)?.scaled(1),
        Kind::CaptureSize => value.amount(pool)?.capture_bytes(),
        Kind::Memory => match value.amount(pool) {
            Some(amount) => amount.scaled(MIB),
            None => parse_request(value.text(pool)?).map(|(bytes, _)| bytes),
        },
        _ => None,
    };
    unsigned?.try_into().ok()
}
