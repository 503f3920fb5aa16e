//! Chrome's trace format, which Perfetto opens: one track for each job, in microseconds on the cluster's clock.

use crate::analysis::steps::Step;
use crate::privacy::Redactor;
use crate::slurm::time::Time;
use crate::store::job::Job;
use crate::store::summary::{Label, Summary};
use crate::view::format::counted;

use crate::view::timeline::phases::Lane;
use serde_json::json;
use std::cmp::Reverse;

pub const OPENING: &str = "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"Slurm jobs\"}}";
pub const CLOSING: &str = "\n]}\n";
/// Thread numbers set aside for each job: its own track, those for steps that overlap, and one for what is left out.
const TRACKS: usize = 256;
const NOTE_TRACK: usize = TRACKS - 1;
/// Steps that ran at the same time lie inside each other on one track, up to this deep.
const MAX_DEPTH: usize = 200;
const MICROSECONDS: i64 = 1_000_000;

struct Slice {
    from: Time,
    to: Time,
    name: String,
}

/// Writes the events of one job.
struct Writer<'a> {
    text: &'a mut String,
    first_thread: usize,
}

impl Writer<'_> {
    fn name_track(&mut self, track: usize, name: &str) {
        let (thread, name) = (self.first_thread + track, json!(name));
        *self.text += &format!(
            ",\n{{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":{thread},\"args\":{{\"name\":{name}}}}}"
        );
    }

    fn slice(&mut self, track: usize, category: &str, slice: &Slice) {
        let (thread, name) = (self.first_thread + track, json!(slice.name));
        let (start, length) = (slice.from.0 * MICROSECONDS, slice.to.since(slice.from) * MICROSECONDS);
        *self.text += &format!(
            ",\n{{\"ph\":\"X\",\"name\":{name},\"cat\":\"{category}\",\"pid\":1,\"tid\":{thread},\"ts\":{start},\"dur\":{length}}}"
        );
    }
}

/// `number` is the job's place in the trace.
pub fn write_job(job: Job, summary: &Summary, redactor: Redactor, number: usize, text: &mut String) {
    let (mut phases, mut steps) = (Vec::new(), Vec::new());
    for attempt in &job.attempts() {
        for phase in Lane::new(attempt, None).phases.into_iter().filter(|phase| phase.kind.has_happened()) {
            phases.push(Slice { from: phase.from, to: phase.to, name: phase.name.into() });
        }
        for step in Step::all(attempt) {
            if let Some((from, to)) = step.span() {
                steps.push(Slice { from, to, name: format!("Step {}", step.title(redactor)) });
            }
        }
    }
    phases.sort_by_key(|slice| (slice.from, Reverse(slice.to)));
    steps.sort_by_key(|slice| (slice.from, Reverse(slice.to)));

    let name = summary.label(Label::Title).map(|name| format!(" {}", redactor.text(name))).unwrap_or_default();
    let title = summary.written_id(job.pool()) + &name;
    let mut writer = Writer { text, first_thread: number * TRACKS + 1 };
    if phases.is_empty() && steps.is_empty() {
        return writer.name_track(0, &format!("{title} (not drawn: its files give no times)"));
    }
    writer.name_track(0, &title);
    for phase in &phases {
        writer.slice(0, "job", phase);
    }
    write_steps(&steps, &phases, &title, &mut writer);
}

/// Perfetto drops a slice that overlaps another without lying inside it, so such a step goes on a further track.
fn write_steps(steps: &[Slice], phases: &[Slice], title: &str, writer: &mut Writer) {
    // For each track, the ends of the steps that are open, the innermost last.
    let mut tracks: Vec<Vec<Time>> = vec![Vec::new()];
    let mut left_out: Vec<&Slice> = Vec::new();
    for step in steps {
        let first = if crosses_a_phase(step, phases) { 1 } else { 0 };
        let track = (first..tracks.len()).find(|track| has_room(&mut tracks[*track], step)).unwrap_or(tracks.len());
        if track == NOTE_TRACK {
            left_out.push(step);
            continue;
        }
        if track == tracks.len() {
            tracks.push(Vec::new());
            writer.name_track(track, &format!("{title} (more steps)"));
        }
        tracks[track].push(step.to);
        writer.slice(track, "step", step);
    }
    if let Some(to) = left_out.iter().map(|step| step.to).max() {
        let name = format!("{} left out: too many ran at once", counted(left_out.len() as u64, "step"));
        writer.name_track(NOTE_TRACK, &format!("{title} (incomplete)"));
        writer.slice(NOTE_TRACK, "note", &Slice { from: left_out[0].from, to, name });
    }
}

/// Closes the steps that ended before this one started.
fn has_room(open: &mut Vec<Time>, step: &Slice) -> bool {
    while open.pop_if(|end| *end <= step.from).is_some() {}
    open.len() < MAX_DEPTH && open.last().is_none_or(|end| step.to <= *end)
}

/// `phases` follow one another.
fn crosses_a_phase(step: &Slice, phases: &[Slice]) -> bool {
    let Some(phase) = phases.get(phases.partition_point(|phase| phase.to <= step.from)) else { return false };
    let lies_inside = phase.from <= step.from && step.to <= phase.to;
    phase.from < step.to && !lies_inside
}
