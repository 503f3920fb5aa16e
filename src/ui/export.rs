//! The Export menu.

use super::browser::{blob, element, save, text_blob};
use super::client::{Client, Query, query};
use super::dialog::{Dialogs, Shown};
use super::job::ShownJob;
use super::list::ListState;
use super::parts::{Menu, button};
use super::route::{Page, Router};
use crate::export::{ListFormat, Part};
use crate::session::export::{ExportCount, ExportCountQuery, ExportQuery, Subject, SvgQuery};
use crate::session::list::{ListView, Tab};
use crate::view::draw::axis::Span;
use crate::view::format::{counted, with_commas};
use js_sys::{Array, Promise};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement};

/// Sharp on a dense screen and in print.
const PNG_SCALE: u32 = 2;
pub const STILL_LOADING: &str = "Not exported: files are still loading. Wait for them, or cancel.";

async fn save_list(client: Client, scope: ExportCountQuery, format: ListFormat) -> Result<String, String> {
    if client.progress.read_untracked().is_some() {
        return Err(STILL_LOADING.into());
    }
    let revision = client.status.read_untracked().revision;
    let count = client.ask(scope.clone()).await?;
    let parts = Array::new();
    let mut next = Some(0);
    while let Some(from) = next {
        if from > 0 {
            client.tell(format!("Exporting… {} of {}", with_commas(from.into()), counted(count.jobs.into(), "job")));
        }
        let ExportCountQuery { list, ticked } = scope.clone();
        let part: Part = client.ask(ExportQuery { list, ticked, format, from, revision }).await?;
        // As Blobs, the browser can move the parts out of memory.
        parts.push(&text_blob(&part.text, ""));
        next = part.next;
    }
    save(&blob(&parts, format.media_type()), format.file_name());
    let done = format!("Exported {}.", counted(count.jobs.into(), "job"));
    if format == ListFormat::Trace && count.untimed > 0 {
        return Ok(format!("{done} The trace can't draw {} with no times.", counted(count.untimed.into(), "job")));
    }
    Ok(done)
}

async fn save_timeline(client: Client, job: String, view: Option<Span>, as_png: bool) -> Result<&'static str, String> {
    if client.progress.read_untracked().is_some() {
        return Err(STILL_LOADING.into());
    }
    let svg: String = client.ask(SvgQuery { job: job.clone(), view }).await?;
    if as_png {
        let picture = png(&svg).await.map_err(|_| "The browser could not draw the picture.")?;
        save(&picture, &format!("timeline-{job}.png"));
    } else {
        save(&text_blob(&svg, "image/svg+xml"), &format!("timeline-{job}.svg"));
    }
    Ok("Exported the timeline.")
}

async fn png(svg: &str) -> Result<Blob, JsValue> {
    let (image, canvas): (HtmlImageElement, HtmlCanvasElement) = (element("img"), element("canvas"));
    image.set_src(&format!("data:image/svg+xml,{}", String::from(js_sys::encode_uri_component(svg))));
    JsFuture::from(image.decode()).await?;
    canvas.set_width(image.width() * PNG_SCALE);
    canvas.set_height(image.height() * PNG_SCALE);
    let context: CanvasRenderingContext2d = canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    context.draw_image_with_html_image_element_and_dw_and_dh(
        &image,
        0.0,
        0.0,
        canvas.width().into(),
        canvas.height().into(),
    )?;
    JsFuture::from(Promise::new(&mut |resolve, _| _ = canvas.to_blob(&resolve))).await?.dyn_into()
}

#[component]
pub fn ExportMenu() -> impl IntoView {
    let is_open = RwSignal::new(false);
    view! { <Menu label="Export" is_open><Choices is_open /></Menu> }
}

#[component]
fn Choices(is_open: RwSignal<bool>) -> impl IntoView {
    let (client, router, dialogs): (Client, Router, Dialogs) = (expect_context(), expect_context(), expect_context());
    let (shown, list): (ShownJob, ListState) = (expect_context(), expect_context());
    let scope = Memo::new(move |_| {
        // With one job there is no list, so a filter left from earlier does not count.
        if client.status.read().jobs <= 1 {
            return ExportCountQuery { list: ListView::default(), ticked: Vec::new() };
        }
        // Ticks count only where they can be seen.
        match router.page.get() {
            Page::List if router.list.read().tab == Tab::Jobs => {
                ExportCountQuery { list: router.list.get(), ticked: list.selected.get() }
            }
            Page::Compare(addresses) => ExportCountQuery { list: ListView::default(), ticked: addresses },
            _ => ExportCountQuery { list: router.list.get(), ticked: Vec::new() },
        }
    });
    let count: Query<ExportCount> = query(move || Some(scope.get()));
    let has_ticks = move || count.map(|count| count.jobs < count.listed) == Some(true);
    let heading = move || {
        let Some(jobs) = count.map(|count| counted(count.jobs.into(), "job")) else { return count.error.get() };
        Some(match &*scope.read() {
            _ if has_ticks() => format!("Ticked: {jobs}"),
            scope if !scope.list.filter.trim().is_empty() => format!("Matching the filter: {jobs}"),
            _ => format!("Everything loaded: {jobs}"),
        })
    };
    let of_list = move |text, format| {
        button("", text, move || {
            client.attempt(save_list(client, scope.get_untracked(), format));
            is_open.set(false);
        })
    };
    let of_timeline = move |text, job: String, as_png: bool| {
        button("", text, move || {
            client.attempt(save_timeline(client, job.clone(), shown.view.get_untracked(), as_png));
            is_open.set(false);
        })
    };
    let report = move || {
        let subject = match shown.address.get_untracked() {
            Some(address) => Subject::Job(address),
            None => Subject::Filter(router.list.get_untracked().filter),
        };
        match client.progress.get_untracked() {
            Some(_) => client.tell(STILL_LOADING),
            None => dialogs.show(Shown::Report(subject)),
        }
        is_open.set(false);
    };
    let of_job = move |job: String| {
        view! {
            <p class="quiet">"This job"</p>
            {of_timeline("Export timeline as SVG", job.clone(), false)}
            {of_timeline("Export timeline as PNG", job, true)}
        }
    };
    // A report on the list is about the filter, whatever is ticked.
    view! {
        <p class="quiet scope">{heading}</p>
        {of_list("Export JSON", ListFormat::Json)}
        {of_list("Export CSV", ListFormat::Csv)}
        {of_list("Export trace for Perfetto", ListFormat::Trace)}
        {shown.address.get_untracked().map(of_job)}
        <Show when=has_ticks><p class="quiet">"The whole list, ticked or not"</p></Show>
        {(client.status.read_untracked().jobs > 0).then(|| button("", "Share report…", report))}
    }
}
