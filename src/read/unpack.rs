//! Opens gzip, tar and zip, nested in any order, and passes on each file inside a chunk at a time.

use super::problem::Stop;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder};
pub use rawzip::ReaderAt;
use rawzip::{CompressionMethod, RangeReader, ZipLocator};
use std::io::{self, BufReader, Read};

const CHUNK_BYTES: usize = 1 << 20;
/// A tar in a gzip in a zip in a zip, and one to spare.
pub const MAX_DEPTH: u32 = 5;
/// A zip is read from its end, so one inside another archive is held in memory.
const MAX_INNER_ZIP_BYTES: u64 = 512 << 20;
/// What one archive may inflate to.
pub const MAX_INFLATED_BYTES: u64 = 16 << 30;
/// Enough of a file's start to tell a tar.
pub const HEAD_BYTES: usize = 262;
/// Members by which a zip is known to be from Microsoft Office or from LibreOffice.
const OFFICE_MEMBERS: [&[u8]; 3] = [b"[Content_Types].xml", b"xl/workbook.xml", b"META-INF/manifest.xml"];

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    Gzip,
    Zip,
    Tar,
    Unsupported(&'static str),
}

fn packing(head: &[u8]) -> Option<Packing> {
    match head {
        [0x1f, 0x8b, ..] => Some(Packing::Gzip),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Packing::Zip),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Packing::Unsupported("xz")),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Packing::Unsupported("zstd")),
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Some(Packing::Unsupported("bzip2")),
        [b'7', b'z', 0xbc, 0xaf, ..] => Some(Packing::Unsupported("7-Zip")),
        [b'R', b'a', b'r', b'!', 0x1a, ..] => Some(Packing::Unsupported("RAR")),
        _ if head.get(257..HEAD_BYTES) == Some(b"ustar") => Some(Packing::Tar),
        _ => None,
    }
}

pub fn is_packed(head: &[u8]) -> bool {
    packing(head).is_some()
}

/// Takes the files that an opened file turns out to hold: itself, or the members of an archive.
pub trait Receiver {
    fn begin(&mut self, name: &str);
    fn feed(&mut self, bytes: &[u8]);
    /// `fault` says why the file could not be read to its end. A receiver that asked to stop knows why it did.
    fn finish(&mut self, fault: Option<Stop>);
    /// Lets other work in between chunks, and says whether to stop reading.
    fn should_stop(&mut self) -> impl Future<Output = bool>;
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::ArchiveCutOff,
            io::ErrorKind::NotFound => Self::Gone,
            _ => Self::Failed(error.to_string().into()),
        }
    }
}

/// Reads `source`, whether or not it is packed.
pub async fn unpack(source: &dyn ReaderAt, size: u64, name: &str, receiver: &mut impl Receiver) {
    let mut unpacker =
        Unpacker { receiver, room: MAX_INFLATED_BYTES, is_stopped: false, members: 0, chunk: Vec::new() };
    let mut head = [0; 4];
    if source.read_exact_at(&mut head, 0).is_ok() && packing(&head) == Some(Packing::Zip) {
        if let Err(fault) = unpacker.read_zip(source, size, name, 0).await {
            unpacker.report(name, fault);
        }
    } else {
        let mut reader = buffered(RangeReader::new(source, 0..size), size);
        unpacker.read_any(&mut reader, name, 0).await;
    }
    if unpacker.members == 0 {
        unpacker.report(name, Stop::ArchiveEmpty);
    }
}

struct Unpacker<'a, R> {
    receiver: &'a mut R,
    /// How many more bytes may be inflated.
    room: u64,
    is_stopped: bool,
    members: u32,
    chunk: Vec<u8>,
}

/// A buffer is cleared before its first use, so a small file gets one no larger than itself.
fn buffered<R: Read>(reader: R, size: u64) -> BufReader<R> {
    BufReader::with_capacity(size.min(CHUNK_BYTES as u64) as usize, reader)
}

fn member_name(archive: &str, path: &str) -> String {
    format!("{archive}/{}", path.trim_start_matches("./"))
}

impl<R: Receiver> Unpacker<'_, R> {
    /// Passes on a file that has nothing but a fault.
    fn report(&mut self, name: &str, fault: Stop) {
        self.members += 1;
        self.receiver.begin(name);
        self.receiver.finish(Some(fault));
    }

    async fn read_any(&mut self, reader: &mut dyn Read, name: &str, depth: u32) {
        if let Err(fault) = self.try_read_any(reader, name, depth).await {
            self.report(name, fault);
        }
    }

    async fn try_read_any(&mut self, reader: &mut dyn Read, name: &str, depth: u32) -> Result<(), Stop> {
        let mut head = Vec::new();
        reader.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        let reader: &mut dyn Read = &mut head.chain(reader);
        match packing(&head) {
            None => self.read_plain(reader, name).await,
            Some(Packing::Unsupported(packer)) => return Err(Stop::Unsupported(packer)),
            Some(_) if depth >= MAX_DEPTH => return Err(Stop::ArchiveTooDeep),
            Some(Packing::Gzip) => {
                Box::pin(self.read_any(&mut MultiGzDecoder::new(BufReader::new(reader)), name, depth + 1)).await;
            }
            Some(Packing::Tar) => self.read_tar(reader, name, depth).await?,
            Some(Packing::Zip) => {
                let mut bytes = Vec::new();
                if reader.take(MAX_INNER_ZIP_BYTES).read_to_end(&mut bytes)? as u64 == MAX_INNER_ZIP_BYTES {
                    return Err(Stop::InnerZipTooLarge);
                }
                self.read_zip(&bytes, bytes.len() as u64, name, depth).await?;
            }
        }
        Ok(())
    }

    async fn read_tar(&mut self, reader: &mut dyn Read, name: &str, depth: u32) -> Result<(), Stop> {
        for entry in tar::Archive::new(reader).entries()? {
            let mut entry = entry?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            if entry.header().entry_type().is_file() && !is_clutter(&path) {
                self.read_member(&mut entry, &member_name(name, &path), depth).await;
            }
            if self.is_stopped {
                break;
            }
        }
        Ok(())
    }

    async fn read_zip(&mut self, source: &dyn ReaderAt, size: u64, name: &str, depth: u32) -> Result<(), Stop> {
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let archive = ZipLocator::new().locate_in_reader(source, &mut buffer, size).map_err(|_| Stop::ZipDamaged)?;
        let mut entries = archive.entries(&mut buffer);
        while let Ok(Some(header)) = entries.next_entry() {
            if OFFICE_MEMBERS.contains(&header.file_path().as_ref()) {
                return Err(Stop::OfficeDocument);
            }
        }

        let mut entries = archive.entries(&mut buffer);
        while !self.is_stopped
            && let Some(header) = entries.next_entry().map_err(|_| Stop::ZipDamaged)?
        {
            let path = String::from_utf8_lossy(header.file_path().as_ref()).into_owned();
            if header.is_dir() || is_clutter(&path) {
                continue;
            }
            let member = member_name(name, &path);
            let entry = archive.get_entry(header.wayfinder()).map_err(|_| Stop::ZipDamaged)?;
            let stored = buffered(entry.reader(), header.compressed_size_hint());
            match header.compression_method() {
                _ if header.flags().is_encrypted() => self.report(&member, Stop::ZipEncrypted),
                CompressionMethod::STORE => self.read_member(&mut entry.verifying_reader(stored), &member, depth).await,
                CompressionMethod::DEFLATE => {
                    self.read_member(&mut entry.verifying_reader(DeflateDecoder::new(stored)), &member, depth).await;
                }
                _ => self.report(&member, Stop::ZipMethod),
            }
        }
        Ok(())
    }

    async fn read_member(&mut self, reader: &mut dyn Read, name: &str, depth: u32) {
        Box::pin(self.read_any(reader, name, depth + 1)).await;
    }

    async fn read_plain(&mut self, reader: &mut dyn Read, name: &str) {
        self.members += 1;
        self.receiver.begin(name);
        let fault = loop {
            self.chunk.clear();
            let result = reader.take(CHUNK_BYTES as u64).read_to_end(&mut self.chunk);
            self.receiver.feed(&self.chunk);
            self.room = self.room.saturating_sub(self.chunk.len() as u64);
            self.is_stopped = self.receiver.should_stop().await || self.room == 0;
            match result {
                Err(error) => break Some(error.into()),
                Ok(_) if self.room == 0 => break Some(Stop::ArchiveTooLarge),
                Ok(length) if length < CHUNK_BYTES || self.is_stopped => break None,
                Ok(_) => {}
            }
        };
        self.receiver.finish(fault);
    }
}

/// What a Mac leaves in folders and archives, and no one means to open.
pub fn is_clutter(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name == ".DS_Store" || name.starts_with("._"))
}
