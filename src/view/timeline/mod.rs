//! A job's timeline: gathered once here, and drawn by `picture` for each view of it.

mod canvas;
mod charts;
mod events;
pub mod marks;
pub mod phases;
pub mod picture;
mod series;
mod steps;
pub mod track;

use crate::analysis::steps::Step;
use crate::slurm::field::Field;
use crate::view::fields::Captures;
use crate::view::format::with_commas;
use crate::view::job::JobView;
use events::Event;
use marks::Mark;
use phases::Lane;
use series::Chart;
use steps::StepBar;

/// A job requeued more often than this shows its latest attempts.
const MAX_LANES: usize = 12;
/// Of each kind of thing, in the account in words.
const MAX_LISTED: usize = 50;

/// Everything in it is in order of time.
#[derive(Default)]
pub struct Timeline {
    lanes: Vec<Lane>,
    marks: Vec<Mark>,
    steps: Vec<StepBar>,
    events: Vec<Event>,
    charts: Vec<Chart>,
    /// Whose clock the times are on, and which attempts are left out.
    pub clock: String,
}

impl Timeline {
    pub fn new(job: &JobView, captures: &Captures) -> Self {
        let count = job.attempts().count();
        let left_out = count.saturating_sub(MAX_LANES);
        let attempts: Vec<_> = job.attempts().skip(left_out).collect();
        let mut timeline = Self {
            marks: captures.marks(job.job),
            charts: series::charts(job, &attempts),
            clock: clock(job),
            ..Self::default()
        };
        if left_out > 0 {
            timeline.clock += &format!(", last {MAX_LANES} of {} attempts", with_commas(count as u64));
        }
        for (attempt, number) in attempts.into_iter().zip(left_out as u32 + 1..) {
            let number = if count > 1 { Some(number) } else { None };
            timeline.lanes.push(Lane::new(attempt, number).with_nodes(attempt, job.redactor));
            let steps: Vec<_> = Step::all(attempt).collect();
            let launched = steps.iter().filter(|step| step.is_launched());
            timeline.steps.extend(launched.filter_map(|step| StepBar::new(step, job.redactor)));
            timeline.events.extend(events::collect(attempt, &steps, job.redactor));
        }
        timeline.marks.sort_by_key(|mark| mark.time);
        timeline.steps.sort_by_key(|step| step.from);
        timeline.events.sort_by_key(|event| event.time);
        timeline
    }

    /// The same account in words, for those who can't see the picture.
    pub fn in_words(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for lane in &self.lanes {
            let attempt = lane.number.map(|number| format!("Attempt {number}: ")).unwrap_or_default();
            lines.extend(lane.phases.iter().map(|phase| format!("{attempt}{}", phase.tip())));
        }
        lines.extend(self.marks.iter().filter(|mark| mark.is_change).take(MAX_LISTED).map(Mark::tip));
        lines.extend(self.events.iter().take(MAX_LISTED).map(|event| event.text.clone()));
        lines.extend(self.steps.iter().take(MAX_LISTED).map(|step| step.tip.clone()));
        lines.extend(self.charts.iter().map(Chart::in_words));
        lines
    }
}

fn clock(job: &JobView) -> String {
    if job.job.history.is_in_browser_zone() {
        return "this browser's time zone".into();
    }
    match job.job.all().latest(|record| record.text_id(Field::CaptureZone)) {
        Some(zone) => format!("cluster time ({})", job.shown(zone)),
        None => "cluster time".into(),
    }
}
