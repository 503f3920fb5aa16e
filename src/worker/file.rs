//! Reads a `File` in the fastest way that the browser has for its size.

use crate::read::problem::Stop;
use crate::read::unpack::{HEAD_BYTES, ReaderAt, Receiver, is_packed, unpack};
use js_sys::{Promise, Uint8Array};
use std::cell::{Cell, RefCell};
use std::io;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, File, FileReaderSync, ReadableStreamByobReader, ReadableStreamDefaultReader, ReadableStreamReadResult,
};

/// A file up to this size is read in one call.
const SMALL_BYTES: f64 = 1024.0 * 1024.0;
const CHUNK_BYTES: u32 = 2 << 20;

pub struct Opened {
    pub file: File,
    /// All of a small file, and the start of any other.
    head: Option<Vec<u8>>,
}

impl Opened {
    pub async fn new(file: File) -> Self {
        let part = if file.size() <= SMALL_BYTES {
            Ok(file.clone().into())
        } else {
            file.slice_with_i32_and_i32(0, HEAD_BYTES as i32)
        };
        let head = async { JsFuture::from(part?.array_buffer()).await }.await;
        Self { file, head: head.ok().map(|buffer| Uint8Array::new(&buffer).to_vec()) }
    }

    pub fn is_packed(&self) -> bool {
        self.head.as_deref().is_some_and(is_packed)
    }

    /// Keeps `share_read` up to date as it goes.
    pub async fn read(self, name: &str, receiver: &mut impl Receiver, share_read: &Cell<f64>) {
        let size = self.file.size();
        let is_small = size <= SMALL_BYTES;
        match self.head {
            Some(whole) if is_packed(&whole) && is_small => unpack(&whole, whole.len() as u64, name, receiver).await,
            Some(head) if is_packed(&head) => {
                let slices = Slices { file: &self.file, share_read, block: RefCell::default() };
                unpack(&slices, size as u64, name, receiver).await;
            }
            Some(whole) if is_small => {
                receiver.begin(name);
                receiver.feed(&whole);
                receiver.finish(None);
            }
            head => {
                receiver.begin(name);
                let was_read = head.is_some() && stream(&self.file, receiver, share_read).await.is_ok();
                receiver.finish(if was_read { None } else { Some(Stop::Gone) });
            }
        }
    }
}

/// Reads the rest of a file that is not packed.
pub async fn read_from(file: &File, offset: u64, receiver: &mut impl Receiver) {
    let result = match file.slice_with_f64(offset as f64) {
        Ok(rest) => stream(&rest, receiver, &Cell::default()).await,
        Err(error) => Err(error),
    };
    receiver.finish(result.err().map(|_| Stop::Gone));
}

/// Reads to the end, or until the receiver asks to stop.
async fn stream(file: &Blob, receiver: &mut impl Receiver, share_read: &Cell<f64>) -> Result<(), JsValue> {
    let stream = file.stream();
    // Reading into one buffer of our own is half as fast again, but Safari can't.
    let next: Box<dyn Fn(Uint8Array) -> Promise> = match ReadableStreamByobReader::new(&stream) {
        Ok(reader) => Box::new(move |spent| reader.read_with_array_buffer_view(&Uint8Array::new(&spent.buffer()))),
        Err(_) => {
            let reader = ReadableStreamDefaultReader::new(&stream)?;
            Box::new(move |_| reader.read())
        }
    };
    let (mut bytes, mut total, size) = (Vec::new(), 0.0, file.size());
    let mut pending = JsFuture::from(next(Uint8Array::new_with_length(CHUNK_BYTES)));
    loop {
        let result: ReadableStreamReadResult = pending.await?.unchecked_into();
        if result.get_done() == Some(true) {
            return if total < size { Err(JsValue::NULL) } else { Ok(()) };
        }
        let chunk: Uint8Array = result.get_value().unchecked_into();
        let length = chunk.length() as usize;
        bytes.resize(bytes.len().max(length), 0);
        chunk.copy_to(&mut bytes[..length]);
        // The browser fetches the next chunk while this one is parsed.
        pending = JsFuture::from(next(chunk));
        receiver.feed(&bytes[..length]);
        total += length as f64;
        share_read.set(total / size);
        if receiver.should_stop().await {
            return Ok(());
        }
    }
}

/// Archives are pulled by their libraries, so they are read synchronously. Inflating is slower than this anyway.
struct Slices<'a> {
    file: &'a File,
    share_read: &'a Cell<f64>,
    /// What was last read, and from where. Each call takes a millisecond, and a zip makes several for each member.
    block: RefCell<(u64, Vec<u8>)>,
}

impl ReaderAt for Slices<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let (start, block) = &mut *self.block.borrow_mut();
        if !(*start..*start + block.len() as u64).contains(&offset) {
            let slice = self.file.slice_with_f64_and_f64(offset as f64, offset as f64 + f64::from(CHUNK_BYTES));
            let read = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
            (*start, *block) = (offset, Uint8Array::new(&read.map_err(|_| io::ErrorKind::NotFound)?.into()).to_vec());
            self.share_read.set(offset as f64 / self.file.size());
        }
        block.read_at(buffer, offset - *start)
    }
}
