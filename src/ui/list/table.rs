//! The table and Gantt chart in one. Only the rows on screen exist.

use super::controls::{AlignmentChoice, Controls};
use super::distributions::DistributionCharts;
use super::head::{grid_tracks, heading, widened};
use super::row::row;
use super::scroll::{ROW_HEIGHT, Scroller};
use super::{FilterState, ListState, toggle};
use crate::session::list::{NextFailureQuery, RowsQuery};
use crate::ui::browser::{is_in, on_key, width_of};
use crate::ui::chart::Chart;
use crate::ui::client::{Client, Query, query};
use crate::ui::route::{Page, Router};
use crate::ui::zoom::Zoom;
use crate::view::format::with_commas;
use crate::view::list::dashboard::Dashboard;
use crate::view::list::rows::{Column, Content, Rows, Window};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, WheelEvent};

/// Rows kept beyond each edge, so that a scroll does not show a gap while the next are on their way.
const SPARE_ROWS: u32 = 2;

/// The table is never taller than this, and is shorter until it has its rows.
fn window_height() -> f64 {
    window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(1000.0)
}

#[derive(Clone, Copy)]
struct Table {
    client: Client,
    router: Router,
    state: ListState,
    frame: NodeRef<Div>,
    scroller: Scroller,
    rows: Query<Rows>,
    total: Memo<u32>,
}

impl Table {
    fn new(axis: NodeRef<Div>) -> Self {
        let (client, router, state): (Client, Router, ListState) =
            (expect_context(), expect_context(), expect_context());
        let (frame, bar_width, count) = (NodeRef::new(), width_of(axis), RwSignal::new(0));
        let total = Memo::new(move |_| count.get());
        let scroller = Scroller::new(frame, total);
        let rows: Query<Rows> = query(move || {
            let window = Window {
                first: (scroller.top_row() as u32 / SPARE_ROWS).saturating_sub(1) * SPARE_ROWS,
                count: (window_height() / ROW_HEIGHT) as u32 + 2 * SPARE_ROWS,
                columns: state.columns.get(),
                alignment: state.alignment.get(),
                view: state.view.get(),
                bar_width: bar_width.get()?,
            };
            Some(RowsQuery { list: router.list.get(), window })
        });
        Effect::new(move || count.set(rows.map(|rows| rows.total).unwrap_or(0)));
        Self { client, router, state, frame, scroller, rows, total }
    }

    fn take_focus(self) {
        let Some(frame) = self.frame.try_get_untracked().flatten() else { return };
        _ = frame.focus();
        if frame.get_bounding_client_rect().bottom() > window_height() {
            frame.scroll_into_view_with_bool(false);
        }
    }

    fn move_to(self, row: u32) {
        let row = row.min(self.total.get_untracked().saturating_sub(1));
        self.state.cursor.set(Some(row));
        untrack(|| self.scroller.bring_into_view(row));
        self.take_focus();
    }

    /// Returns whether it used the key.
    fn on_key(self, key: &str, event: &KeyboardEvent) -> bool {
        let cursor = self.state.cursor.get_untracked();
        let is_in_table = is_in(event, ".jobs") && !is_in(event, ".zoomable");
        let is_on_control = is_in(event, "a, button, input, summary, path");
        let next = || cursor.map_or_else(|| self.scroller.top_row().ceil() as u32, |row| row + 1);
        let previous = cursor.unwrap_or(0).saturating_sub(1);
        match (key, self.rows.map(|rows| Some(rows.get(cursor?)?.content.clone())).flatten()) {
            ("j", _) => self.move_to(next()),
            ("k", _) => self.move_to(previous),
            ("ArrowDown", _) if is_in_table => self.move_to(next()),
            ("ArrowUp", _) if is_in_table => self.move_to(previous),
            ("Home", _) if is_in_table => self.move_to(0),
            ("End", _) if is_in_table => self.move_to(u32::MAX),
            ("e", _) => self.client.attempt(async move {
                self.move_to(
                    self.client.ask(NextFailureQuery { list: self.router.list.get_untracked(), after: cursor }).await?,
                );
                Ok("")
            }),
            ("x", Some(Content::Job(job))) => self.state.selected.update(|selected| toggle(selected, &job.address)),
            ("Enter", Some(Content::Job(job))) if !is_on_control => self.router.go(Page::Job(job.address)),
            ("Enter", Some(Content::Group(group))) if !is_on_control => {
                self.router.list.update(|list| toggle(&mut list.opened, &group.term));
            }
            _ => return false,
        }
        true
    }

    /// Keeps the filter's state, the cursor and the zoom in step with the rows.
    fn follow(self, filter: FilterState, dashboard: Query<Dashboard>) {
        let Self { rows, state, router, .. } = self;
        Effect::new(move || {
            let error = rows.error.get();
            // The rows of an earlier filter must not pass for this one's.
            if error.is_some() {
                rows.value.set(None);
            }
            filter.error.set(error);
        });
        Effect::new(move || filter.answered.set(rows.map(|rows| rows.filter.clone())));
        let order =
            Memo::new(move |_| router.list.with(|list| (list.filter.clone(), list.sort.clone(), list.grouping)));
        Effect::watch(move || order.track(), move |_, _, _| state.cursor.set(None), false);
        Effect::watch(move || filter.typed.track(), move |_, _, _| state.view.set(None), false);
        // Coming back from a job, the keys go on from its row, once what stands above the table has been drawn.
        let is_in_place = Memo::new(move |_| self.total.get() > 0 && dashboard.value.read().is_some());
        Effect::new(move || {
            if is_in_place.get() && state.cursor.get_untracked().is_some() {
                request_animation_frame(move || self.take_focus());
            }
        });
    }
}

/// A printed page has only the rows that were on screen.
fn print_note(rows: &Rows) -> Option<String> {
    let shown = rows.indexes();
    if shown.len() == rows.total as usize {
        return None;
    }
    let [first, last, total] = [shown.start + 1, shown.end, rows.total].map(|row| with_commas(row.into()));
    Some(format!("Only rows {first} to {last} of {total} are printed. Export CSV has them all."))
}

#[component]
pub fn JobTable(filter: FilterState, dashboard: Query<Dashboard>) -> impl IntoView {
    let axis = NodeRef::<Div>::new();
    let table = Table::new(axis);
    let Table { state, frame, scroller, rows, total, .. } = table;
    table.follow(filter, dashboard);
    on_key(move |key, event| table.on_key(key, event));

    let columns = RwSignal::new(Vec::<Column>::new());
    Effect::new(move |had_groups: Option<Option<bool>>| {
        // Groups need wider columns than jobs do, so the widths start afresh when they come or go.
        let has_groups = rows.map(|rows| rows.has_groups);
        let old = if had_groups == Some(has_groups) { columns.get_untracked() } else { Vec::new() };
        let wanted = rows.map(|rows| widened(&old, &rows.columns));
        if let Some(wanted) = wanted.filter(|wanted| *wanted != *columns.read_untracked()) {
            columns.set(wanted);
        }
        has_groups
    });
    let keys = Memo::new(move |_| {
        rows.map(|rows| rows.columns.iter().map(|column| column.key.clone()).collect::<Vec<_>>()).unwrap_or_default()
    });
    let indexes = Memo::new(move |_| rows.map(Rows::indexes).unwrap_or_default());
    let alignment = Memo::new(move |_| rows.map(|rows| rows.alignment).flatten());
    let has_many = Memo::new(move |_| dashboard.map(|dashboard| dashboard.has_many) == Some(true));
    let zoom = Zoom::new(state.view, Signal::derive(move || rows.map(|rows| (rows.span, rows.bounds))), axis);
    let is_on_bars = move |event: &web_sys::Event| is_in(event, ".bars, .zoomable");
    let on_wheel = move |event: WheelEvent| {
        if is_in(&event, ".zoomable") || (is_on_bars(&event) && (event.ctrl_key() || event.shift_key())) {
            zoom.on_wheel(event);
        } else {
            scroller.on_wheel(&event);
        }
    };
    let on_pointerdown = move |event: web_sys::PointerEvent| {
        if is_on_bars(&event) {
            zoom.on_down(event);
        }
    };
    let cursor_id =
        move || state.cursor.get().filter(|row| indexes.read().contains(row)).map(|row| format!("row-{row}"));
    view! {
        <div class="bar controls">
            <Controls columns has_many />
            <Show when=move || alignment.get().is_some()>
                <div class="bar push">
                    <AlignmentChoice shown=alignment />
                    {zoom.buttons()}
                </div>
            </Show>
        </div>
        <Show when=move || state.shows_distributions.get() && filter.error.read().is_none()>
            <DistributionCharts filter />
        </Show>
        <p class="print-only">{move || rows.map(print_note)}</p>
        <div
            class="jobs"
            class:few=move || rows.map(|rows| rows.is_few) == Some(true)
            class:blank=move || total.get() == 0
            role="grid"
            aria-label="Jobs"
            tabindex="0"
            aria-rowcount=move || total.get() + 1
            aria-activedescendant=cursor_id
            style=("--layout", move || grid_tracks(&columns.read()))
            node_ref=frame
            on:scroll=move |_| scroller.on_scroll()
            on:wheel=on_wheel
            on:pointerdown=on_pointerdown
            on:pointermove=move |event| zoom.on_move(event)
            on:pointerup=move |event| zoom.on_up(event)
            on:pointercancel=move |event| zoom.on_up(event)
        >
            <div role="row" class="head" aria-rowindex="1">
                <div role="columnheader">
                    <span class="unseen">"Ticked"</span>
                </div>
                <For each=move || columns.get() key=|column| column.key.clone() children=|column| heading(column.key) />
                <div
                    role="columnheader"
                    class="zoomable"
                    tabindex="0"
                    aria-label="Time. The arrow keys zoom and pan."
                    node_ref=axis
                >
                    <Chart
                        label="Time"
                        drawing=Signal::derive(move || rows.map(|rows| rows.axis.clone()).unwrap_or_default())
                    />
                </div>
            </div>
            <div role="rowgroup" class="rows" style:height=move || format!("{}px", scroller.height())>
                <div style:top=move || format!("{}px", scroller.offset_of(indexes.read().start))>
                    <For each=move || indexes.get() key=|index| *index children=move |index| row(rows, keys, index) />
                </div>
            </div>
        </div>
        <Show when=move || rows.map(|rows| rows.total) == Some(0)>
            <p>"No jobs match this filter."</p>
        </Show>
    }
}
