//! Lets the page's messages in during a long read. Awaiting a read does not, but a hop through a channel does.

use js_sys::{Date, Promise};
use std::cell::Cell;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

/// Showing the first rows takes several questions in turn, and each waits for a pause.
const PAUSE_MILLIS: f64 = 10.0;

pub struct Interval {
    millis: f64,
    start: Cell<f64>,
}

impl Interval {
    pub fn new(millis: f64) -> Self {
        Self { millis, start: Cell::new(Date::now()) }
    }

    pub fn restart(&self) {
        self.start.set(Date::now());
    }

    /// If it is, the next interval starts.
    pub fn is_due(&self) -> bool {
        let is_due = Date::now() - self.start.get() >= self.millis;
        if is_due {
            self.restart();
        }
        is_due
    }
}

pub struct Pause {
    channel: MessageChannel,
    interval: Interval,
}

impl Pause {
    pub fn new() -> Self {
        Self { channel: MessageChannel::new().unwrap_throw(), interval: Interval::new(PAUSE_MILLIS) }
    }

    pub async fn now_and_then(&self) {
        if self.interval.is_due() {
            self.now().await;
        }
    }

    pub async fn now(&self) {
        let arrival = Promise::new(&mut |resolve, _| self.channel.port1().set_onmessage(Some(&resolve)));
        self.channel.port2().post_message(&JsValue::NULL).unwrap_throw();
        drop(JsFuture::from(arrival).await);
        self.interval.restart();
    }
}
