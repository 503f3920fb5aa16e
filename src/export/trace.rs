//! Chrome's trace format, which Perfetto opens: one track for each job, in microseconds on the cluster's clock.

use crate::analysis::steps::Step;
use crate::slurm::time::Time;
use crate::view::job::JobView;
use crate::view::outcome;
use crate::view::timeline::phases::Lane;
use serde_json::Value;
use std::fmt::Write;

pub const OPENING: &str = "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"Slurm jobs\"}}";
pub const CLOSING: &str = "\n]}\n";
/// Thread numbers set aside for each job: its own track, and those for steps that overlap.
const TRACKS: usize = 256;
const MICROSECONDS: i64 = 1_000_000;

pub fn write_job(case: &JobView, number: usize, text: &mut String) {
    let mut slices: Vec<(Time, Time, String, &str)> = Vec::new();
    for attempt in case.attempts() {
        let phases = Lane::new(attempt, None).phases.into_iter().filter(|phase| phase.kind.has_happened());
        slices.extend(phases.map(|phase| (phase.from, phase.to, phase.name.into(), "job")));
        slices.extend(Step::all(attempt).filter_map(|step| {
            step.span().map(|(from, to)| (from, to, format!("Step {}", step.title(case.redactor)), "step"))
        }));
    }
    // The job's phases are placed first, so that they all get its own track.
    slices.sort_by_key(|(from, to, _, category)| (*category == "step", *from, std::cmp::Reverse(*to)));
    let phases: Vec<_> = slices.iter().filter(|slice| slice.3 == "job").map(|slice| (slice.0, slice.1)).collect();

    let pool = case.job.pool();
    let title =
        format!("{} {}", case.summary.written_id(pool), outcome::name(case.summary, case.redactor).unwrap_or_default());
    // For each track, the ends of the steps that are open.
    let mut tracks: Vec<Vec<Time>> = Vec::new();
    for (from, to, name, category) in slices {
        // Perfetto drops a slice that overlaps another without lying inside it.
        let crosses_a_phase =
            phases.iter().any(|(start, end)| from < *end && *start < to && !(*start <= from && to <= *end));
        let fits = |(track, open): (usize, &mut Vec<Time>)| {
            open.retain(|end| *end > from);
            (category == "job" || (open.last().is_none_or(|end| to <= *end) && (track > 0 || !crosses_a_phase)))
                .then_some(track)
        };
        let track = tracks.iter_mut().enumerate().find_map(fits).unwrap_or(tracks.len());
        let thread = number * TRACKS + track + 1;
        if track == TRACKS {
            continue;
        } else if track == tracks.len() {
            tracks.push(Vec::new());
            let name = if track == 0 { title.trim().into() } else { format!("{} (more steps)", title.trim()) };
            let name = Value::from(name);
            _ = write!(
                text,
                ",\n{{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":{thread},\"args\":{{\"name\":{name}}}}}"
            );
        }
        tracks[track].extend((category == "step").then_some(to));
        let (start, length) = (from.0 * MICROSECONDS, to.since(from) * MICROSECONDS);
        _ = write!(text, ",\n{{\"ph\":\"X\",\"name\":{},\"cat\":\"{category}\",", Value::from(name));
        _ = write!(text, "\"pid\":1,\"tid\":{thread},\"ts\":{start},\"dur\":{length}}}");
    }
}
