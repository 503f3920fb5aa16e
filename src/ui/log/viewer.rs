//! One log: its rows, and the ways to move among them.

use super::rows::{self, Marks};
use super::scroll::Scroller;
use crate::session::log::{FindQuery, WindowQuery};
use crate::store::record::{Place, SourceId};
use crate::ui::browser::{focus, is_in, on_key};
use crate::ui::client::{Client, Query, query};
use crate::ui::parts::search_box;
use crate::view::log::layout::Anchor;
use crate::view::log::search::Direction::{self, Next, Previous};
use crate::view::log::search::Target;
use crate::view::log::window::LogWindow;
use leptos::prelude::*;
use leptos::task::{spawn_local, tick};
use web_sys::KeyboardEvent;

/// How far down the frame a line is put when it is gone to. What led up to it is above.
const LINE_SHARE: f64 = 0.55;

#[derive(Clone, Copy)]
struct Log {
    client: Client,
    source: SourceId,
    scroller: Scroller,
    marks: Marks,
    anchor: RwSignal<Anchor>,
    /// Whether to scroll to the anchor once its window is here. Otherwise a new window leaves the rows where they are.
    is_jumping: RwSignal<bool>,
    search: RwSignal<String>,
    is_searching: RwSignal<bool>,
    note: RwSignal<String>,
}

impl Log {
    fn request(self) -> WindowQuery {
        WindowQuery {
            source: self.source,
            anchor: self.anchor.get(),
            pinned: self.marks.cause_line.into_iter().chain(self.marks.current.get()).collect(),
            opened: self.marks.opened.get(),
            search: self.search.get(),
        }
    }

    fn jump(self, anchor: Anchor) {
        self.anchor.set(anchor);
        self.is_jumping.set(true);
    }

    fn go_to_line(self, line: u32) {
        self.marks.current.set(Some(line));
        self.jump(Anchor::Line(line));
    }

    fn go_to_cause(self) {
        if let Some(line) = self.marks.cause_line {
            self.note.set(String::new());
            self.go_to_line(line);
        }
    }

    fn show(self, window: Option<LogWindow>) {
        let top_row = self.scroller.rows_in_sight().start;
        let arrived = window.as_ref().filter(|window| self.is_jumping.get() && window.anchor == self.anchor.get());
        let goal = arrived.map(|window| window.anchor_row);
        self.scroller.window.set(window);
        spawn_local(async move {
            // By then the rows have been drawn, or the view has been closed.
            tick().await;
            if self.anchor.is_disposed() {
                return;
            }
            untrack(|| match goal {
                Some(row) => {
                    self.scroller.scroll_to(row.into(), LINE_SHARE);
                    self.is_jumping.update_untracked(|is_jumping| *is_jumping = false);
                }
                None => self.scroller.scroll_to(top_row, 0.0),
            });
        });
    }

    fn on_scroll(self) {
        if !self.is_jumping.get()
            && let Some(row) = self.scroller.row_to_load()
        {
            self.anchor.set(Anchor::Row(row));
        }
    }

    /// An opened fold pushes the lines below it away, and a window around one of those would leave the frame empty.
    fn anchor_in_sight(self) {
        self.anchor.set(Anchor::Row(self.scroller.rows_in_sight().start as u32));
    }

    /// A search starts from the current line while that is in sight, and otherwise takes in all that is.
    fn starting_line(self, direction: Direction) -> u32 {
        let in_sight = self.scroller.lines_in_sight().unwrap_or(1..1);
        match (self.marks.current.get(), direction) {
            (Some(line), _) if in_sight.contains(&line) || self.is_jumping.get() => line,
            (_, Next) => in_sight.start - 1,
            (_, Previous) => in_sight.end,
        }
    }

    fn find(self, target: Target, direction: Direction) {
        if self.is_searching.get() || target == Target::Text(String::new()) {
            return;
        }
        let request = FindQuery { source: self.source, target, from: self.starting_line(direction), direction };
        self.is_searching.set(true);
        spawn_local(async move {
            let answer = self.client.ask(request).await;
            if self.anchor.is_disposed() {
                return;
            }
            self.is_searching.set(false);
            if let Some(line) = answer.as_ref().ok().and_then(|found| found.line) {
                self.go_to_line(line);
            }
            self.note.set(answer.map_or_else(|why| why, |found| found.note));
        });
    }

    fn find_match(self, direction: Direction) {
        self.find(Target::Text(self.search.get()), direction);
    }

    fn set_search(self, text: String) {
        self.search.set(text);
        self.note.set(String::new());
    }

    /// Returns whether it used the key.
    fn on_key(self, key: &str, event: &KeyboardEvent) -> bool {
        match key {
            "/" => return focus(".log input[type=search]"),
            "e" => self.find(Target::Error, Next),
            "E" => self.find(Target::Error, Previous),
            "n" => self.find_match(Next),
            "N" => self.find_match(Previous),
            "c" => self.go_to_cause(),
            "Home" if is_in(event, ".log-lines") => self.jump(Anchor::Row(0)),
            "End" if is_in(event, ".log-lines") => self.jump(Anchor::End),
            _ => return false,
        }
        true
    }
}

/// `length` is set to how many lines the log has, once that is known.
#[component]
pub fn Viewer(
    source: SourceId,
    cause_line: Option<u32>,
    wanted: RwSignal<Option<Place>>,
    length: RwSignal<String>,
) -> impl IntoView {
    let log = Log {
        client: expect_context(),
        source,
        scroller: Scroller::new(),
        marks: Marks { cause_line, current: RwSignal::new(cause_line), opened: RwSignal::default() },
        anchor: RwSignal::new(cause_line.map_or(Anchor::End, Anchor::Line)),
        is_jumping: RwSignal::new(true),
        search: RwSignal::default(),
        is_searching: RwSignal::default(),
        note: RwSignal::default(),
    };
    Effect::new(move || {
        if let Some(place) = wanted.get().filter(|place| place.source == source) {
            log.go_to_line(place.line);
            wanted.set(None);
        }
    });
    let answer: Query<LogWindow> = query(move || Some(log.request()));
    Effect::new(move || {
        log.is_jumping.track();
        let window = answer.value.get();
        length.set(window.as_ref().map(|window| format!(" · {}", window.length)).unwrap_or_default());
        untrack(|| log.show(window));
    });
    // What was typed may be a name.
    Effect::watch(move || log.client.is_hiding.get(), move |_, _, _| log.set_search(String::new()), false);
    on_key(move |key, event| log.on_key(key, event));

    let message = move || match (answer.error.get(), answer.map(|window| window.line_count)) {
        (Some(why), _) => Some(why),
        (None, None) => Some("Reading…".into()),
        (None, Some(0)) => Some("The file is empty.".into()),
        (None, Some(_)) => None,
    };
    view! {
        {controls(log)}
        {move || message().map(|message| view! { <p class="quiet log-message">{message}</p> })}
        {lines(log)}
    }
}

fn lines(log: Log) -> impl IntoView {
    let Scroller { frame, rows, window } = log.scroller;
    let digits = move || window.read().as_ref().map_or(1, |window| window.line_count.to_string().len());
    view! {
        <div
            class="log-lines"
            tabindex="0"
            role="group"
            aria-label="Lines of the log"
            style=("--digits", move || digits().to_string())
            node_ref=frame
            on:scroll=move |_| log.on_scroll()
        >
            <div class="log-space" style:height=move || format!("{}px", log.scroller.extent().space_above()) />
            <div class="log-rows" node_ref=rows>
                <For
                    each=move || window.read().as_ref().map(|window| window.rows.clone()).unwrap_or_default()
                    key=rows::key
                    children=move |row| rows::draw(row, log.marks, move || log.anchor_in_sight())
                />
            </div>
            <div class="log-space" style:height=move || format!("{}px", log.scroller.extent().space_below()) />
        </div>
    }
}

fn controls(log: Log) -> impl IntoView {
    let has_errors = Signal::derive(move || log.scroller.window.read().as_ref().is_some_and(|it| it.has_errors));
    let has_search = Signal::derive(move || !log.search.read().is_empty());
    let on_enter = move |event: KeyboardEvent| {
        if event.key() == "Enter" && is_in(&event, "input") {
            log.find_match(if event.shift_key() { Previous } else { Next });
        }
    };
    let to_cause = move |_| {
        view! {
            <button type="button" title="Go to the cause (C)" on:click=move |_| log.go_to_cause()>
                "Cause"
            </button>
        }
    };
    view! {
        <div class="bar log-controls screen-only">
            <span class="quiet" aria-live="polite">
                {move || if log.is_searching.get() { "Searching…".into() } else { log.note.get() }}
            </span>
            {log.marks.cause_line.map(to_cause)}
            <span class="log-steps">
                {step("↑ Error", "Previous error", "Shift+E", has_errors, move || log.find(Target::Error, Previous))}
                {step("↓ Error", "Next error", "E", has_errors, move || log.find(Target::Error, Next))}
            </span>
            <span class="log-steps log-search" on:keydown=on_enter>
                {search_box("Search the log", log.search.into(), move |text| log.set_search(text))}
                {step("↑", "Previous match", "Shift+N", has_search, move || log.find_match(Previous))}
                {step("↓", "Next match", "N", has_search, move || log.find_match(Next))}
            </span>
        </div>
    }
}

fn step(
    text: &'static str,
    label: &'static str,
    key: &'static str,
    is_enabled: Signal<bool>,
    act: impl Fn() + Send + 'static,
) -> AnyView {
    view! {
        <button
            type="button"
            aria-label=label
            title=format!("{label} ({key})")
            aria-disabled=move || (!is_enabled.get()).to_string()
            on:click=move |_| act()
        >
            {text}
        </button>
    }
    .into_any()
}
