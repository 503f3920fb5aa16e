//! A file's text around one line.

use super::client::{Query, query};
use super::parts::button;
use crate::session::files::{CONTEXT_LINES, SourceQuery, SourceText};
use crate::store::record::Place;
use leptos::prelude::*;

/// How far the buttons move.
const PAGE_LINES: u32 = 2 * CONTEXT_LINES;

#[component]
pub fn Source(place: Place) -> impl IntoView {
    // The line in the middle of those that are shown.
    let middle = RwSignal::new(place.line);
    let text: Query<SourceText> = query(move || Some(SourceQuery { place: Place { line: middle.get(), ..place } }));
    Effect::new(move || {
        text.value.track();
        request_animation_frame(scroll_to_marked_line);
    });
    move || match (text.error.get(), text.value.get()) {
        (Some(error), _) => view! { <p>{error}</p> }.into_any(),
        (None, Some(text)) => excerpt(text, place.line, middle),
        (None, None) => view! { <p>"Reading…"</p> }.into_any(),
    }
}

fn excerpt(text: SourceText, marked: u32, middle: RwSignal<u32>) -> AnyView {
    let has_earlier = text.lines.first().is_some_and(|(number, _)| *number > 1);
    let show_earlier = move || middle.update(|line| *line = line.saturating_sub(PAGE_LINES).max(CONTEXT_LINES));
    let show_later = move || middle.update(|line| *line += PAGE_LINES);
    view! {
        <div class="bar">
            <strong>{text.name}</strong>
            <span class="quiet">{format!("line {marked}")}</span>
            <span class="push" />
            {has_earlier.then(|| button("", "Earlier lines", show_earlier))}
            {text.has_more.then(|| button("", "Later lines", show_later))}
        </div>
        {numbered_lines(text.lines, marked)}
    }
    .into_any()
}

fn numbered_lines(lines: Vec<(u32, String)>, marked: u32) -> AnyView {
    if lines.is_empty() {
        return view! { <p>"There are no lines here."</p> }.into_any();
    }
    let line = |(number, text): (u32, String)| {
        view! {
            <div class:marked=number == marked>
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

/// Puts it a third of the way down. Lines that don't include it are shown from their top.
fn scroll_to_marked_line() {
    let find = |selector| document().query_selector(selector).ok().flatten();
    let Some(frame) = find("dialog .source") else { return };
    let top = match find("dialog .marked") {
        Some(line) => {
            let offset = line.get_bounding_client_rect().y() - frame.get_bounding_client_rect().y();
            frame.scroll_top() + offset as i32 - frame.client_height() / 3
        }
        None => 0,
    };
    frame.set_scroll_top(top);
}
