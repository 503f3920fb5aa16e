//! The ways that files arrive: by picker, by drop anywhere on the page, and by paste.

use super::arrival::{Arrival, files_under, named};
use super::browser::{TEXT_FIELDS, find, is_in};
use super::client::Client;
use super::list::ListState;
use super::route::Router;
use js_sys::Array;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use wasm_bindgen::prelude::*;
use web_sys::{DataTransfer, Event, File, HtmlInputElement};

/// More files than this in one drop are a set of results, and are not watched for changes.
const MAX_FOLLOWED: u32 = 20;

/// Returns the action that removes every file, with the filter and the ticks that went with them.
pub fn start_over() -> impl Fn() + Copy + Send + Sync + 'static {
    let (client, router, list): (Client, Router, ListState) = (expect_context(), expect_context(), expect_context());
    move || {
        client.remove(None);
        client.fault.set(None);
        list.forget_files();
        router.reset();
    }
}

/// Opens pasted texts as files. The same text always gets the same name, and so counts once.
#[derive(Clone, Copy)]
pub struct Pastes {
    client: Client,
    hashes: StoredValue<Vec<u64>>,
}

impl Pastes {
    pub fn new(client: Client) -> Self {
        Self { client, hashes: StoredValue::default() }
    }

    /// Returns whether there was anything in `text`.
    pub fn open(self, text: &str) -> bool {
        if text.trim().is_empty() {
            self.client.tell("There is no text to read. Paste some first.");
            return false;
        }
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(text);
        let mut hashes = self.hashes.write_value();
        let index = hashes.iter().position(|known| *known == hash).unwrap_or(hashes.len());
        if index == hashes.len() {
            hashes.push(hash);
        }
        self.client.open(vec![text_file(&format!("Pasted text {}", index + 1), text)]);
        true
    }
}

pub fn text_file(name: &str, text: &str) -> (File, String) {
    (File::new_with_str_sequence(&Array::of1(&text.into()), name).unwrap_throw(), name.into())
}

/// Opens what has arrived. Returns the numbers of its files, if they came as plain files.
fn open(pastes: Pastes, arrival: Arrival) -> Range<u32> {
    let client = pastes.client;
    if arrival.has_folder() {
        spawn_local(async move {
            if client.open(files_under(arrival.entries).await).is_empty() {
                client.tell("That folder is empty.");
            }
        });
    } else if !arrival.files.is_empty() {
        return client.open(named(arrival.files));
    } else if !arrival.text.trim().is_empty() {
        pastes.open(&arrival.text);
    }
    0..0
}

fn open_chosen(pastes: Pastes, event: &Event) {
    let input: HtmlInputElement = event_target(event);
    open(pastes, Arrival::from_files(input.files()));
    // So that choosing the same file again is a change.
    input.set_value("");
}

/// Takes over from `boot.js`: the picker in `index.html`, and what came before the page had started.
pub fn take_over(pastes: Pastes) {
    let on_change = Closure::<dyn Fn(Event)>::new(move |event| open_chosen(pastes, &event));
    find("#open-files").set_onchange(Some(on_change.into_js_value().unchecked_ref()));
    for arrival in Arrival::before_start() {
        open(pastes, arrival);
    }
}

#[component]
pub fn FolderPicker() -> impl IntoView {
    let (pastes, input): (Pastes, NodeRef<leptos::html::Input>) = (expect_context(), NodeRef::new());
    input.on_load(move |input| input.set_webkitdirectory(true));
    view! {
        <label class="button wide-only">
            "Open folder"
            <input type="file" class="unseen" multiple node_ref=input on:change=move |event| open_chosen(pastes, &event) />
        </label>
    }
}

/// Takes whatever is dropped or pasted, and shows where to drop.
#[component]
pub fn DropZone() -> impl IntoView {
    let client: Client = expect_context();
    let pastes: Pastes = expect_context();
    // How many elements a drag has entered and not left.
    let depth = RwSignal::new(0);
    let take = move |data: DataTransfer| {
        let numbers = open(pastes, Arrival::from_transfer(&data));
        let items = data.items();
        if items.length() <= MAX_FOLLOWED {
            let dropped = (0..items.length()).filter_map(|index| items.get(index));
            for (item, number) in dropped.filter(|item| item.kind() == "file").zip(numbers) {
                client.follow(&item, number);
            }
        }
    };
    // Text that is dragged within the page is not a new file.
    let is_own_drag = StoredValue::new(false);
    window_event_listener(ev::dragstart, move |_| is_own_drag.set_value(true));
    window_event_listener(ev::dragend, move |_| is_own_drag.set_value(false));
    window_event_listener(ev::dragenter, move |_| depth.update(|depth| *depth += i32::from(!is_own_drag.get_value())));
    window_event_listener(ev::dragleave, move |_| depth.update(|depth| *depth = (*depth - 1).max(0)));
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        event.prevent_default();
        depth.set(0);
        event.data_transfer().filter(|_| !is_own_drag.get_value()).map(take);
    });
    window_event_listener(ev::paste, move |event| {
        let Some(data) = event.clipboard_data() else { return };
        // A text field takes a line, but not a record.
        if !is_in(&event, TEXT_FIELDS) || data.get_data("text/plain").is_ok_and(|text| text.trim().lines().count() > 2)
        {
            event.prevent_default();
            take(data);
        }
    });
    move || (depth.get() > 0).then(|| view! { <div class="drop-zone">"Drop files or folders to add them"</div> })
}
