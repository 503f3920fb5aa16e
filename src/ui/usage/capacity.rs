//! The share of capacity that was allocated, and the fields in which capacity is typed.

use crate::query::load::LoadUnit;
use crate::query::usage::capacity::Typed;
use crate::ui::client::Query;
use crate::ui::parts::command;
use crate::view::usage::capacity::{CapacityView, SINFO_COMMAND};
use leptos::prelude::*;

#[component]
pub fn Shares(capacity: Query<CapacityView>) -> impl IntoView {
    let shares = move || capacity.map(|capacity| capacity.shares.join(" · ")).filter(|text| !text.is_empty());
    view! {
        {move || match shares() {
            Some(text) => view! { <strong class="push">{text}</strong> }.into_any(),
            None => view! { <span class="quiet push wide-only">"Drag to choose a period"</span> }.into_any(),
        }}
    }
}

#[component]
pub fn Partitions(typed: RwSignal<Vec<Typed>>, capacity: Query<CapacityView>) -> impl IntoView {
    // The fields outlast a new answer, so that they keep the focus.
    let units = Memo::new(move |_| capacity.map(|capacity| capacity.units.clone()).unwrap_or_default());
    let names: Memo<Vec<(String, String)>> = Memo::new(move |_| {
        let names =
            capacity.map(|it| it.partitions.iter().map(|line| (line.name.clone(), line.title.clone())).collect());
        names.unwrap_or_default()
    });
    let is_known = Memo::new(move |_| capacity.map(|capacity| !capacity.shares.is_empty()) == Some(true));
    let heading = |unit: LoadUnit| view! { <th class="number">{unit.name()}</th><th class="number">"Allocated"</th> };
    let line = move |(name, title): (String, String)| {
        let cells: Vec<_> = units.get().into_iter().map(|unit| supply(typed, capacity, &name, &title, unit)).collect();
        view! { <tr><th scope="row">{title}</th>{cells}</tr> }
    };
    view! {
        <section class="card partitions" hidden=move || names.read().is_empty() || units.read().is_empty()>
            <div class="bar">
                <h2>"Capacity"</h2>
                <span class="quiet">{move || capacity.map(|capacity| capacity.period.clone())}</span>
            </div>
            <Show when=move || !is_known.get()>
                <p>"To see how full the cluster was, type each partition's size, or add the output of:"</p>
                {command(SINFO_COMMAND.into())}
            </Show>
            <div class="scrolls">
                <table>
                    <thead>
                        <tr><th>"Partition"</th>{move || units.get().into_iter().map(heading).collect_view()}</tr>
                    </thead>
                    <tbody>{move || names.get().into_iter().map(line).collect_view()}</tbody>
                </table>
            </div>
        </section>
    }
}

/// The field for a partition's cores or GPUs, and the share of them that was allocated.
fn supply(
    typed: RwSignal<Vec<Typed>>,
    capacity: Query<CapacityView>,
    name: &str,
    title: &str,
    unit: LoadUnit,
) -> AnyView {
    let name = StoredValue::new(name.to_owned());
    let cell = move || {
        let capacity = capacity.value.get()?;
        let line = capacity.partitions.into_iter().find(|line| line.name == *name.read_value())?;
        line.cells.into_iter().find(|cell| cell.unit == unit)
    };
    let is_own = move |typed: &Typed| typed.unit == unit && typed.partition == *name.read_value();
    let own = move || typed.read().iter().find(|it| is_own(it)).map(|it| it.count.to_string()).unwrap_or_default();
    let set = move |text: String| {
        typed.update(|typed| {
            typed.retain(|it| !is_own(it));
            typed.extend(text.parse().ok().map(|count| Typed { partition: name.get_value(), unit, count }));
        });
    };
    view! {
        <td class="number">
            <input
                type="number"
                min="0"
                aria-label=format!("{} in {title}", unit.name())
                placeholder=move || cell().map(|cell| cell.count)
                prop:value=own
                on:change:target=move |event| set(event.target().value())
            />
        </td>
        <td class="number">{move || cell().map(|cell| cell.share)}</td>
    }
    .into_any()
}
