//! SVG, and the escaping that keeps users' text as text in it and in HTML.

use crate::slurm::time::Time;
use crate::view::draw::Drawing;
use crate::view::draw::axis::{MARGIN, Span};
use crate::view::job::JobView;
use crate::view::outcome::Badge;
use crate::view::timeline::Timeline;
use crate::view::timeline::picture::Picture;
use chrono::Datelike;

/// In pixels.
const TIMELINE_WIDTH: u32 = 1200;

/// Both are the page's own style sheets, so that what is saved looks like what was seen.
pub const COLOURS: &str = include_str!("../../style/colours.css");
pub const CHART_STYLE: &str = include_str!("../../style/chart.css");

pub fn escaped(text: &str) -> String {
    // XML has no way to write most control characters.
    let printable = text.replace(|c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    printable.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// `style` goes inside, for a file that stands alone.
pub fn svg(drawing: &Drawing, title: &str, style: &str) -> String {
    let Drawing { width, height, .. } = drawing;
    let shapes = drawing.shapes.iter().map(|shape| {
        let tip = shape.tip.as_ref().map(|tip| format!("<title>{}</title>", escaped(tip))).unwrap_or_default();
        format!("<path class=\"{}\" d=\"{}\">{tip}</path>\n", shape.class, shape.path)
    });
    let labels = drawing.labels.iter().map(|label| {
        format!("<text class=\"{}\" x=\"{}\" y=\"{}\">{}</text>\n", label.class, label.x, label.y, escaped(&label.text))
    });
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart\" role=\"img\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         <title>{}</title>\n{style}<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n{}</svg>\n",
        escaped(title),
        shapes.chain(labels).collect::<String>()
    )
}

/// Always in the light colours, since a picture is pasted into pages of its own.
pub fn timeline_file(job: &JobView, timeline: &Timeline, view: Option<Span>) -> Option<String> {
    let Picture { mut drawing, span, .. } = timeline.picture(view, TIMELINE_WIDTH, None)?;
    let (pool, year) = (job.job.pool(), Time(span.from as i64).civil().year());
    let name = job.title().map(|name| format!(" {name}")).unwrap_or_default();
    let outcome = Badge::new(job.latest.state, job.latest.exit).text;
    let title = format!("Job {}{name}: {outcome}. {year}, in {}", job.summary.written_id(pool), timeline.clock);
    drawing.height += 28;
    drawing.label("strong", MARGIN, f64::from(drawing.height) - 9.0, &title);
    Some(svg(&drawing, &title, &format!("<style>{}{}</style>\n", escaped(COLOURS), escaped(CHART_STYLE))))
}
