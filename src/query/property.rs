//! What can be known of a job in a list. One table serves the columns, the sort and the filter.

use crate::slurm::field::Field;
use crate::slurm::state::{Stage, State};
use crate::slurm::time::Time;
use crate::store::summary::{Label, Measure, Summary};
use crate::store::usage::Basis;
use crate::view::format::readable_duration;
use crate::view::format::{percent, readable_size, with_commas};

/// Shares are whole numbers of this many parts, so that they sort and compare as other figures do.
pub const WHOLE: i64 = 1_000_000;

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
    MemoryShare,
    CpuShare,
    TimeShare,
    Attempts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Id,
    State,
    Exit,
    Text(Label),
    Figure(Figure),
    Field(Field),
}

/// The key in a filter, the title of the column, and the property.
pub const PROPERTIES: &[(&str, &str, Property)] = &[
    ("id", "Job", Property::Id),
    ("name", "Name", Property::Text(Label::Title)),
    ("state", "Outcome", Property::State),
    ("user", "User", Property::Text(Label::User)),
    ("account", "Account", Property::Text(Label::Account)),
    ("partition", "Partition", Property::Text(Label::Partition)),
    ("node", "Node list", Property::Text(Label::NodeList)),
    ("script", "Script", Property::Text(Label::Script)),
    ("reason", "Reason", Property::Text(Label::Reason)),
    ("gpu", "GPU type", Property::Text(Label::GpuType)),
    ("exit", "Exit code", Property::Exit),
    ("submit", "Submitted", Property::Figure(Figure::Of(Measure::Submit))),
    ("start", "Started", Property::Figure(Figure::Of(Measure::Start))),
    ("end", "Ended", Property::Figure(Figure::Of(Measure::End))),
    ("wait", "Waited", Property::Figure(Figure::Of(Measure::WaitSeconds))),
    ("run", "Ran", Property::Figure(Figure::Of(Measure::RunSeconds))),
    ("limit", "Limit", Property::Figure(Figure::Of(Measure::LimitSeconds))),
    ("time", "Of limit", Property::Figure(Figure::TimeShare)),
    ("mem", "Memory", Property::Figure(Figure::MemoryShare)),
    ("peak", "Peak memory", Property::Figure(Figure::Of(Measure::PeakBytes))),
    ("held", "Memory held", Property::Figure(Figure::Of(Measure::MemoryBytes))),
    ("cpu", "CPU", Property::Figure(Figure::CpuShare)),
    ("nodes", "Nodes", Property::Figure(Figure::Of(Measure::Nodes))),
    ("cpus", "Cores", Property::Figure(Figure::Of(Measure::Cpus))),
    ("gpus", "GPUs", Property::Figure(Figure::Of(Measure::Gpus))),
    ("attempts", "Attempts", Property::Figure(Figure::Attempts)),
];

pub const USUAL_COLUMNS: [&str; 7] = ["id", "name", "state", "wait", "run", "mem", "cpu"];

const FIELD_PREFIX: &str = "field.";

/// The key for one of Slurm's fields as written, even where its name is also one of Jobscope's keys.
pub fn field_key(name: &str) -> String {
    format!("{FIELD_PREFIX}{name}")
}

impl Property {
    /// By its key or, failing that, by the name of one of Slurm's fields in any letter case.
    pub fn named(key: &str) -> Option<(&'static str, Self)> {
        let own = PROPERTIES.iter().find(|(known, ..)| known.eq_ignore_ascii_case(key));
        let of_field = |key: &str| {
            let by_key =
                Field::TABLE.iter().find(|about| about.keys.split(' ').any(|known| known.eq_ignore_ascii_case(key)));
            let field = by_key
                .map(|about| about.field)
                .or(Field::for_column(key).map(|(_, field)| field))
                .filter(|_| !key.is_empty())?;
            Some((field.name(), Self::Field(field)))
        };
        own.map(|(_, title, property)| (*title, *property))
            .or_else(|| of_field(key.strip_prefix(FIELD_PREFIX).unwrap_or(key)))
    }
}

impl Figure {
    pub fn unit(self) -> Unit {
        match self {
            Self::Of(Measure::Submit | Measure::Start | Measure::End) => Unit::Time,
            Self::Of(Measure::MemoryBytes | Measure::PeakBytes) => Unit::Bytes,
            Self::Of(Measure::WaitSeconds | Measure::RunSeconds | Measure::LimitSeconds) => Unit::Seconds,
            Self::Of(_) | Self::Attempts => Unit::Count,
            _ => Unit::Share,
        }
    }

    #[inline]
    pub fn of(self, job: &Summary) -> Option<i64> {
        let share = |part: i64, whole: i64| (whole > 0).then(|| (part as f64 * WHOLE as f64 / whole as f64) as i64);
        match self {
            Self::Of(measure) => job.get(measure),
            Self::Attempts => Some(job.attempts.into()),
            Self::MemoryShare => share(job.get(Measure::PeakBytes)?, job.get(Measure::MemoryBytes)?),
            Self::TimeShare => share(job.get(Measure::RunSeconds)?, job.get(Measure::LimitSeconds)?),
            Self::CpuShare => job.cpu_share().map(|share| (share * WHOLE as f64).round() as i64),
        }
    }

    /// A peak that is only a bound says so.
    pub fn text(self, job: &Summary) -> Option<String> {
        let bound = match (self, job.latest.peak_basis) {
            (Self::MemoryShare | Self::Of(Measure::PeakBytes), Some(Basis::UpperEstimate)) => "≤ ",
            (Self::MemoryShare | Self::Of(Measure::PeakBytes), Some(Basis::LargestTask | Basis::FirstNode)) => "≥ ",
            _ => "",
        };
        let text = self.unit().text(self.of(job)?);
        Some(if text.starts_with("under") { "<1%".into() } else { format!("{bound}{text}") })
    }
}

impl Unit {
    pub fn text(self, figure: i64) -> String {
        match self {
            Self::Count => with_commas(figure as u64),
            Self::Seconds => readable_duration(figure),
            Self::Bytes => readable_size(figure as u64),
            Self::Time => Time(figure).to_string().replace('T', " "),
            Self::Share => percent(figure as f64 / WHOLE as f64),
        }
    }
}

/// The periods in which a job's latest attempt waited and ran. `now` ends the wait of one that is still waiting.
#[inline]
pub fn periods(job: &Summary, now: i64) -> [Option<(i64, i64)>; 2] {
    let (start, end) = (job.get(Measure::Start), job.get(Measure::End));
    let stage = job.state.map(State::stage);
    let still_waiting = || Some(now.max(job.get(Measure::Submit)? + job.get(Measure::WaitedSoFar)?));
    let waited_until = start.or(end.filter(|_| job.get(Measure::RunSeconds).is_none())).or_else(still_waiting);
    let ran_until = end.or_else(|| match job.get(Measure::RunSeconds) {
        Some(run) => Some(start? + run),
        None => start.max((stage == Some(Stage::Live)).then_some(now)),
    });
    [job.get(Measure::Submit).zip(waited_until), start.zip(ran_until)]
        .map(|period| period.filter(|(from, to)| from <= to))
}
