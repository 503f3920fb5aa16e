//! Draws an attempt's phases and milestones, and Slurm's messages.

use super::canvas::Canvas;
use super::events::Event;
use super::phases::{Kind, Lane, Milestone, Phase};
use crate::slurm::time::{HOUR, Time};
use crate::view::draw::axis::Axis;
use crate::view::draw::{Drawing, Path, Row, text_width};

pub const BAR_HEIGHT: f64 = 24.0;
const LINE_HEIGHT: f64 = 15.0;
const MAX_MILESTONE_LINES: usize = 4;
/// A run is drawn at least this wide, even if it took no time.
const LEAST_RUN_WIDTH: f64 = 5.0;
const LABEL_INSET: f64 = 8.0;
/// For `Row::claim`: a label starts at its point, or ends there.
const STARTS: f64 = 0.0;
const ENDS: f64 = 1.0;

pub fn draw_lane(lane: &Lane, canvas: &mut Canvas) {
    let name = lane.number.map_or("Job".into(), |number| format!("Attempt {number}"));
    canvas.name_row(&name, canvas.y + BAR_HEIGHT / 2.0);
    draw_bar(lane, &canvas.axis, canvas.y, &mut canvas.drawing);
    canvas.y += BAR_HEIGHT;
    draw_milestones(lane, canvas);
}

pub fn draw_bar(lane: &Lane, axis: &Axis, top: f64, drawing: &mut Drawing) {
    // Runs are drawn last, so that one of no length is not covered by the limit that follows it.
    let mut phases: Vec<_> = lane.phases.iter().collect();
    phases.sort_by_key(|phase| (phase.kind.has_happened(), phase.kind.is_run()));
    for phase in phases {
        let least = if phase.kind.is_run() { LEAST_RUN_WIDTH } else { 1.0 };
        let Some((x0, x1)) = axis.extent(phase.from, phase.to, least) else { continue };
        let class = phase.kind.class();
        drawing.add(&format!("phase {class}"), Path::default().rect(x0, x1, top, BAR_HEIGHT)).tip(phase.tip());
        if phase.kind == Kind::Held {
            drawing.add("hatch held", Path::default().hatch(x0, x1, top, BAR_HEIGHT));
        }
        if let Some(text) = labels(phase, lane, axis).into_iter().find(|text| fits(text, x1 - x0)) {
            drawing.label(&format!("on {class}"), x0 + LABEL_INSET, top + BAR_HEIGHT / 2.0 + 4.0, text);
        }
    }
}

fn fits(text: &str, width: f64) -> bool {
    text_width(text) + LABEL_INSET + 2.0 <= width
}

/// What could be written on a phase, the best first.
fn labels(phase: &Phase, lane: &Lane, axis: &Axis) -> Vec<String> {
    if phase.kind.has_happened() {
        return vec![phase.full_label(), phase.label(), phase.length()];
    }
    let goes_on = if axis.span.holds(phase.to) { "" } else { " →" };
    let own = format!("{}{goes_on}", phase.label());
    // A run that is too short for its label borrows the room after it.
    let is_unlabelled = |run: &&Phase| !fits(&run.length(), axis.x(run.to) - axis.x(run.from));
    let run = lane.phases.iter().rfind(|run| run.kind.is_run() && run.to == phase.from && axis.span.holds(run.to));
    match run.filter(is_unlabelled) {
        Some(run) => {
            vec![format!("← {} · {own}", run.label()), format!("← {}", run.label()), format!("← {}", run.length())]
        }
        None => vec![own],
    }
}

/// The milestones that fall on one second.
struct Coincidence {
    time: Time,
    /// In their usual order.
    milestones: Vec<Milestone>,
}

impl Coincidence {
    /// `Started`, `Submitted and started`, `Ended at the limit`
    fn name(&self) -> String {
        let mut milestones = self.milestones.clone();
        let is_at_limit = milestones.len() > 1 && milestones.pop_if(|last| *last == Milestone::Limit).is_some();
        let mut name = String::new();
        for (index, milestone) in milestones.iter().enumerate() {
            name += &match index {
                0 => milestone.name().into(),
                _ if index + 1 == milestones.len() => format!(" and {}", milestone.name().to_lowercase()),
                _ => format!(", {}", milestone.name().to_lowercase()),
            };
        }
        if is_at_limit { name + " at the limit" } else { name }
    }
}

/// Names each moment under its place on the bar, on further lines where they crowd.
fn draw_milestones(lane: &Lane, canvas: &mut Canvas) {
    let axis = canvas.axis;
    let mut moments: Vec<_> = lane.moments.iter().filter(|moment| axis.span.holds(moment.time)).collect();
    moments.sort_by_key(|moment| (moment.time, moment.milestone));
    let mut rows: Vec<Row> = Vec::new();
    let mut last_day = None;
    for together in moments.chunk_by(|a, b| a.time == b.time) {
        let milestones = together.iter().map(|moment| moment.milestone).collect();
        let moment = Coincidence { time: together[0].time, milestones };
        let time = moment.time;
        let clock = if axis.span.length() < (2 * HOUR) as f64 { time.clock() } else { time.short_clock() };
        let is_new_day = last_day.replace(time.midnight()) != Some(time.midnight());
        let text = match is_new_day {
            true => format!("{} {} {clock}", moment.name(), time.day()),
            false => format!("{} {clock}", moment.name()),
        };
        let leans = if moment.milestones[0].is_an_end() { [ENDS, STARTS] } else { [STARTS, ENDS] };
        place_milestone(text, axis.x(time), leans, &mut rows, canvas);
    }
    canvas.y += rows.len() as f64 * LINE_HEIGHT + 6.0;
}

fn place_milestone(text: String, x: f64, leans: [f64; 2], rows: &mut Vec<Row>, canvas: &mut Canvas) {
    let width = text_width(&text);
    for line in 0..MAX_MILESTONE_LINES {
        if line == rows.len() {
            rows.push(Row::new(&canvas.drawing));
        }
        for lean in leans {
            let Some(left) = rows[line].claim(x, width, lean) else { continue };
            let y = canvas.y + 14.0 + line as f64 * LINE_HEIGHT;
            // The text is set against the end that touches its moment, since its width is only an estimate.
            if (left + width - x).abs() < (left - x).abs() {
                canvas.drawing.label("quiet halo end", left + width, y, text);
            } else {
                canvas.drawing.label("quiet halo", left, y, text);
            }
            return;
        }
    }
}

/// `events` are in order of time.
pub fn draw_events(events: &[Event], canvas: &mut Canvas) {
    if events.is_empty() {
        return;
    }
    let (axis, y) = (canvas.axis, canvas.y + 9.0);
    canvas.name_row("Events", y);
    let in_view: Vec<_> = events.iter().filter(|event| axis.span.holds(event.time)).collect();
    let mut row = Row::new(&canvas.drawing);
    for together in in_view.chunk_by(|a, b| axis.x(b.time) - axis.x(a.time) < 3.0) {
        let x = axis.x(together[0].time);
        let tip = together.iter().take(4).map(|event| event.text.as_str()).collect::<Vec<_>>().join("\n");
        let diamond = Path::default().polygon([(x, y - 7.0), (x + 7.0, y), (x, y + 7.0), (x - 7.0, y)]);
        canvas.drawing.add("event", diamond).tip(tip);
        let text = together[0].kind.name();
        let (x, lean, class) =
            if x > axis.right / 2.0 { (x - 11.0, ENDS, "quiet halo end") } else { (x + 11.0, STARTS, "quiet halo") };
        if row.claim(x, text_width(text), lean).is_some() {
            canvas.drawing.label(class, x, y + 4.0, text);
        }
    }
    canvas.y += 22.0;
}
