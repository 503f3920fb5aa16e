//! Shows a report as it will be passed on, before it is copied or saved.

use super::browser::{save, text_blob};
use super::chart::Chart;
use super::client::{Client, Query, query};
use super::parts::{button, checkbox, list, select};
use crate::export::report::{Block, ReportFormat};
use crate::session::export::{ReportQuery, Subject, WrittenReport};
use leptos::prelude::*;

fn block(block: Block) -> AnyView {
    match block {
        Block::Heading(text) => view! { <h4>{text}</h4> }.into_any(),
        Block::Paragraph(text) => view! { <p>{text}</p> }.into_any(),
        Block::List(items) => list(items),
        Block::Code(code) => view! { <pre>{code}</pre> }.into_any(),
        Block::Table { header, rows } => {
            let line = |cells: Vec<String>| view! { <tr>{cells.into_iter().map(|it| view! { <td>{it}</td> }).collect_view()}</tr> };
            view! { <div class="table"><table>{[header].into_iter().chain(rows).map(line).collect_view()}</table></div> }.into_any()
        }
        Block::Picture(drawing) => view! { <Chart label="Chart" drawing /> }.into_any(),
    }
}

#[component]
pub fn ReportPreview(subject: Subject) -> impl IntoView {
    let client: Client = expect_context();
    let (format, hides) = (RwSignal::new(ReportFormat::default()), RwSignal::new(true));
    let written: Query<WrittenReport> = query(move || {
        Some(ReportQuery { subject: subject.clone(), format: format.get(), hides_identities: hides.get() })
    });
    // Until the new report has come there is nothing to copy, and so no way to take one that shows names by mistake.
    let change = move |apply: &dyn Fn()| {
        written.value.set(None);
        apply();
    };
    let preview = move |written: WrittenReport| match format.get_untracked() {
        ReportFormat::Html => view! {
            <h3>{written.report.title}</h3>
            {written.report.blocks.into_iter().map(block).collect_view()}
        }
        .into_any(),
        _ => view! { <pre class="plain">{written.text}</pre> }.into_any(),
    };
    let save_file = move || {
        let (_, name, media_type) = format.get().about();
        written.map(|written| save(&text_blob(&written.text, media_type), name));
    };
    view! {
        <div class="bar">
            {select(
                "Format",
                ReportFormat::ALL.map(|format| format.about().0.into()).into(),
                Signal::derive(move || format.get() as usize),
                move |index| change(&|| format.set(ReportFormat::ALL[index])),
            )} {checkbox("Use stand-ins for identities", hides.into(), move |is_on| change(&|| hides.set(is_on)))}
            {button("push", "Copy", move || _ = written.map(|written| client.copy(written.text.clone())))}
            {button("primary", "Save", save_file)}
        </div>
        <p class="quiet">
            "Read it before you send it. Job names, paths and log lines can still identify people."
        </p>
        <div class="preview report" tabindex="0" role="group" aria-label="Preview">
            {move || written.value.get().map(preview)}
            {move || written.error.get()}
        </div>
    }
}
