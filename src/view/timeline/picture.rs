//! Lays a timeline out for one view of it.
//!
//! One axis seldom shows a job well: captures may crowd into the last two minutes of fifteen hours, and a limit may be
//! a hundred times the run. So the first view cuts off what has not happened where it would dwarf what has, and a lens
//! enlarges what is still too small to read.

use super::canvas::Canvas;
use super::phases::{Milestone, Phase};
use super::{Timeline, charts, marks, steps, track};
use crate::slurm::time::{MINUTE, Time};
use crate::view::draw::Drawing;
use crate::view::draw::axis::Span;
use serde::{Deserialize, Serialize};

/// What has happened keeps at least this share of the first view.
const LEAST_PAST_SHARE: f64 = 0.4;
/// Anything under this share of the view is put under the lens.
const LENS_SHARE: f64 = 0.2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub drawing: Drawing,
    /// What is in view, and the most that can be.
    pub span: Span,
    pub bounds: Span,
    /// Where the axis starts and ends, in pixels.
    pub left: f64,
    pub right: f64,
}

impl Timeline {
    fn phases(&self) -> impl Iterator<Item = &Phase> + Clone {
        self.lanes.iter().flat_map(|lane| &lane.phases)
    }

    /// The first and last moments of everything that has happened.
    fn past_times(&self) -> Vec<Time> {
        let mut times = Vec::new();
        for phase in self.phases().filter(|phase| phase.kind.has_happened()) {
            times.extend([phase.from, phase.to]);
        }
        // With no wait seen yet, the forecast is all there is to show.
        let shows_forecast = times.is_empty();
        for moment in self.lanes.iter().flat_map(|lane| &lane.moments) {
            match moment.milestone {
                Milestone::Limit => {}
                Milestone::ForecastStart if !shows_forecast => {}
                _ => times.push(moment.time),
            }
        }
        times.extend(self.capture_times());
        times.extend(self.events.iter().map(|event| event.time));
        times.extend(self.use_times());
        times
    }

    fn capture_times(&self) -> impl Iterator<Item = Time> + Clone {
        self.marks.first().into_iter().chain(self.marks.last()).map(|mark| mark.time)
    }

    /// Where each step and each line of a chart starts and ends.
    fn use_times(&self) -> impl Iterator<Item = Time> + Clone {
        let lines = self.charts.iter().flat_map(|chart| &chart.lines);
        let ends = lines.flat_map(|line| line.points.first().into_iter().chain(line.points.last()));
        self.steps.iter().flat_map(|step| [step.from, step.to]).chain(ends.map(|point| point.time))
    }

    /// The steps and charts, if they are too small to read in `view`: a run of a minute after a day's wait.
    fn lens_on_use(&self, view: Span) -> Option<Span> {
        if self.use_times().min() == self.use_times().max() {
            return None;
        }
        let with_captures = Span::around(self.use_times().chain(self.capture_times()))?;
        lens(with_captures, view).or_else(|| lens(Span::around(self.use_times())?, view))
    }

    /// The captures, if there are several and they are too close to tell apart in `view`.
    fn lens_on_captures(&self, view: Span) -> Option<Span> {
        if self.capture_times().min() == self.capture_times().max() {
            return None;
        }
        lens(Span::around(self.capture_times())?, view)
    }

    /// Whether the files give one moment at most, as with a log whose last lines say when the job was killed.
    fn is_blank(&self, past: Span) -> bool {
        let has_shapes = self.phases().next().is_some() || self.use_times().next().is_some() || !self.marks.is_empty();
        !has_shapes && past.length() < MINUTE as f64
    }

    /// `None` if there is nothing to draw.
    pub fn picture(&self, view: Option<Span>, width: u32, chosen: Option<u32>) -> Option<Picture> {
        let past_times = self.past_times();
        let past = Span::around(past_times.iter().copied())?;
        if self.is_blank(past) {
            return None;
        }
        let all = Span::around(past_times.into_iter().chain(self.phases().flat_map(|phase| [phase.from, phase.to])))?;
        let span = match view {
            Some(view) if view.length() > 0.0 => view,
            _ if past.length() >= all.length() * LEAST_PAST_SHARE => all,
            _ => Span { to: past.to + past.length() * 0.25, ..past },
        };

        let mut canvas = Canvas::new(span, width, !self.charts.is_empty());
        canvas.draw_scale();
        for lane in &self.lanes {
            track::draw_lane(lane, &mut canvas);
        }
        track::draw_events(&self.events, &mut canvas);
        match self.lens_on_use(span) {
            Some(lens) => {
                let are_captures_inside = self.capture_times().all(|time| lens.holds(time));
                if !are_captures_inside {
                    marks::draw(&self.marks, chosen, &mut canvas);
                }
                canvas.magnify(lens);
                canvas.draw_scale();
                self.draw_use(&mut canvas);
                if are_captures_inside {
                    marks::draw(&self.marks, chosen, &mut canvas);
                }
            }
            None => {
                self.draw_use(&mut canvas);
                if let Some(lens) = self.lens_on_captures(span) {
                    canvas.magnify(lens);
                }
                marks::draw(&self.marks, chosen, &mut canvas);
            }
        }
        let (left, right) = (canvas.axis.left, canvas.axis.right);
        Some(Picture { drawing: canvas.finish(), span, bounds: all.padded(0.02), left, right })
    }

    fn draw_use(&self, canvas: &mut Canvas) {
        steps::draw(&self.steps, canvas);
        for chart in &self.charts {
            charts::draw(chart, canvas);
        }
    }
}

/// What a lens on `subject` shows, if it needs one.
fn lens(subject: Span, view: Span) -> Option<Span> {
    let is_in_view = subject.to >= view.from && subject.from <= view.to;
    (is_in_view && subject.length() < view.length() * LENS_SHARE).then(|| subject.padded(0.06))
}
