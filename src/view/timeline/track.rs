//! Draws phases, milestones, captures and messages on an axis. Each function returns the height that it took.

use super::phases::{Kind, Lane};
use super::{Event, Mark};
use crate::slurm::state::State;
use crate::slurm::time::{HOUR, Time};
use crate::view::draw::axis::Axis;
use crate::view::draw::{Action, Drawing, Path, Row, text_width};

pub const BAR_HEIGHT: f64 = 28.0;
const LINE_HEIGHT: f64 = 15.0;
/// Closer than this, captures are drawn as a strip with only some as marks.
const MARK_SPACING: f64 = 13.0;
/// With more marks than this, the tab key stops only at changes.
const FEW_MARKS: usize = 12;

pub fn bar(lane: &Lane, axis: &Axis, top: f64, height: f64, drawing: &mut Drawing) {
    // A run of no length must not be covered by the limit that follows it.
    let mut phases: Vec<_> = lane.phases.iter().collect();
    phases.sort_by_key(|phase| (phase.kind.has_happened(), matches!(phase.kind, Kind::Running(_))));
    for phase in phases {
        let least = if matches!(phase.kind, Kind::Running(_)) { 5.0 } else { 1.0 };
        let Some((x0, x1)) = axis.extent(phase.from, phase.to, least) else { continue };
        let class = phase.kind.class();
        drawing.add(&format!("phase {class}"), Path::default().rect(x0, x1, top, height)).tip(phase.tip());
        if matches!(phase.kind, Kind::UnusedLimit | Kind::Held) {
            drawing.add(&format!("hatch {class}"), Path::default().hatch(x0, x1, top, height));
        }
        let goes_on = if !axis.span.holds(phase.to) && !phase.kind.has_happened() { " →" } else { "" };
        let mut fitting = phase
            .labels()
            .into_iter()
            .map(|label| format!("{label}{goes_on}"))
            .filter(|text| text_width(text) + 12.0 <= x1 - x0);
        if let Some(text) = fitting.next().filter(|_| height > LINE_HEIGHT) {
            drawing.label(&format!("on {class}"), x0 + 9.0, top + height / 2.0 + 4.0, text);
        }
    }
}

/// Names each moment under its place on the bar, on further lines where they crowd.
pub fn milestones(lane: &Lane, axis: &Axis, top: f64, drawing: &mut Drawing) -> f64 {
    let mut moments: Vec<(String, Time)> = Vec::new();
    for (name, time) in lane.milestones.iter().filter(|(_, time)| axis.span.holds(*time)) {
        match moments.iter_mut().find(|(_, known)| known == time) {
            Some((names, _)) if *name == "Limit" => *names += " at the limit",
            Some((names, _)) => {
                *names =
                    format!("{name}{} {}", if names.contains(" and ") { "," } else { " and" }, names.to_lowercase())
            }
            None => moments.push((name.to_string(), *time)),
        }
    }
    moments.sort_by_key(|(_, time)| *time);
    let (mut rows, mut last_day) = (Vec::<Row>::new(), None);
    for (name, time) in moments {
        let clock = if axis.span.length() < (2 * HOUR) as f64 { time.clock() } else { time.short_clock() };
        let day = if last_day.replace(time.midnight()) == Some(time.midnight()) {
            String::new()
        } else {
            format!("{} ", time.day())
        };
        let text = format!("{name} {day}{clock}");
        let (x, width) = (axis.x(time), text_width(&text));
        let leans = if name.starts_with(['E', 'L', 'R']) { [1.0, 0.0] } else { [0.0, 1.0] };
        for line in 0..4 {
            if line == rows.len() {
                rows.push(Row::new(drawing));
            }
            // The text is set against the end that touches its moment, since its width is only an estimate.
            if let Some((left, lean)) =
                leans.into_iter().find_map(|lean| Some((rows[line].claim(x, width, lean)?, lean)))
            {
                let is_at_end = (left + width - x).abs() < (left - x).abs() || (lean == 1.0 && left > 0.0);
                let y = top + 14.0 + line as f64 * LINE_HEIGHT;
                drawing.label(
                    if is_at_end { "quiet end" } else { "quiet" },
                    if is_at_end { left + width } else { left },
                    y,
                    text,
                );
                break;
            }
        }
    }
    rows.len() as f64 * LINE_HEIGHT + 6.0
}

pub fn events(events: &[Event], axis: &Axis, top: f64, drawing: &mut Drawing) -> f64 {
    let mut in_view: Vec<_> = events.iter().filter(|event| axis.span.holds(event.time)).collect();
    in_view.sort_by_key(|event| event.time);
    let mut row = Row::new(drawing);
    for together in in_view.chunk_by(|a, b| axis.x(b.time) - axis.x(a.time) < 3.0) {
        let (x, y) = (axis.x(together[0].time), top + 9.0);
        let tip = together.iter().take(4).map(|event| event.text.as_str()).collect::<Vec<_>>().join("\n");
        drawing
            .add("event", Path::default().polygon([(x, y - 7.0), (x + 7.0, y), (x, y + 7.0), (x - 7.0, y)]))
            .tip(tip);
        let text = together[0].name;
        let (offset, lean, class) = if x > axis.right / 2.0 { (-11.0, 1.0, "quiet end") } else { (11.0, 0.0, "quiet") };
        if row.claim(x + offset, text_width(text), lean).is_some() {
            drawing.label(class, x + offset, y + 4.0, text);
        }
    }
    if events.is_empty() { 0.0 } else { 22.0 }
}

pub fn marks(marks: &[Mark], chosen: Option<u32>, axis: &Axis, top: f64, drawing: &mut Drawing) -> f64 {
    if marks.is_empty() {
        return 0.0;
    }
    let in_view = &marks[marks.partition_point(|mark| (mark.time.0 as f64) < axis.span.from)
        ..marks.partition_point(|mark| mark.time.0 as f64 <= axis.span.to)];
    let y = top + 10.0;
    drawing.add("rail", Path::default().line(axis.left, y, axis.right, y));

    // The chosen capture comes first to its place, then the changes, then the rest.
    let mut is_taken = vec![false; (axis.right + 2.0 * MARK_SPACING) as usize + 2];
    let mut drawn: Vec<&Mark> = Vec::new();
    let wanted: [&dyn Fn(&Mark) -> bool; 3] = [&|mark| Some(mark.index) == chosen, &|mark| mark.is_change, &|_| true];
    for mark in wanted.into_iter().flat_map(|is_wanted| in_view.iter().filter(move |mark| is_wanted(mark))) {
        let pixel = axis.x(mark.time) as usize;
        if !is_taken[pixel] {
            is_taken[pixel.saturating_sub(MARK_SPACING as usize - 1)..pixel + MARK_SPACING as usize].fill(true);
            drawn.push(mark);
        }
    }
    let is_crowded = drawn.len() < in_view.len();
    if is_crowded {
        let mut pixels: Vec<_> = in_view.iter().map(|mark| axis.x(mark.time).round()).collect();
        pixels.dedup();
        drawing.add("ticks", pixels.into_iter().fold(Path::default(), |path, x| path.line(x, y - 4.0, x, y + 4.0)));
    }

    let mut row = Row::new(drawing);
    let is_few = in_view.len() <= FEW_MARKS;
    for mark in drawn.iter().filter(|mark| is_few || mark.is_change || Some(mark.index) == chosen) {
        let what = if mark.is_change {
            mark.state.map_or("", State::label)
        } else if mark.is_repeat {
            "same"
        } else {
            ""
        };
        let lines = [mark.time.clock(), format!("#{} {what}", mark.index + 1)];
        let width = text_width(&lines[0]).max(text_width(&lines[1]));
        if let Some(left) = row.claim(axis.x(mark.time), width, 0.5) {
            for (text, offset) in lines.into_iter().zip([22.0, 22.0 + LINE_HEIGHT - 1.0]) {
                drawing.label(
                    if Some(mark.index) == chosen { "strong middle" } else { "quiet middle" },
                    left + width / 2.0,
                    y + offset,
                    text,
                );
            }
        }
    }
    drawn.sort_by_key(|mark| mark.time);
    for mark in drawn {
        let is_chosen = Some(mark.index) == chosen;
        let look = if mark.is_change {
            "change"
        } else if is_crowded && !is_chosen {
            "faint"
        } else {
            ""
        };
        let shape = drawing
            .add(
                &format!("mark {look} {}", if is_chosen { "chosen" } else { "" }),
                Path::default().circle(axis.x(mark.time), y, 6),
            )
            .tip(mark.tip());
        (shape.action, shape.is_tab_stop) = (Some(Action::Choose(mark.index)), is_few || mark.is_change || is_chosen);
    }
    54.0
}
