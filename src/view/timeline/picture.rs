//! Lays a timeline out for one view of it.
//!
//! One axis seldom shows a job well: captures may crowd into the last two minutes of fifteen hours, and a limit may be
//! a hundred times the run. So the first view cuts off what has not happened where it would dwarf what has, and a lens
//! under the bar enlarges whatever is still too small to read.

use super::phases::{Kind, Phase};
use super::track::{self, BAR_HEIGHT};
use super::{Timeline, charts};
use crate::view::draw::axis::{Axis, Span};
use crate::view::draw::{Drawing, Path};
use serde::{Deserialize, Serialize};

/// What has happened keeps at least this share of the first view.
const LEAST_LIVED_SHARE: f64 = 0.4;
/// Anything under this share of the view is put under the lens.
const LENS_SHARE: f64 = 0.2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub drawing: Drawing,
    /// What is in view, and the most that can be.
    pub span: Span,
    pub bounds: Span,
}

impl Timeline {
    fn phases(&self) -> impl Iterator<Item = &Phase> + Clone {
        self.lanes.iter().flat_map(|lane| &lane.phases)
    }

    /// The first view, and the widest.
    fn fit(&self) -> Option<(Span, Span)> {
        let ends = |phase: &Phase| [phase.from, phase.to];
        // With no wait seen yet, the forecast is all there is to show.
        let has_lived = self.phases().any(|phase| phase.kind.has_happened());
        let moments = self
            .lanes
            .iter()
            .flat_map(|lane| &lane.milestones)
            .filter(|(name, _)| *name != "Limit" && !(has_lived && *name == "Forecast start"));
        let lived = (self.phases().filter(|phase| phase.kind.has_happened()).flat_map(ends))
            .chain(moments.map(|(_, time)| *time))
            .chain(self.marks.first().into_iter().chain(self.marks.last()).map(|mark| mark.time))
            .chain(self.events.iter().map(|event| event.time))
            .chain(self.steps.iter().flat_map(|bar| [bar.from, bar.to]));
        let all = Span::around(lived.clone().chain(self.phases().flat_map(ends)))?;
        let lived = Span::around(lived)?;
        let cut = Span { to: lived.to + lived.length() * 0.2, ..lived };
        Some((if lived.length() >= all.length() * LEAST_LIVED_SHARE { all } else { cut }, all.padded(0.02)))
    }

    /// What is too small to read in `view`, and whether that takes in the whole run.
    fn lens(&self, view: Span) -> Option<(Span, bool)> {
        let is_small =
            |span: &Span| span.length() < view.length() * LENS_SHARE && span.to >= view.from && span.from <= view.to;
        let runs = self
            .lanes
            .last()?
            .phases
            .iter()
            .filter(|phase| matches!(phase.kind, Kind::Running(_)))
            .flat_map(|phase| [phase.from, phase.to]);
        let marks = self.marks.first().into_iter().chain(self.marks.last()).map(|mark| mark.time);
        let has_run = runs.clone().next().is_some();
        let both = Span::around(runs.clone().chain(marks.clone())).filter(is_small).map(|span| (span, has_run));
        let captures =
            || Span::around(marks).filter(|span| is_small(span) && self.marks.len() > 1).map(|span| (span, false));
        let run = || Span::around(runs).filter(|span| is_small(&span.padded(0.5))).map(|span| (span.padded(0.1), true));
        both.or_else(captures).or_else(run).map(|(span, is_run)| (span.padded(0.06), is_run))
    }

    /// `None` if the files give no time that can be placed.
    pub fn picture(&self, view: Option<Span>, width: u32, chosen: Option<u32>) -> Option<Picture> {
        let (first, bounds) = self.fit()?;
        let span = view.filter(|view| view.length() > 0.0).unwrap_or(first);
        let mut drawing = Drawing::new(width);
        let mut axis = Axis::new(span, width);
        let mut y = 24.0;
        axis.draw(axis.clock_ticks(), 12.0, y + BAR_HEIGHT, &mut drawing);
        let mut last_bar = y;
        for lane in &self.lanes {
            track::bar(lane, &axis, y, BAR_HEIGHT, &mut drawing);
            last_bar = y;
            y += BAR_HEIGHT + track::milestones(lane, &axis, y + BAR_HEIGHT, &mut drawing);
        }
        y += track::events(&self.events, &axis, y, &mut drawing);

        match self.lens(span).zip(self.lanes.last()) {
            None => y += track::marks(&self.marks, chosen, &axis, y, &mut drawing),
            Some(((lens, is_run), lane)) => {
                let are_marks_in_lens = self.marks.iter().all(|mark| lens.holds(mark.time));
                if !are_marks_in_lens {
                    y += track::marks(&self.marks, chosen, &axis, y, &mut drawing);
                }
                let x = |seconds: f64| axis.x(crate::slurm::time::Time(seconds as i64)).clamp(axis.left, axis.right);
                let (x0, x1) = (x(lens.from) - 2.0, x(lens.to) + 2.0);
                let (right, top) = (f64::from(width) - 1.0, y + 22.0);
                drawing.add("window", Path::default().rect(x0, x1, last_bar - 4.0, BAR_HEIGHT + 8.0));
                drawing.add("beam", Path::default().polygon([(x0, y - 2.0), (x1, y - 2.0), (right, top), (1.0, top)]));
                let inner = Axis { span: lens, left: axis.left + 6.0, right: axis.right - 6.0 };
                y = top + 10.0;
                if self.marks.is_empty() || !are_marks_in_lens {
                    inner.draw(inner.clock_ticks(), y + 8.0, y + 40.0, &mut drawing);
                    y += 18.0;
                }
                let height = if is_run { BAR_HEIGHT - 6.0 } else { 10.0 };
                track::bar(lane, &inner, y, height, &mut drawing);
                y += height + track::milestones(lane, &inner, y + height, &mut drawing);
                if are_marks_in_lens {
                    y += track::marks(&self.marks, chosen, &inner, y, &mut drawing);
                }
                if is_run && self.lanes.len() == 1 {
                    axis = inner;
                    y += self.draw_use(&axis, y, &mut drawing);
                    drawing.add("frame", Path::default().rect(1.0, right, top, y - top));
                    return Some(Picture { drawing: Drawing { height: y as u32 + 2, ..drawing }, span, bounds });
                }
                drawing.add("frame", Path::default().rect(1.0, right, top, y - top));
                y += 8.0;
                // What follows is on the outer axis again.
                if !self.steps.is_empty() || !self.charts.is_empty() {
                    axis.draw(axis.clock_ticks(), y + 12.0, y + 22.0, &mut drawing);
                    y += 22.0;
                }
            }
        }
        y += self.draw_use(&axis, y, &mut drawing);
        Some(Picture { drawing: Drawing { height: y as u32, ..drawing }, span, bounds })
    }

    fn draw_use(&self, axis: &Axis, top: f64, drawing: &mut Drawing) -> f64 {
        let steps = charts::steps(&self.steps, axis, top, drawing);
        self.charts.iter().fold(steps, |height, chart| height + charts::chart(chart, axis, top + height, drawing))
    }
}
