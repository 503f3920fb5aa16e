//! Loads a file again when it changes on disk. That takes a handle, which Chromium gives for a file that is dropped.

use super::Client;
use crate::ui::browser::sleep;
use js_sys::{Function, Promise, Reflect};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransferItem, File};

const POLL_MILLIS: i32 = 2000;

/// Calls a method that only some browsers have, and for which `web-sys` has no stable binding.
fn call(object: &JsValue, method: &str) -> Option<JsFuture> {
    let method: Function = Reflect::get(object, &method.into()).ok()?.dyn_into().ok()?;
    Some(method.call0(object).ok()?.unchecked_into::<Promise>().into())
}

async fn present_file(handle: &JsValue) -> Option<File> {
    call(handle, "getFile")?.await.ok()?.dyn_into().ok()
}

impl Client {
    /// Follows a dropped file, which was opened under this number, until it is removed or replaced.
    /// The handle can be had only while the drop's event lasts.
    pub fn follow(self, item: &DataTransferItem, mut number: u32) {
        let Some(handle) = call(item, "getAsFileSystemHandle") else { return };
        spawn_local(async move {
            let Ok(handle) = handle.await else { return };
            loop {
                sleep(POLL_MILLIS).await;
                let Some(file) = present_file(&handle).await else { return };
                let Some(open) = self.with(|state| state.files.get(&number).cloned()) else { return };
                if open.refusal.is_some() {
                    return;
                }
                let has_changed = file.size() != open.file.size() || file.last_modified() != open.file.last_modified();
                // A shell empties a file before it writes it again.
                if has_changed && file.size() > 0.0 && self.progress.read_untracked().is_none() {
                    number = self.open(vec![(file, open.name)]).start;
                }
            }
        });
    }
}
