//! A report as Markdown, as plain text, or as one HTML file with no script in it.

use super::{Block, Report, ReportFormat};
use crate::export::markup::{CHART_STYLE, COLOURS, escaped, svg};
use crate::export::plain::{indented, on_one_line};

const PAGE_STYLE: &str = include_str!("../../../style/report.css");

fn markdown(text: &str) -> String {
    let marks = on_one_line(text)
        .chars()
        .map(|c| if r"\`*_[]<>|~&#$@!".contains(c) { format!("\\{c}") } else { c.to_string() })
        .collect::<String>();
    // Addresses would turn into links.
    marks.replace("://", "\\://").replace("www.", "www\\.")
}

fn table(header: &[String], rows: &[Vec<String>], format: ReportFormat) -> String {
    let line = |cells: &[String], tag: &str| {
        let cells = cells.iter();
        match format {
            ReportFormat::Markdown => format!("| {} |", cells.map(|it| markdown(it)).collect::<Vec<_>>().join(" | ")),
            ReportFormat::Text => cells.map(|it| on_one_line(it)).collect::<Vec<_>>().join("\t"),
            ReportFormat::Html => {
                format!("<tr>{}</tr>", cells.map(|it| format!("<{tag}>{}</{tag}>", escaped(it))).collect::<String>())
            }
        }
    };
    let (head, body) = (line(header, "th"), rows.iter().map(|row| line(row, "td")).collect::<Vec<_>>().join("\n"));
    match format {
        ReportFormat::Markdown => format!("{head}\n{}|\n{body}", "|---".repeat(header.len())),
        ReportFormat::Text => format!("{head}\n{body}"),
        ReportFormat::Html => format!("<div class=\"table\"><table>\n{head}\n{body}\n</table></div>"),
    }
}

impl Report {
    pub fn write(&self, format: ReportFormat) -> String {
        let title = match format {
            ReportFormat::Markdown => format!("# {}", markdown(&self.title)),
            ReportFormat::Text => on_one_line(&self.title),
            ReportFormat::Html => format!("<h1>{}</h1>", escaped(&self.title)),
        };
        let blocks = self.blocks.iter().filter_map(|block| block.write(format));
        let body = std::iter::once(title).chain(blocks).collect::<Vec<_>>().join("\n\n") + "\n";
        if format != ReportFormat::Html {
            return body;
        }
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{}</title>\n<style>{COLOURS}{CHART_STYLE}{PAGE_STYLE}</style>\n<main class=\"report\">\n{body}</main>\n</html>\n",
            escaped(&self.title)
        )
    }
}

impl Block {
    fn write(&self, format: ReportFormat) -> Option<String> {
        let each = |items: &[String], write: fn(&str) -> String| {
            items.iter().map(|item| write(item)).collect::<Vec<_>>().join("\n")
        };
        Some(match (self, format) {
            (Self::Heading(text), ReportFormat::Markdown) => format!("## {}", markdown(text)),
            (Self::Heading(text), ReportFormat::Text) => {
                format!("{}\n{}", on_one_line(text), "-".repeat(text.chars().count()))
            }
            (Self::Heading(text), ReportFormat::Html) => format!("<h2>{}</h2>", escaped(text)),
            (Self::Paragraph(text), ReportFormat::Markdown) => markdown(text),
            (Self::Paragraph(text), ReportFormat::Text) => on_one_line(text),
            (Self::Paragraph(text), ReportFormat::Html) => format!("<p>{}</p>", escaped(text)),
            (Self::List(items), ReportFormat::Markdown) => each(items, |item| format!("- {}", markdown(item))),
            (Self::List(items), ReportFormat::Text) => each(items, |item| format!("- {}", on_one_line(item))),
            (Self::List(items), ReportFormat::Html) => {
                format!("<ul>\n{}\n</ul>", each(items, |item| format!("<li>{}</li>", escaped(item))))
            }
            (Self::Code(code), ReportFormat::Html) => format!("<pre>{}</pre>", escaped(code)),
            (Self::Code(code), _) => indented(code),
            (Self::Table { header, rows }, _) => table(header, rows, format),
            (Self::Picture(drawing), ReportFormat::Html) => {
                svg(drawing, "Chart, described in the text that follows", "")
            }
            (Self::Picture(_), _) => return None,
        })
    }
}
