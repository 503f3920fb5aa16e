//! A request that is asked again whenever it changes. A newer one supersedes an older one that has not been sent.

use super::Client;
use crate::session::Request;
use crate::session::{self, protocol::decode};
use leptos::prelude::*;
use leptos::task::spawn_local;
use std::cell::Cell;
use std::rc::Rc;

/// The last good answer stays in `value` while a new one is on its way, and while a filter is half typed.
pub struct Query<T: Send + Sync + 'static> {
    pub value: RwSignal<Option<T>>,
    pub error: RwSignal<Option<String>>,
}

impl<T: Send + Sync> Clone for Query<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Send + Sync> Copy for Query<T> {}

impl<T: Send + Sync> Query<T> {
    pub fn map<U>(self, read: impl FnOnce(&T) -> U) -> Option<U> {
        self.value.read().as_ref().map(read)
    }
}

pub fn query<Q: session::Query<Reply: Send + Sync>>(request: impl Fn() -> Option<Q> + 'static) -> Query<Q::Reply> {
    let (value, error) = (RwSignal::new(None), RwSignal::new(None));
    keep_asking(
        Box::new(move || request().map(Q::into)),
        error,
        Rc::new(move |reply| _ = value.try_set(reply.and_then(|reply| decode(&reply).ok()))),
    );
    Query { value, error }
}

/// Not generic, so that it is compiled once.
fn keep_asking(
    request: Box<dyn Fn() -> Option<Request>>,
    error: RwSignal<Option<String>>,
    show: Rc<dyn Fn(Option<Vec<u8>>)>,
) {
    let client: Client = expect_context();
    let (next, is_asking, shown_epoch) = (Rc::new(Cell::new(None)), Rc::new(Cell::new(false)), Rc::new(Cell::new(0)));
    Effect::new(move |last: Option<(u32, Option<Request>)>| {
        let wanted = (client.epoch.get(), request());
        if let (epoch, Some(request)) = wanted.clone()
            && last.as_ref() != Some(&wanted)
        {
            next.set(Some((epoch, request)));
            let (next, is_asking, shown_epoch, show) =
                (next.clone(), is_asking.clone(), shown_epoch.clone(), show.clone());
            if !is_asking.replace(true) {
                spawn_local(async move {
                    while let Some((epoch, request)) = next.take() {
                        let answer = client.answer(request).await;
                        error.try_maybe_update(|error| {
                            (std::mem::replace(error, answer.as_ref().err().cloned()) != *error, ())
                        });
                        // An answer from before the files or the hiding changed must not stay on screen.
                        if shown_epoch.replace(epoch) != epoch || answer.is_ok() {
                            show(answer.ok());
                        }
                    }
                    is_asking.set(false);
                });
            }
        }
        wanted
    });
}
