//! The Log tab: the end of each of the job's logs.

use super::Job;
use crate::store::record::Place;
use crate::ui::parts::source_link;
use crate::ui::source::numbered_lines;
use crate::view::overview::LogTail;
use leptos::prelude::*;

pub(super) fn tab(job: Job) -> AnyView {
    let logs = Memo::new(move |_| job.overview.map(|overview| overview.logs.clone()).unwrap_or_default());
    (move || logs.get().into_iter().map(tail).collect_view()).into_any()
}

fn tail(log: LogTail) -> AnyView {
    let section = NodeRef::<leptos::html::Div>::new();
    section.on_load(|section| {
        request_animation_frame(move || {
            if let Some(lines) = section.last_element_child() {
                lines.set_scroll_top(lines.scroll_height());
            }
        });
    });
    let end = Place { source: log.source, line: log.lines.last().map_or(1, |(line, _)| *line) };
    let lines = match log.lines.is_empty() {
        true => view! { <p class="quiet">"The file is empty."</p> }.into_any(),
        false => numbered_lines(log.lines, None),
    };
    view! {
        <div class="log" node_ref=section>
            <p>"The end of " {source_link("link", log.name, end)}</p>
            {lines}
        </div>
    }
    .into_any()
}
