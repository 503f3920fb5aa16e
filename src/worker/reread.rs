//! Reads the opened `File`s again, for the queries that show their lines.

use super::file::{Opened, read_from};
use super::pause::Pause;
use crate::read::unpack::Receiver;
use crate::session::reread::Files;
use rustc_hash::FxHashMap as HashMap;
use std::cell::{Cell, OnceCell, RefCell};
use web_sys::File;

/// For one query.
pub struct OpenedFiles<'a> {
    files: &'a RefCell<HashMap<u32, File>>,
    /// Most queries read no file, and need none.
    pause: OnceCell<Pause>,
}

impl<'a> OpenedFiles<'a> {
    pub fn new(files: &'a RefCell<HashMap<u32, File>>) -> Self {
        Self { files, pause: OnceCell::new() }
    }

    fn get(&self, number: u32) -> Option<File> {
        self.files.borrow().get(&number).cloned()
    }
}

impl Files for OpenedFiles<'_> {
    async fn is_packed(&self, number: u32) -> bool {
        let Some(file) = self.get(number) else { return false };
        Opened::new(file).await.is_packed()
    }

    async fn read(&self, number: u32, offset: u64, receiver: &mut impl Receiver) {
        let Some(file) = self.get(number) else { return };
        if offset == 0 {
            Opened::new(file).await.read("", receiver, &Cell::default()).await;
        } else {
            read_from(&file, offset, receiver).await;
        }
    }

    async fn pause(&self) {
        self.pause.get_or_init(Pause::new).now_and_then().await;
    }
}
