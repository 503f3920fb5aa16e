//! The map of nodes by time. Only the rows near those on screen are asked for.

use super::cell;
use super::picture::{Legend, Picture};
use crate::query::nodes::rows::Order;
use crate::session::nodes::{NodeCellQuery, NodeMapQuery};
use crate::ui::browser::width_of;
use crate::ui::client::{Query, query};
use crate::ui::parts::select;
use crate::ui::zoom::{Zoom, share_along, wheel_pixels};
use crate::view::draw::axis::{Axis, Span};
use crate::view::nodes::cell::{Cell, Cursor};
use crate::view::nodes::grid::{Grid, ROW_PIXELS};
use crate::view::nodes::map::{Map, RowLabel, Window};
use crate::view::nodes::paint::Colouring;
use crate::view::nodes::report::Report;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

/// The map's frame is at most this many rows high.
const VISIBLE_ROWS: u32 = 50;
/// Rows are asked for this far above and below, so that scrolling shows no blank.
const SPARE_ROWS: u32 = 16;
const PAGE_ROWS: i64 = 20;
/// A press that moves further than this is a drag, and chooses no cell.
const CLICK_PIXELS: i32 = 4;

const COLOURINGS: &[(&str, Colouring)] = &[
    ("Colour: share allocated", Colouring::Share),
    ("Colour: user", Colouring::User),
    ("Colour: outcome", Colouring::Outcome),
];
const ORDERS: &[(&str, Order)] = &[("Order: name", Order::Name), ("Order: trouble", Order::Trouble)];

fn choice<T: Copy + PartialEq + Send + Sync>(
    label: &'static str,
    options: &'static [(&'static str, T)],
    chosen: RwSignal<T>,
) -> AnyView {
    let place = Signal::derive(move || options.iter().position(|(_, option)| *option == chosen.get()).unwrap_or(0));
    let names = options.iter().map(|(name, _)| name.to_string()).collect();
    select(label, names, place, move |place| chosen.set(options[place].1))
}

/// What is in view, and the cell that is chosen.
#[derive(Clone, Copy)]
struct Viewport {
    frame: NodeRef<Div>,
    axis: NodeRef<Div>,
    rows: NodeRef<Div>,
    row_count: Memo<u32>,
    bounds: Memo<Span>,
    view: RwSignal<Option<Span>>,
    grid: Signal<Grid>,
    top_row: RwSignal<u32>,
    cursor: RwSignal<Option<Cursor>>,
}

impl Viewport {
    fn choose_at(self, event: &MouseEvent) {
        let (Some(axis), Some(rows), grid) = (self.axis.get(), self.rows.get(), self.grid.get()) else { return };
        let time = grid.span.from + share_along(&axis, event.client_x().into()) * grid.span.length();
        let row = (f64::from(event.client_y()) - rows.get_bounding_client_rect().top()) as u32 / ROW_PIXELS;
        self.cursor.set(Some(Cursor { row, span: grid.cell(grid.column(time).into()) }));
    }

    /// Moves the cursor by cells and rows, and keeps it in view. The first key only places it.
    fn step(self, across: i64, down: i64) {
        let (grid, bounds) = (self.grid.get(), self.bounds.get());
        let Some(cursor) = self.cursor.get() else {
            return self.cursor.set(Some(Cursor { row: self.top_row.get(), span: grid.cell(0) }));
        };
        let row = (i64::from(cursor.row) + down).min(i64::from(self.row_count.get()) - 1).max(0) as u32;
        let column = i64::from(grid.column((cursor.span.from + cursor.span.to) / 2.0)) + across;
        let inside = column.clamp(0, i64::from(grid.cells) - 1);
        let mut span = grid.span;
        if inside != column {
            span = span.moved(1.0, 0.0, (column - inside) as f64 / f64::from(grid.cells), bounds);
            self.view.set(Some(span));
        }
        self.cursor.set(Some(Cursor { row, span: Grid { span, ..grid }.cell(inside) }));
        if let Some(frame) = self.frame.get() {
            // The axis covers the top of the frame, by less than two rows.
            let (top, spare) = ((row * ROW_PIXELS) as i32, frame.client_height() - 3 * ROW_PIXELS as i32);
            frame.set_scroll_top(frame.scroll_top().max(top - spare).min(top));
        }
    }

    /// Returns whether it used the key.
    fn on_arrow(self, event: &KeyboardEvent) -> bool {
        let stride = if event.shift_key() { 10 } else { 1 };
        match event.key().as_str() {
            "ArrowLeft" => self.step(-stride, 0),
            "ArrowRight" => self.step(stride, 0),
            "ArrowUp" => self.step(0, -stride),
            "ArrowDown" => self.step(0, stride),
            "PageUp" => self.step(0, -PAGE_ROWS),
            "PageDown" => self.step(0, PAGE_ROWS),
            "Home" => self.step(0, -i64::from(u32::MAX)),
            "End" => self.step(0, u32::MAX.into()),
            "Escape" => self.cursor.set(None),
            _ => return false,
        }
        true
    }

    /// Where there are rows to scroll through, the plain wheel scrolls them.
    fn is_zooming(self, event: &WheelEvent) -> bool {
        let (across, down) = wheel_pixels(event);
        let has_more_rows = self.frame.get().is_some_and(|frame| frame.scroll_height() > frame.client_height());
        !has_more_rows || event.ctrl_key() || event.shift_key() || across.abs() > down.abs()
    }
}

#[component]
pub fn NodeMap(filter: Memo<String>, report: Query<Report>, show_jobs: Callback<String>) -> impl IntoView {
    let (colouring, order) = (RwSignal::new(Colouring::default()), RwSignal::new(Order::default()));
    let (frame, axis, rows) = (NodeRef::<Div>::new(), NodeRef::<Div>::new(), NodeRef::<Div>::new());
    let (view, top_row, cursor) = (RwSignal::new(None::<Span>), RwSignal::new(0_u32), RwSignal::new(None::<Cursor>));
    let row_count = Memo::new(move |_| report.map(|report| report.row_count).unwrap_or(0));
    let bounds =
        Memo::new(move |_| report.map(|report| report.bounds).flatten().unwrap_or(Span { from: 0.0, to: 1.0 }));
    let width = width_of(axis);
    let grid = Signal::derive(move || Grid::new(view.get().unwrap_or(bounds.get()), width.get().unwrap_or(0)));
    let viewport = Viewport { frame, axis, rows, row_count, bounds, view, grid, top_row, cursor };
    let zoom = Zoom::new(view, Signal::derive(move || Some((grid.get().span, bounds.get()))), axis);
    Effect::new(move || {
        bounds.track();
        view.set(None);
    });
    Effect::new(move || {
        // The rows are now other nodes.
        filter.track();
        order.track();
        cursor.set(None);
        frame.get_untracked().inspect(|frame| frame.set_scroll_top(0));
    });

    let map: Query<Map> = query(move || {
        let first_row = (top_row.get() / SPARE_ROWS).saturating_sub(1) * SPARE_ROWS;
        let (order, colouring, row_count) = (order.get(), colouring.get(), VISIBLE_ROWS + 3 * SPARE_ROWS);
        let window = Window { order, colouring, first_row, row_count, view: view.get(), width: width.get()? };
        Some(NodeMapQuery { filter: filter.get(), window })
    });
    let chosen: Query<Option<Cell>> =
        query(move || Some(NodeCellQuery { filter: filter.get(), order: order.get(), cursor: cursor.get()? }));
    let has_cursor = Memo::new(move |_| cursor.read().is_some());
    let cell = move || chosen.value.get().flatten().filter(|_| has_cursor.get());
    let close = move || {
        cursor.set(None);
        frame.get().map(|frame| frame.focus());
    };
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            if let Some(cell) = cell().filter(|cell| !cell.jobs.is_empty()) {
                show_jobs.run(cell.filter);
            }
        } else if !event.alt_key() && !event.meta_key() && viewport.on_arrow(&event) {
            event.prevent_default();
        }
    };
    let on_scroll = move |_| top_row.set(frame.get().map_or(0, |frame| frame.scroll_top().max(0) as u32 / ROW_PIXELS));
    let name_width = move || format!("{}px", report.map(|report| report.name_width).unwrap_or(0));
    let caption = Memo::new(move |_| map.map(|map| map.caption.clone()));
    view! {
        <section class="card nodes">
            <div class="bar">
                <h2>"Nodes over time"</h2>
                {choice("Colour", COLOURINGS, colouring)}
                {choice("Order", ORDERS, order)}
                <span class="quiet push wide-only screen-only">"Click a cell for the jobs that ran there"</span>
                {zoom.buttons()}
            </div>
            <Legend map />
            <div
                class="node-map"
                node_ref=frame
                style=("--row", format!("{ROW_PIXELS}px"))
                style=("--visible-rows", VISIBLE_ROWS.to_string())
                style=("--name", name_width)
                tabindex="0"
                role="application"
                aria-label="Map of nodes by time. The arrow keys choose a cell, Enter lists its jobs, and + and − zoom."
                on:scroll=on_scroll
                on:keydown=on_key
            >
                <div class="times">
                    <div node_ref=axis>{move || width.get().map(|width| ticks(grid.get().span, width))}</div>
                </div>
                <div class="rows" node_ref=rows style:height=move || format!("{}px", row_count.get() * ROW_PIXELS)>
                    <Rows map viewport zoom />
                </div>
            </div>
            <p class="quiet caption">{caption}</p>
            <div class="node-cell" aria-live="polite">
                {move || cell().map(|cell| cell::panel(cell, show_jobs, close))}
            </div>
        </section>
    }
}

fn ticks(span: Span, width: u32) -> AnyView {
    let axis = Axis::new(span, width);
    // In percent, so that on paper they shrink with the map.
    let tick = |(time, text): (_, String)| {
        let left = format!("{}%", 100.0 * axis.x(time) / f64::from(width));
        view! { <span style:left=left>{text}</span> }
    };
    axis.clock_ticks().into_iter().map(tick).collect_view().into_any()
}

/// The rows that the worker last sent, at their place among all the rows.
#[component]
fn Rows(map: Query<Map>, viewport: Viewport, zoom: Zoom) -> impl IntoView {
    let first_row = Memo::new(move |_| map.map(|map| map.first_row).unwrap_or(0));
    let labels = move |read: fn(&RowLabel) -> &String| {
        let label = move |row: &RowLabel| view! { <div class:is-bad=row.is_bad>{read(row).clone()}</div> };
        move || map.map(|map| map.rows.iter().map(label).collect_view())
    };
    let cursor = move || {
        let Cursor { row, span } = viewport.cursor.get()?;
        let top = (i64::from(row) - i64::from(first_row.get())) * i64::from(ROW_PIXELS);
        let grid = viewport.grid.get();
        let left = format!("{}%", grid.share_along(span.from) * 100.0);
        let width = format!("{}%", span.length() / grid.span.length() * 100.0);
        Some(view! { <div class="cursor" style:top=format!("{top}px") style:left=left style:width=width></div> })
    };
    let pressed_at = StoredValue::new(0);
    let on_down = move |event: PointerEvent| {
        pressed_at.set_value(event.client_x());
        zoom.on_down(event);
    };
    let on_click = move |event: MouseEvent| {
        if (event.client_x() - pressed_at.get_value()).abs() < CLICK_PIXELS {
            viewport.choose_at(&event);
        }
    };
    let on_wheel = move |event: WheelEvent| {
        if viewport.is_zooming(&event) {
            zoom.on_wheel(event);
        }
    };
    view! {
        <div class="window" style:top=move || format!("{}px", first_row.get() * ROW_PIXELS)>
            <div class="names">{labels(|row| &row.name)}</div>
            <div
                class="cells"
                on:wheel=on_wheel
                on:pointerdown=on_down
                on:pointermove=move |event| zoom.on_move(event)
                on:pointerup=move |event| zoom.on_up(event)
                on:pointercancel=move |event| zoom.on_up(event)
                on:click=on_click
            >
                <Picture map grid=viewport.grid />
                {cursor}
            </div>
            <div class="notes">{labels(|row| &row.note)}</div>
        </div>
    }
}
