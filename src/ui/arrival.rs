//! What one choice, drop or paste brings, as files with the names to show for them.

use super::open::text_file;
use crate::read::unpack::is_clutter;
use js_sys::{Array, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

#[derive(Default)]
pub struct Arrival {
    /// Only a drop has these, and only they lead into folders.
    pub entries: Vec<FileSystemEntry>,
    pub files: Vec<File>,
    pub text: String,
}

fn property(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

fn items<T: JsCast>(array: JsValue) -> Vec<T> {
    array.unchecked_into::<Array>().iter().map(JsCast::unchecked_into).collect()
}

impl Arrival {
    pub fn from_files(list: Option<FileList>) -> Self {
        let Some(list) = list else { return Self::default() };
        Self { files: (0..list.length()).filter_map(|index| list.get(index)).collect(), ..Self::default() }
    }

    pub fn from_transfer(data: &DataTransfer) -> Self {
        let items = data.items();
        Self {
            entries: (0..items.length()).filter_map(|index| items.get(index)?.webkit_get_as_entry().ok()?).collect(),
            text: data.get_data("text/plain").unwrap_or_default(),
            ..Self::from_files(data.files())
        }
    }

    /// Those that `boot.js` kept while the page was on its way.
    pub fn before_start() -> Vec<Self> {
        let kept = property(&super::browser::find("#boot"), "arrivals");
        let arrival = |kept: JsValue| Self {
            entries: items(property(&kept, "entries")),
            files: items(property(&kept, "files")),
            text: property(&kept, "text").as_string().unwrap_or_default(),
        };
        items(kept).into_iter().map(arrival).collect()
    }

    pub fn has_folder(&self) -> bool {
        self.entries.iter().any(FileSystemEntry::is_directory)
    }
}

/// Whether a file that came with a folder is one that its owner would not mean to open.
fn is_passed_over(path: &str) -> bool {
    is_clutter(path) || path.contains("/.git/")
}

/// Each file with its path inside the chosen folder, or else its name.
pub fn named(files: Vec<File>) -> Vec<(File, String)> {
    let key = JsValue::from("webkitRelativePath");
    let mut named = Vec::new();
    for file in files {
        let path = Reflect::get(&file, &key).ok().and_then(|path| path.as_string()).unwrap_or_default();
        if path.is_empty() {
            named.push((file.clone(), file.name()));
        } else if !is_passed_over(&path) {
            named.push((file, path));
        }
    }
    named
}

pub async fn files_under(mut entries: Vec<FileSystemEntry>) -> Vec<(File, String)> {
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
