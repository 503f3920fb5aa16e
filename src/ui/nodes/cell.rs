//! The jobs in the cell that was chosen.

use crate::ui::parts::{badge, button};
use crate::ui::route::{Link, Page};
use crate::view::nodes::cell::{Cell, CellJob};
use leptos::prelude::*;

pub fn panel(cell: Cell, show_jobs: Callback<String>, close: impl Fn() + Send + 'static) -> AnyView {
    let Cell { heading, jobs, link_text, filter } = cell;
    let link = (!jobs.is_empty()).then(|| button("link", link_text, move || show_jobs.run(filter.clone())));
    let line = |CellJob { address, id, badge: state, text }| {
        view! {
            <li>
                <Link to=Page::Job(address)>{id}</Link>
                " "
                {badge(state)}
                " "
                <span>{text}</span>
            </li>
        }
    };
    view! {
        <div class="bar">
            <strong>{heading}</strong>
            {link}
            {button("link push", "Close", close)}
        </div>
        <ul>{jobs.into_iter().map(line).collect_view()}</ul>
    }
    .into_any()
}
