//! The table's columns: their headings and their widths.

use crate::query::order::Sort;
use crate::query::property::Property;
use crate::ui::route::Router;
use crate::view::list::columns::{is_number, title};
use crate::view::list::rows::Column;
use leptos::prelude::*;

pub fn property(key: &str) -> Property {
    Property::named(key).unwrap_or(Property::Id)
}

/// Only a `text` cell may end in an ellipsis.
pub fn cell_class(property: Property) -> &'static str {
    match property {
        _ if is_number(property) => "number",
        Property::Text(_) | Property::Field(_) => "text",
        _ => "",
    }
}

/// Columns only ever widen, so that they hold still while the rows scroll.
pub fn widened(old: &[Column], new: &[Column]) -> Vec<Column> {
    let widen = |column: &Column| {
        let before = old.iter().find(|known| known.key == column.key).map_or(0, |known| known.width);
        Column { key: column.key.clone(), width: column.width.max(before) }
    };
    new.iter().map(widen).collect()
}

/// The tracks of each row's CSS grid: the tick, the columns, and the bars.
pub fn grid_tracks(columns: &[Column]) -> String {
    let track = |column: &Column| match column.key.as_str() {
        // On a phone, a long name would push the outcome out of sight.
        "name" => format!("min({}ch + 16px, 26vw) ", column.width),
        _ => format!("calc({}ch + 16px) ", column.width),
    };
    format!("28px {}minmax(18rem, 1fr)", columns.iter().map(track).collect::<String>())
}

pub fn heading(key: String) -> AnyView {
    let router: Router = expect_context();
    let property = property(&key);
    let key = StoredValue::new(key);
    let is_descending = move || {
        let sort = &router.list.read().sort;
        if sort.key == *key.read_value() { Some(sort.is_descending) } else { None }
    };
    let direction = move || is_descending().map(|is_descending| if is_descending { "descending" } else { "ascending" });
    // The largest figures are usually the ones sought.
    let sort = move |_| {
        let is_descending = is_descending().map_or(is_number(property), |was| !was);
        router.change_list(|list| list.sort = Sort { key: key.get_value(), is_descending });
    };
    view! {
        <div role="columnheader" class:number=is_number(property) aria-sort=direction>
            <button type="button" class="plain" on:click=sort>
                {title(property)}
            </button>
        </div>
    }
    .into_any()
}
