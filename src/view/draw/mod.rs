//! Charts as plain geometry. The page and the SVG export both draw these, and `style/chart.css` colours both.

pub mod axis;

use serde::{Deserialize, Serialize};
use std::fmt::Write;

/// The mean width of a character in a label, in pixels. It errs on the wide side.
const CHARACTER_WIDTH: f64 = 7.3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Choose this record in the field table.
    Choose(u32),
    /// Add these terms to the filter.
    Filter(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// SVG path data.
    pub path: String,
    pub class: String,
    /// Shown on hover and focus, and read out.
    pub tip: Option<String>,
    pub action: Option<Action>,
    pub is_tab_stop: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub x: i32,
    pub y: i32,
    pub text: String,
    pub class: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Drawing {
    pub width: u32,
    pub height: u32,
    pub shapes: Vec<Shape>,
    pub labels: Vec<Label>,
}

pub fn text_width(text: &str) -> f64 {
    text.chars().map(|c| if c >= '\u{2e80}' { 2.0 } else { 1.0 }).sum::<f64>() * CHARACTER_WIDTH
}

/// To a tenth of a pixel.
fn rounded(coordinate: f64) -> f32 {
    ((coordinate * 10.0).round() / 10.0) as f32
}

#[derive(Default)]
pub struct Path(String);

impl Path {
    fn to(&mut self, command: char, x: f64, y: f64) -> &mut Self {
        // Writing to a String cannot fail.
        let _ = write!(self.0, "{command}{} {}", rounded(x), rounded(y));
        self
    }

    /// Starts the path, or draws on to a point.
    pub fn point(&mut self, x: f64, y: f64) {
        self.to(if self.0.is_empty() { 'M' } else { 'L' }, x, y);
    }

    pub fn line(mut self, x0: f64, y0: f64, x1: f64, y1: f64) -> Self {
        self.to('M', x0, y0).to('L', x1, y1);
        self
    }

    pub fn polygon(mut self, corners: [(f64, f64); 4]) -> Self {
        for ((x, y), command) in corners.into_iter().zip("MLLL".chars()) {
            self.to(command, x, y);
        }
        self.0.push('Z');
        self
    }

    pub fn rect(self, x0: f64, x1: f64, top: f64, height: f64) -> Self {
        self.polygon([(x0, top), (x1, top), (x1, top + height), (x0, top + height)])
    }

    pub fn circle(mut self, x: f64, y: f64, radius: u32) -> Self {
        let across = radius * 2;
        self.to('M', x - f64::from(radius), y).0 +=
            &format!("a{radius} {radius} 0 1 0 {across} 0a{radius} {radius} 0 1 0 -{across} 0");
        self
    }

    /// Diagonal lines that fill a rectangle.
    pub fn hatch(self, x0: f64, x1: f64, top: f64, height: f64) -> Self {
        let feet = (0..).map(|index| x0 - height + f64::from(index) * 9.0).take_while(|foot| *foot < x1);
        feet.fold(self, |path, foot| {
            let (from, to) = ((x0 - foot).max(0.0), (x1 - foot).min(height));
            path.line(foot + from, top + height - from, foot + to, top + height - to)
        })
    }
}

impl Shape {
    pub fn tip(&mut self, tip: String) -> &mut Self {
        self.tip = Some(tip);
        self.is_tab_stop = true;
        self
    }
}

impl Drawing {
    pub fn new(width: u32) -> Self {
        Self { width, ..Self::default() }
    }

    pub fn add(&mut self, class: &str, path: Path) -> &mut Shape {
        self.shapes.push(Shape { path: path.0, class: class.into(), ..Shape::default() });
        let last = self.shapes.len() - 1;
        &mut self.shapes[last]
    }

    pub fn label(&mut self, class: &str, x: f64, y: f64, text: impl Into<String>) {
        self.labels.push(Label { x: x.round() as i32, y: y.round() as i32, text: text.into(), class: class.into() });
    }
}

/// Keeps the labels of one row from running into each other, or off the drawing.
pub struct Row {
    taken: Vec<(f64, f64)>,
    width: f64,
}

impl Row {
    pub fn new(drawing: &Drawing) -> Self {
        Self { taken: Vec::new(), width: drawing.width.into() }
    }

    /// Claims `length` pixels at `x`. `lean` is 0 to start there, 0.5 to centre and 1 to end. Returns the left edge.
    pub fn claim(&mut self, x: f64, length: f64, lean: f64) -> Option<f64> {
        const GAP: f64 = 8.0;
        let left = (x - length * lean).min(self.width - length - 3.0).max(3.0);
        let is_free = length <= self.width
            && self.taken.iter().all(|(from, to)| left + length + GAP <= *from || to + GAP <= left);
        if !is_free {
            return None;
        }
        self.taken.push((left, left + length));
        Some(left)
    }
}
