//! Draws one row of a log.

use crate::view::log::search::Piece;
use crate::view::log::window::Row;
use leptos::prelude::*;
use std::ops::Range;

/// What is marked or opened in a log.
#[derive(Clone, Copy)]
pub struct Marks {
    pub cause_line: Option<u32>,
    /// The line that was last gone to.
    pub current: RwSignal<Option<u32>>,
    /// A line of each open fold.
    pub opened: RwSignal<Vec<u32>>,
}

/// A fold keeps its key as it opens and closes, so that its button keeps the focus.
pub fn key(row: &Row) -> Row {
    match row {
        Row::Fold { lines, label, .. } => Row::Fold { lines: lines.clone(), label: label.clone(), is_open: false },
        line => line.clone(),
    }
}

/// `before_fold` is called as a fold is opened or closed.
pub fn draw(row: Row, marks: Marks, before_fold: impl Fn() + 'static) -> AnyView {
    match row {
        Row::Line { number, pieces, is_error } => line(number, pieces, is_error, marks),
        Row::Fold { lines, label, .. } => fold(lines, label, marks.opened, before_fold),
    }
}

fn line(number: u32, pieces: Vec<Piece>, is_error: bool, marks: Marks) -> AnyView {
    let is_cause = marks.cause_line == Some(number);
    let piece =
        |Piece { text, is_match }| if is_match { view! { <mark>{text}</mark> }.into_any() } else { text.into_any() };
    view! {
        <div class:error=is_error class:cause=is_cause class:current=move || marks.current.get() == Some(number)>
            <span class="line-number">{number}</span>
            <code>{pieces.into_iter().map(piece).collect_view()}</code>
        </div>
    }
    .into_any()
}

fn fold(lines: Range<u32>, label: String, opened: RwSignal<Vec<u32>>, before_fold: impl Fn() + 'static) -> AnyView {
    let Range { start, end } = lines;
    let is_inside = move |line: &u32| (start..end).contains(line);
    let is_open = move || opened.read().iter().any(is_inside);
    let toggle = move |_| {
        before_fold();
        if is_open() {
            opened.write().retain(|line| !is_inside(line));
        } else {
            opened.write().push(start);
        }
    };
    view! {
        <div>
            <span class="line-number" />
            <button type="button" class="link" aria-expanded=move || is_open().to_string() on:click=toggle>
                {label}
            </button>
        </div>
    }
    .into_any()
}
