//! Opens gzip, tar and zip, nested in any order, and passes on each file inside a chunk at a time.

use flate2::bufread::{DeflateDecoder, MultiGzDecoder};
pub use rawzip::ReaderAt;
use rawzip::{CompressionMethod, RangeReader, ZipLocator};
use std::io::{self, BufReader, Read};

const CHUNK_BYTES: usize = 1 << 20;
/// A tar in a gzip in a zip in a zip, and one to spare.
const MAX_DEPTH: u32 = 5;
/// A zip is read from its end, so one inside another archive is held in memory.
const MAX_INNER_ZIP_BYTES: u64 = 512 << 20;
/// What one archive may inflate to.
pub const MAX_INFLATED_BYTES: u64 = 16 << 30;
/// Enough of a file's start to tell a tar.
pub const HEAD_BYTES: usize = 262;

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    Gzip,
    Zip,
    Tar,
}

fn packing(head: &[u8]) -> Option<Packing> {
    match head {
        [0x1f, 0x8b, ..] => Some(Packing::Gzip),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Packing::Zip),
        _ => (head.get(257..HEAD_BYTES) == Some(b"ustar")).then_some(Packing::Tar),
    }
}

pub fn is_packed(head: &[u8]) -> bool {
    packing(head).is_some()
}

/// Takes the files that an opened file turns out to hold: itself, or the members of an archive.
pub trait Receiver {
    fn begin(&mut self, name: &str);
    fn feed(&mut self, bytes: &[u8]);
    /// `fault` says why the file ended early.
    fn end(&mut self, fault: Option<String>);
    /// Lets other work in between chunks. An answer stops the reading, and says why.
    fn pause(&mut self) -> impl Future<Output = Option<String>>;
}

/// Reads `source`, whether or not it is packed.
pub async fn unpack(source: &dyn ReaderAt, size: u64, name: &str, receiver: &mut impl Receiver) {
    let mut unpacker =
        Unpacker { receiver, room: MAX_INFLATED_BYTES, is_stopped: false, members: 0, chunk: Vec::new() };
    let mut head = [0; 4];
    if source.read_exact_at(&mut head, 0).is_ok() && packing(&head) == Some(Packing::Zip) {
        let result = unpacker.zip(source, size, name, 0).await;
        unpacker.report(name, result);
    } else {
        unpacker.stream(&mut BufReader::with_capacity(CHUNK_BYTES, RangeReader::new(source, 0..size)), name, 0).await;
    }
    if unpacker.members == 0 {
        unpacker.report(name, Err(io::Error::other("it holds no files")));
    }
}

struct Unpacker<'a, R> {
    receiver: &'a mut R,
    room: u64,
    is_stopped: bool,
    members: u32,
    chunk: Vec<u8>,
}

impl<R: Receiver> Unpacker<'_, R> {
    fn report(&mut self, name: &str, result: io::Result<()>) {
        if let Err(error) = result {
            self.members += 1;
            self.receiver.begin(name);
            self.receiver.end(Some(unreadable(&error)));
        }
    }

    async fn stream(&mut self, reader: &mut dyn Read, name: &str, depth: u32) {
        let mut head = Vec::new();
        let result = match reader.take(HEAD_BYTES as u64).read_to_end(&mut head) {
            Ok(_) => self.open(packing(&head), &mut head.chain(reader), name, depth).await,
            Err(error) => Err(error),
        };
        self.report(name, result);
    }

    async fn open(
        &mut self,
        packing: Option<Packing>,
        reader: &mut dyn Read,
        name: &str,
        depth: u32,
    ) -> io::Result<()> {
        match packing {
            None => self.plain(reader, name).await,
            Some(_) if depth >= MAX_DEPTH => {
                return Err(io::Error::other(format!("archives are nested past the limit of {MAX_DEPTH}")));
            }
            Some(Packing::Gzip) => {
                Box::pin(self.stream(&mut MultiGzDecoder::new(BufReader::new(reader)), name, depth + 1)).await
            }
            Some(Packing::Tar) => {
                for entry in tar::Archive::new(reader).entries()? {
                    let mut entry = entry?;
                    let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                    if entry.header().entry_type().is_file() {
                        self.member(&mut entry, name, &path, depth).await;
                    }
                    if self.is_stopped {
                        break;
                    }
                }
            }
            Some(Packing::Zip) => {
                let mut bytes = Vec::new();
                if reader.take(MAX_INNER_ZIP_BYTES).read_to_end(&mut bytes)? as u64 == MAX_INNER_ZIP_BYTES {
                    return Err(io::Error::other("a zip inside an archive is past the limit of 512 MiB"));
                }
                self.zip(&bytes, bytes.len() as u64, name, depth).await?;
            }
        }
        Ok(())
    }

    async fn zip(&mut self, source: &dyn ReaderAt, size: u64, name: &str, depth: u32) -> io::Result<()> {
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let located = ZipLocator::new().locate_in_reader(source, &mut buffer, size);
        let archive = located.map_err(|_| io::Error::other("the zip is damaged or cut off"))?;
        let mut entries = archive.entries(&mut buffer);
        while let Some(header) = entries.next_entry().map_err(io::Error::other)?.filter(|_| !self.is_stopped) {
            let path = String::from_utf8_lossy(header.file_path().as_ref()).into_owned();
            if path == "[Content_Types].xml" || path == "mimetype" || path.starts_with("xl/") || path.ends_with(".rels")
            {
                return Err(io::Error::other("it is an office document. Save it as CSV or plain text"));
            }
            if header.is_dir() {
                continue;
            }
            let entry = archive.get_entry(header.wayfinder()).map_err(io::Error::other)?;
            let capacity = usize::try_from(header.compressed_size_hint()).unwrap_or(CHUNK_BYTES).min(CHUNK_BYTES);
            let stored = BufReader::with_capacity(capacity, entry.reader());
            match header.compression_method() {
                _ if header.flags().is_encrypted() => return Err(io::Error::other("the zip is encrypted")),
                CompressionMethod::STORE => self.member(&mut entry.verifying_reader(stored), name, &path, depth).await,
                CompressionMethod::DEFLATE => {
                    self.member(&mut entry.verifying_reader(DeflateDecoder::new(stored)), name, &path, depth).await;
                }
                _ => return Err(io::Error::other("the zip uses a method other than deflate")),
            }
        }
        Ok(())
    }

    async fn member(&mut self, reader: &mut dyn Read, archive: &str, path: &str, depth: u32) {
        if !is_clutter(path) {
            Box::pin(self.stream(reader, &format!("{archive}/{}", path.trim_start_matches("./")), depth + 1)).await;
        }
    }

    async fn plain(&mut self, reader: &mut dyn Read, name: &str) {
        self.members += 1;
        self.receiver.begin(name);
        let fault = loop {
            self.chunk.clear();
            let result = reader.take(CHUNK_BYTES as u64).read_to_end(&mut self.chunk);
            self.receiver.feed(&self.chunk);
            self.room = self.room.saturating_sub(self.chunk.len() as u64);
            let full = (self.room == 0).then(|| "The archive inflates past the limit of 16 GiB.".into());
            let stop = self.receiver.pause().await.or(full);
            self.is_stopped = stop.is_some();
            match result {
                Err(error) => break Some(unreadable(&error)),
                Ok(length) if length < CHUNK_BYTES || self.is_stopped => break stop,
                Ok(_) => {}
            }
        };
        self.receiver.end(fault);
    }
}

fn unreadable(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => "The archive is cut off.".into(),
        _ => format!("The file could not be read: {error}."),
    }
}

/// What a Mac leaves in folders and archives, and no one means to open.
pub fn is_clutter(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name == ".DS_Store" || name.starts_with("._"))
}
