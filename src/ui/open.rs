//! The ways that files arrive: by picker, by drop anywhere on the page, and by paste.

use super::browser::{TEXT_FIELDS, is_in};
use super::client::Client;
use super::list::ListState;
use super::route::Router;
use crate::read::unpack::is_clutter;
use js_sys::{Array, Promise, Reflect};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

/// More files than this in one drop are a set of results, and are not watched for changes.
const MAX_FOLLOWED: u32 = 20;

/// Returns the action that removes every file, with the filter and the ticks that went with them.
pub fn start_over() -> impl Fn() + Copy + Send + Sync + 'static {
    let (client, router, list): (Client, Router, ListState) = (expect_context(), expect_context(), expect_context());
    move || {
        client.remove(None);
        client.fault.set(None);
        list.selected.set(Vec::new());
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

/// Whether a file that came with a folder is one that its owner would not mean to open.
fn is_passed_over(path: &str) -> bool {
    is_clutter(path) || path.contains("/.git/")
}

/// Each file with its path inside the chosen folder, or else its name.
fn named(list: Option<FileList>) -> Vec<(File, String)> {
    let Some(list) = list else { return Vec::new() };
    let key = JsValue::from("webkitRelativePath");
    let mut files = Vec::new();
    for file in (0..list.length()).filter_map(|index| list.get(index)) {
        let path = Reflect::get(&file, &key).ok().and_then(|path| path.as_string()).unwrap_or_default();
        if path.is_empty() {
            files.push((file.clone(), file.name()));
        } else if !is_passed_over(&path) {
            files.push((file, path));
        }
    }
    files
}

#[component]
pub fn Picker(label: &'static str, class: &'static str, #[prop(optional)] takes_folder: bool) -> impl IntoView {
    let (client, input): (Client, NodeRef<leptos::html::Input>) = (expect_context(), NodeRef::new());
    input.on_load(move |input| input.set_webkitdirectory(takes_folder));
    let pick = move |_| {
        if let Some(input) = input.get() {
            client.open(named(input.files()));
            // So that choosing the same file again is a change.
            input.set_value("");
        }
    };
    view! { <label class=class>{label}<input type="file" class="unseen" multiple node_ref=input on:change=pick /></label> }
}

async fn files_under(mut entries: Vec<FileSystemEntry>) -> Vec<(File, String)> {
    let mut reads = Vec::new();
    while let Some(entry) = entries.pop() {
        let path = entry.full_path().trim_start_matches('/').to_owned();
        if let Some(folder) =
            entry.is_directory().then(|| entry.unchecked_ref::<FileSystemDirectoryEntry>().create_reader())
        {
            // Each call gives the next hundred or so, and none at the end.
            let next = || {
                JsFuture::from(Promise::new(&mut |resolve, reject| {
                    _ = folder.read_entries_with_callback_and_callback(&resolve, &reject)
                }))
            };
            while let Some(batch) =
                next().await.ok().map(JsCast::unchecked_into::<Array>).filter(|batch| batch.length() > 0)
            {
                entries.extend(batch.iter().map(JsCast::unchecked_into));
            }
        } else if !is_passed_over(&path) {
            let file = entry.unchecked_ref::<FileSystemFileEntry>();
            reads.push((
                JsFuture::from(Promise::new(&mut |resolve, reject| {
                    file.file_with_callback_and_callback(&resolve, &reject)
                })),
                path,
            ));
        }
    }
    let mut files = Vec::new();
    for (read, path) in reads {
        // A file that can't be had is listed as an empty one, and so is not dropped in silence.
        files.push(read.await.map_or_else(|_| text_file(&path, ""), |file| (file.unchecked_into(), path.clone())));
    }
    files
}

/// Takes whatever is dropped or pasted, and shows where to drop.
#[component]
pub fn DropZone() -> impl IntoView {
    let client: Client = expect_context();
    let pastes: Pastes = expect_context();
    // How many elements a drag has entered and not left.
    let depth = RwSignal::new(0);
    let take = move |data: DataTransfer| {
        let items = data.items();
        let entries: Vec<_> =
            (0..items.length()).filter_map(|index| items.get(index)?.webkit_get_as_entry().ok()?).collect();
        let (files, text) = (named(data.files()), data.get_data("text/plain").unwrap_or_default());
        if entries.iter().any(FileSystemEntry::is_directory) {
            spawn_local(async move {
                let files = files_under(entries).await;
                if client.open(files).is_empty() {
                    client.tell("That folder is empty.");
                }
            });
        } else if !files.is_empty() {
            let numbers = client.open(files);
            if items.length() <= MAX_FOLLOWED {
                let dropped = (0..items.length()).filter_map(|index| items.get(index));
                for (item, number) in dropped.filter(|item| item.kind() == "file").zip(numbers) {
                    client.follow(&item, number);
                }
            }
        } else if !text.trim().is_empty() {
            pastes.open(&text);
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
