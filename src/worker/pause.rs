//! Lets the page's messages in during a long read. Awaiting a read does not, but a hop through a channel does.

use js_sys::{Date, Promise};
use std::cell::Cell;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

/// Often enough for Cancel to feel immediate.
const INTERVAL_MILLIS: f64 = 50.0;

pub struct Pause {
    channel: MessageChannel,
    last: Cell<f64>,
}

impl Pause {
    pub fn new() -> Self {
        Self { channel: MessageChannel::new().unwrap_throw(), last: Cell::new(Date::now()) }
    }

    /// Returns whether it paused.
    pub async fn now_and_then(&self) -> bool {
        let is_due = Date::now() - self.last.get() >= INTERVAL_MILLIS;
        if is_due {
            self.now().await;
        }
        is_due
    }

    pub async fn now(&self) {
        let arrival = Promise::new(&mut |resolve, _| self.channel.port1().set_onmessage(Some(&resolve)));
        self.channel.port2().post_message(&JsValue::NULL).unwrap_throw();
        drop(JsFuture::from(arrival).await);
        self.last.set(Date::now());
    }
}
