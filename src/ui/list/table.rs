//! The table and Gantt chart in one. Only the rows on screen exist.

use super::controls::Controls;
use super::row::{class_of, row, width_of_column};
use super::{ListState, toggle};
use crate::query::order::Sort;
use crate::query::property::Property;
use crate::session::list::{NextFailureQuery, RowsQuery};
use crate::ui::browser::{is_in, on_key, size_of, width_of};
use crate::ui::chart::Chart;
use crate::ui::client::{Client, Query, query};
use crate::ui::route::{Page, Router};
use crate::ui::zoom::{Zoom, wheel_pixels};
use crate::view::list::rows::{Content, Rows, Window};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::WheelEvent;

/// Also in `style/list.css`. The header is one row high too.
const ROW_HEIGHT: f64 = 32.0;
/// Firefox lays out nothing taller than 17 million pixels, and positions lose their fractions well before that.
const MAX_HEIGHT: f64 = 4_000_000.0;
/// Rows kept beyond each edge, so that a scroll does not show a gap while the next are on their way.
const SPARE_ROWS: u32 = 2;

/// Maps between scroll position and rows. Past `MAX_HEIGHT`, a pixel scrolls more than a pixel's worth of rows.
#[derive(Clone, Copy, Default, PartialEq)]
struct Scale {
    total: f64,
    in_view: f64,
}

impl Scale {
    fn height(self) -> f64 {
        (self.total * ROW_HEIGHT).min(MAX_HEIGHT)
    }

    fn pixels_per_row(self) -> f64 {
        if self.height() < MAX_HEIGHT {
            ROW_HEIGHT
        } else {
            (MAX_HEIGHT - self.in_view * ROW_HEIGHT) / (self.total - self.in_view)
        }
    }
}

/// The table is never taller than this, and is shorter until it has its rows.
fn window_height() -> f64 {
    window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(1000.0)
}

/// `answered` is set to the filter that the rows on screen are for, and `error` to what is wrong with a newer one.
#[component]
pub fn JobTable(
    filter: Memo<String>,
    answered: RwSignal<Option<String>>,
    error: RwSignal<Option<String>>,
    /// Whether what stands above the table has been drawn.
    is_in_place: Signal<bool>,
) -> impl IntoView {
    let (client, router, state): (Client, Router, ListState) = (expect_context(), expect_context(), expect_context());
    let (frame, axis) = (NodeRef::<Div>::new(), NodeRef::<Div>::new());
    let (size, bar_width, total) = (size_of(frame), width_of(axis), RwSignal::new(0));
    let scale = Memo::new(move |_| Scale {
        total: f64::from(total.get()),
        in_view: size.get().map_or(0.0, |(_, height)| f64::from(height) / ROW_HEIGHT - 1.0),
    });
    let top_row = move || router.scroll.get() / scale.get().pixels_per_row();
    let rows: Query<Rows> = query(move || {
        size.track();
        let first = (top_row() as u32 / SPARE_ROWS).saturating_sub(1) * SPARE_ROWS;
        let count = (window_height() / ROW_HEIGHT) as u32 + 2 * SPARE_ROWS;
        Some(RowsQuery {
            list: router.list.get(),
            window: Window {
                first,
                count,
                columns: state.columns.get(),
                view: state.view.get(),
                bar_width: bar_width.get()?,
            },
        })
    });
    Effect::new(move || {
        error.set(rows.error.get());
        rows.map(|rows| {
            total.maybe_update(|total| std::mem::replace(total, rows.total) != rows.total);
            answered.set(Some(rows.filter.clone()));
        });
    });
    // The scroll position follows the router's, once there is room to scroll in.
    let last_set = StoredValue::new(None);
    Effect::new(move || {
        let (wanted, _) = (router.scroll.get(), total.get());
        request_animation_frame(move || {
            let is_current = router.scroll.get_untracked() == wanted;
            frame
                .try_get_untracked()
                .flatten()
                .filter(|frame| is_current && (f64::from(frame.scroll_top()) - wanted).abs() >= 1.0)
                .inspect(|frame| {
                    frame.set_scroll_top(wanted as i32);
                    last_set.set_value(Some(frame.scroll_top()));
                });
        });
    });
    let indexes = Memo::new(move |_| rows.map(Rows::indexes).unwrap_or_default());
    let order = Memo::new(move |_| router.list.with(|list| (list.sort.clone(), list.grouping)));
    Effect::watch(move || (filter.get(), order.get()), move |_, _, _| state.cursor.set(None), false);
    Effect::watch(move || filter.get(), move |_, _, _| state.view.set(None), false);
    let zoom = Zoom::new(state.view, Signal::derive(move || rows.map(|rows| (rows.span, rows.bounds))), axis);

    let take_focus = move || {
        if let Some(frame) = frame.try_get_untracked().flatten() {
            drop(frame.focus());
            if frame.get_bounding_client_rect().bottom() > window_height() {
                frame.scroll_into_view_with_bool(false);
            }
        }
    };
    let move_to = move |row: u32| {
        let (scale, row) = (scale.get_untracked(), row.min(total.get_untracked().saturating_sub(1)));
        let top = untrack(top_row).min(row.into()).max(f64::from(row) + 1.0 - scale.in_view).max(0.0);
        state.cursor.set(Some(row));
        router.scroll.set((top * scale.pixels_per_row()).round());
        take_focus();
    };
    // Coming back from a job, the keys go on from its row.
    Effect::watch(
        move || total.get() > 0 && is_in_place.get(),
        move |has_rows, had, _| {
            _ = (*has_rows && had != Some(&true) && state.cursor.get_untracked().is_some())
                .then(|| request_animation_frame(take_focus))
        },
        false,
    );
    on_key(move |key, event| {
        let (cursor, is_in_table) = (state.cursor.get_untracked(), is_in(event, ".jobs") && !is_in(event, ".zoomable"));
        let content = || rows.map(|rows| Some(rows.get(cursor?)?.content.clone())).flatten();
        match key {
            "j" | "ArrowDown" if key == "j" || is_in_table => {
                move_to(cursor.map_or_else(|| top_row().ceil() as u32, |row| row + 1))
            }
            "k" | "ArrowUp" if key == "k" || is_in_table => move_to(cursor.unwrap_or(0).saturating_sub(1)),
            "Home" if is_in_table => move_to(0),
            "End" if is_in_table => move_to(u32::MAX),
            "e" => client.attempt(async move {
                client
                    .ask(NextFailureQuery { list: router.list.get_untracked(), after: cursor })
                    .await
                    .map(move_to)
                    .map(|()| "")
            }),
            "Enter" | "x" if !is_in(event, "a, button, input, summary, path") || key == "x" => match (content(), key) {
                (Some(Content::Job { address, .. }), "x") => {
                    state.selected.update(|selected| toggle(selected, &address))
                }
                (Some(Content::Job { address, .. }), _) => router.go(Page::Job(address)),
                (Some(Content::Group { term, .. }), _) => router.list.update(|list| toggle(&mut list.opened, &term)),
                (None, _) => return false,
            },
            _ => return false,
        }
        true
    });

    let heading = move |key: String| {
        let (title, property) = Property::named(&key).unwrap_or(("", Property::Id));
        let key = StoredValue::new(key);
        let direction = move || {
            Some(order.get().0)
                .filter(|sort| sort.key == *key.read_value())
                .map(|sort| if sort.is_descending { "descending" } else { "ascending" })
        };
        // The largest figures are usually the ones sought.
        let sort = move |_| {
            let is_descending =
                direction().map_or(class_of(property) == "number", |direction| direction == "ascending");
            router.change_list(|list| list.sort = Sort { key: key.get_value(), is_descending });
        };
        view! {
            <div role="columnheader" class=class_of(property) aria-sort=direction>
                <button type="button" class="plain" on:click=sort>
                    {title}
                </button>
            </div>
        }
    };
    let layout = move || {
        let widths: Vec<_> = state.columns.read().iter().map(|key| width_of_column(key)).collect();
        format!("2rem {} minmax(16rem, 3fr)", widths.join(" "))
    };
    let on_bars = move |event: &web_sys::Event| is_in(event, ".bars, .zoomable");
    let on_scroll = move |top: i32| {
        // The echo of a position that was set here may come after the router has moved on.
        if last_set.write_value().take() != Some(top) {
            router.scroll.set(top.into());
        }
    };
    let on_wheel = move |event: WheelEvent| {
        let (Scale { total, in_view }, pitch) = (scale.get(), scale.get().pixels_per_row());
        if is_in(&event, ".zoomable") || (on_bars(&event) && (event.ctrl_key() || event.shift_key())) {
            zoom.on_wheel(event);
        } else if pitch < ROW_HEIGHT
            && !event.ctrl_key()
            && !event.shift_key()
            && event.delta_y().abs() > event.delta_x().abs()
        {
            // Left to the browser, one notch would pass a screenful of rows.
            let wanted = (top_row() + wheel_pixels(&event).1 / ROW_HEIGHT).min(total - in_view).max(0.0) * pitch;
            if (wanted - router.scroll.get()).abs() > 0.01 {
                event.prevent_default();
                router.scroll.set(wanted);
            }
        }
    };
    view! {
        <div class="bar controls">
            <Controls />
            {zoom.buttons()}
        </div>
        <div
            class="jobs"
            role="grid"
            aria-label="Jobs"
            tabindex="0"
            aria-rowcount=move || total.get() + 1
            aria-activedescendant=move || {
                state.cursor.get().filter(|row| indexes.read().contains(row)).map(|row| format!("row-{row}"))
            }
            style=("--layout", layout)
            node_ref=frame
            on:scroll:target=move |event| on_scroll(event.target().scroll_top())
            on:wheel=on_wheel
            on:pointerdown=move |event| _ = on_bars(&event).then(|| zoom.on_down(event))
            on:pointermove=move |event| zoom.on_move(event)
            on:pointerup=move |event| zoom.on_up(event)
            on:pointercancel=move |event| zoom.on_up(event)
        >
            <div role="row" class="head" aria-rowindex="1">
                <div role="columnheader">
                    <span class="unseen">"Ticked"</span>
                </div>
                {move || state.columns.get().into_iter().map(heading).collect_view()}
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
            <div role="rowgroup" class="rows" style:height=move || format!("{}px", scale.get().height())>
                <div style:top=move || {
                    rows
                        .map(|rows| {
                            format!("{}px", router.scroll.get() + (f64::from(rows.first) - top_row()) * ROW_HEIGHT)
                        })
                }>
                    <For each=move || indexes.get() key=|index| *index children=move |index| row(rows, index) />
                </div>
            </div>
        </div>
    }
}
