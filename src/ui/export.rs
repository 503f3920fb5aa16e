//! The Export menu.

use super::browser::{blob, element, save, text_blob};
use super::client::Client;
use super::dialog::{Dialogs, Shown};
use super::job::ShownJob;
use super::parts::{Menu, button};
use super::route::Router;
use crate::export::{ListFormat, Part};
use crate::session::export::{ExportQuery, Subject, SvgQuery};
use crate::session::list::ListView;
use js_sys::{Array, Promise};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement};

/// Sharp on a dense screen and in print.
const PNG_SCALE: u32 = 2;

async fn save_list(client: Client, list: ListView, format: ListFormat) -> Result<&'static str, String> {
    let (parts, status) = (Array::new(), client.status.get_untracked());
    let mut next = Some(0);
    while let Some(from) = next {
        if from > 0 {
            client
                .notice
                .set(Some(format!("Exporting… {} jobs so far", crate::view::format::with_commas(from.into()))));
        }
        let part: Part =
            client.ask(ExportQuery { list: list.clone(), format, from, revision: status.revision }).await?;
        // As Blobs, the browser can move the parts out of memory.
        parts.push(&text_blob(&part.text, ""));
        next = part.next;
    }
    save(&blob(&parts, format.media_type()), format.file_name());
    Ok("Exported.")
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
    let (client, router, dialogs, shown): (Client, Router, Dialogs, ShownJob) =
        (expect_context(), expect_context(), expect_context(), expect_context());
    let is_open = RwSignal::new(false);
    // With one job there is no list, so a filter left from earlier does not count.
    let list =
        move || if client.status.read_untracked().jobs > 1 { router.list.get_untracked() } else { ListView::default() };
    let of_list = move |text, format| {
        button("", text, move || {
            is_open.set(false);
            client.attempt(save_list(client, list(), format));
        })
    };
    let of_timeline = move |text, job: String, as_png: bool| {
        button("", text, move || {
            is_open.set(false);
            let job = job.clone();
            client.attempt(async move {
                let svg: String = client.ask(SvgQuery { job: job.clone(), view: shown.view.get_untracked() }).await?;
                let picture = if as_png {
                    png(&svg).await.map_err(|_| "The browser could not draw the picture.")?
                } else {
                    text_blob(&svg, "image/svg+xml")
                };
                save(&picture, &format!("timeline-{job}.{}", if as_png { "png" } else { "svg" }));
                Ok("Exported.")
            });
        })
    };
    let report = move || {
        is_open.set(false);
        dialogs.show(Shown::Report(
            shown.address.get_untracked().map_or_else(|| Subject::Filter(list().filter), Subject::Job),
        ));
    };
    view! {
        <Menu label="Export" is_open>
            <p class="quiet">
                {if list().filter.trim().is_empty() { "All jobs" } else { "The jobs that pass the filter" }}
            </p>
            {of_list("Export JSON", ListFormat::Json)}
            {of_list("Export CSV", ListFormat::Csv)}
            {of_list("Export trace for Perfetto", ListFormat::Trace)}
            {shown
                .address
                .get_untracked()
                .map(|job| {
                    view! {
                        <p class="quiet">"This job"</p>
                        {of_timeline("Export timeline as SVG", job.clone(), false)}
                        {of_timeline("Export timeline as PNG", job, true)}
                    }
                })}
            {(client.status.read_untracked().jobs > 0).then(|| button("", "Share report…", report))}
        </Menu>
    }
}
