//! A file's text around one line.

use super::client::{Query, query};
use super::parts::button;
use crate::session::files::CONTEXT_LINES;
use crate::session::files::{SourceQuery, SourceText};
use crate::store::record::Place;
use leptos::prelude::*;

fn numbered_lines(lines: Vec<(u32, String)>, marked: Option<u32>) -> AnyView {
    let line = |(number, text): (u32, String)| {
        view! {
            <div class:marked=Some(number) == marked>
                <span>{number}</span>
                <code>{text}</code>
            </div>
        }
    };
    view! {
        <div class="source" tabindex="0" role="group" aria-label="Lines of the file">
            {lines.into_iter().map(line).collect_view()}
        </div>
    }
    .into_any()
}

#[component]
pub fn Source(place: Place) -> impl IntoView {
    let middle = RwSignal::new(place.line);
    let text: Query<SourceText> = query(move || Some(SourceQuery { place: Place { line: middle.get(), ..place } }));
    Effect::new(move || {
        text.value.track();
        request_animation_frame(|| {
            let find = |selector| document().query_selector(selector).ok().flatten();
            if let Some(lines) = find("dialog .source") {
                let offset = find("dialog .marked")
                    .map(|line| line.get_bounding_client_rect().y() - lines.get_bounding_client_rect().y());
                lines.set_scroll_top(
                    offset.map_or(0, |offset| lines.scroll_top() + offset as i32 - lines.client_height() / 3),
                );
            }
        });
    });
    let page = 2 * CONTEXT_LINES;
    let shown = move |text: SourceText| {
        let has_earlier = text.lines.first().is_some_and(|(line, _)| *line > 1);
        view! {
            <div class="bar">
                <strong>{text.name}</strong>
                <span class="quiet">{format!("line {}", place.line)}</span>
                <span class="push" />
                {has_earlier
                    .then(|| button(
                        "",
                        "Earlier lines",
                        move || middle.update(|line| *line = line.saturating_sub(page).max(CONTEXT_LINES)),
                    ))}
                {text.has_more.then(|| button("", "Later lines", move || middle.update(|line| *line += page)))}
            </div>
            {if text.lines.is_empty() {
                view! { <p>"There are no lines here."</p> }.into_any()
            } else {
                numbered_lines(text.lines, Some(place.line))
            }}
        }
    };
    move || match (text.error.get(), text.value.get()) {
        (None, Some(text)) => shown(text).into_any(),
        (error, _) => view! { <p>{error.unwrap_or("Reading…".into())}</p> }.into_any(),
    }
}
