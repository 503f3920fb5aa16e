//! One worker, from its start until it is dropped.

use crate::session::messages::{FromWorker, ToWorker};
use crate::ui::browser::text_blob;
use js_sys::{Array, JSON, Uint8Array};
use leptos::prelude::document;
use wasm_bindgen::prelude::*;
use web_sys::{Event, File, MessageEvent, Url, Worker};

pub struct Link {
    worker: Worker,
    /// What was posted before the worker said that it was ready.
    waiting: Option<Vec<Array>>,
}

impl Link {
    pub fn start(receive: impl Fn(FromWorker) + 'static, died: impl Fn() + Copy + 'static) -> Self {
        // Only a worker started from a Blob is bound by the page's content security policy.
        let [script, wasm] = ["data-worker-script", "data-worker-wasm"].map(|name| {
            let url = document().get_element_by_id("boot").and_then(|boot| boot.get_attribute(name));
            String::from(JSON::stringify(&url.into()).unwrap_throw())
        });
        // A failed fetch is only a rejected promise, of which the page would not hear.
        let source = format!(
            "onunhandledrejection = (event) => reportError(event.reason); importScripts({script}); wasm_bindgen({{ module_or_path: {wasm} }});"
        );
        let worker =
            Worker::new(&Url::create_object_url_with_blob(&text_blob(&source, "text/javascript")).unwrap_throw())
                .unwrap_throw();
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            postcard::from_bytes(&Uint8Array::new(&event.data()).to_vec()).map_or_else(|_| died(), &receive);
        });
        let on_error = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            event.prevent_default();
            died();
        });
        worker.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
        worker.set_onerror(Some(on_error.into_js_value().unchecked_ref()));
        Self { worker, waiting: Some(Vec::new()) }
    }

    pub fn is_ready(&self) -> bool {
        self.waiting.is_none()
    }

    pub fn post(&mut self, message: &ToWorker, files: &[File]) {
        let mut parts = Array::of1(&Uint8Array::from(&postcard::to_vec(message).unwrap_throw()[..]));
        parts.extend(files);
        match &mut self.waiting {
            Some(waiting) => waiting.push(parts),
            None => self.worker.post_message(&parts).unwrap_throw(),
        }
    }

    pub fn flush(&mut self) {
        for parts in self.waiting.take().unwrap_or_default() {
            self.worker.post_message(&parts).unwrap_throw();
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}
