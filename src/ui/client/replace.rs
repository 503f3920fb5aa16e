//! Tells a file that is opened again from another file of the same name, such as the `job.txt` of another folder.

use super::OpenFile;
use futures::future::join_all;
use js_sys::Uint8Array;
use rustc_hash::FxHashMap as HashMap;
use std::collections::BTreeMap;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

/// How much is compared at each end of a file.
const COMPARED_BYTES: f64 = 64.0 * 1024.0;
/// A thousand files of one name must not each be compared with all the others.
const MAX_NAMESAKES: usize = 8;

/// An earlier file, and a later one of the same name.
pub struct Namesakes {
    older_number: u32,
    older: File,
    newer: File,
}

/// The pairs whose later file has the number `first_new` or a higher one.
pub fn namesakes(files: &BTreeMap<u32, OpenFile>, first_new: u32) -> Vec<Namesakes> {
    let mut by_name: HashMap<&str, Vec<u32>> = HashMap::default();
    let mut pairs = Vec::new();
    for (number, open) in files {
        let earlier = by_name.entry(&open.name).or_default();
        if *number >= first_new {
            for older_number in earlier.iter().rev().take(MAX_NAMESAKES) {
                let older = files[older_number].file.clone();
                pairs.push(Namesakes { older_number: *older_number, older, newer: open.file.clone() });
            }
        }
        earlier.push(*number);
    }
    pairs
}

/// The numbers of the files that are older copies of their namesakes.
pub async fn older_copies(pairs: Vec<Namesakes>) -> Vec<u32> {
    let answers = join_all(pairs.iter().map(|pair| is_older_copy(&pair.older, &pair.newer))).await;
    pairs.iter().zip(answers).filter(|(_, is_copy)| *is_copy).map(|(pair, _)| pair.older_number).collect()
}

/// Whether `newer` is the same as `older`, has grown from it, or was saved over it.
async fn is_older_copy(older: &File, newer: &File) -> bool {
    let size = older.size();
    for from in [0.0, (size - COMPARED_BYTES).max(0.0)] {
        let to = (from + COMPARED_BYTES).min(size);
        // The browser refuses to read a file that has changed on disk since it was chosen.
        let Some(before) = read(older, from, to).await else { return true };
        if read(newer, from, to).await != Some(before) {
            return false;
        }
    }
    true
}

async fn read(file: &File, from: f64, to: f64) -> Option<Vec<u8>> {
    let buffer = JsFuture::from(file.slice_with_f64_and_f64(from, to).ok()?.array_buffer()).await.ok()?;
    Some(Uint8Array::new(&buffer).to_vec())
}
