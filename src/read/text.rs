//! Turns a file's bytes into a window of text, for both the scanner and the source view.

use super::problem::NothingRead;
use encoding_rs::{Decoder, UTF_8};
use html5gum::{DefaultEmitter, Token, Tokenizer};

/// How much of a file's start decides what kind of file it is.
const SAMPLE_BYTES: usize = 4096;
/// A saved page is held whole while its markup is taken out.
const MAX_PAGE_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Undecided,
    Plain,
    /// Lines end in a carriage return alone, as spreadsheets on a Mac may save them.
    CarriageReturns,
    Page,
    Unreadable(NothingRead),
}

pub struct Text {
    decoder: Decoder,
    window: String,
    kind: Kind,
    /// Whether nothing has been consumed.
    is_whole: bool,
    /// Whether any bytes were not valid in the file's encoding.
    pub is_lossy: bool,
}

impl Default for Text {
    fn default() -> Self {
        Self {
            decoder: UTF_8.new_decoder(),
            window: String::new(),
            kind: Kind::Undecided,
            is_whole: true,
            is_lossy: false,
        }
    }
}

impl Text {
    /// For UTF-8 that is known to be plain text, such as the rest of a file from the start of one of its lines.
    pub fn plain() -> Self {
        Self { decoder: UTF_8.new_decoder_without_bom_handling(), kind: Kind::Plain, ..Self::default() }
    }

    /// Whether each newline byte of the file ends a line of the text, so that reading can start again after any of them.
    pub fn is_plain(&self) -> bool {
        self.kind == Kind::Plain && self.decoder.encoding() == UTF_8
    }

    pub fn push(&mut self, mut bytes: &[u8], at_end: bool) {
        if self.fault().is_some() {
            return;
        }
        loop {
            // Room for the worst case would be three times the chunk, so ask for the usual case and go round again.
            self.window.reserve(bytes.len() + 16);
            let (result, read, lossy) = self.decoder.decode_to_string(bytes, &mut self.window, at_end);
            bytes = &bytes[read..];
            self.is_lossy |= lossy;
            if result == encoding_rs::CoderResult::InputEmpty {
                break;
            }
        }
        if self.kind == Kind::Undecided && (at_end || self.window.len() >= SAMPLE_BYTES) {
            self.kind = kind_of(&self.window[..self.window.floor_char_boundary(SAMPLE_BYTES)]);
        }
        match self.kind {
            Kind::CarriageReturns => self.window = self.window.replace('\r', "\n"),
            Kind::Page if self.window.len() > MAX_PAGE_BYTES => {
                self.kind = Kind::Unreadable(NothingRead::PageTooLarge);
            }
            Kind::Page if at_end => {
                self.window = page_text(&self.window);
                self.kind = Kind::Plain;
            }
            _ => {}
        }
    }

    /// The text that has not been consumed yet.
    pub fn window(&self) -> &str {
        if matches!(self.kind, Kind::Plain | Kind::CarriageReturns) { &self.window } else { "" }
    }

    pub fn consume(&mut self, bytes: usize) {
        self.is_whole &= bytes == 0;
        self.window.drain(..bytes);
    }

    pub fn drop_last_line(&mut self) {
        self.window.truncate(self.window.rfind('\n').map_or(0, |newline| newline + 1));
    }

    pub fn fault(&self) -> Option<NothingRead> {
        if let Kind::Unreadable(why) = self.kind { Some(why) } else { None }
    }

    pub fn into_whole(self) -> Option<String> {
        (self.is_whole && self.fault().is_none()).then_some(self.window)
    }
}

fn kind_of(sample: &str) -> Kind {
    let is_noise = |c: &char| *c == char::REPLACEMENT_CHARACTER || (*c < ' ' && !"\t\n\r\x1b\x08\x0c".contains(*c));
    let start = sample.trim_start().as_bytes();
    let opens_with =
        |tag: &&str| start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()));
    if sample.is_empty() {
        Kind::Unreadable(NothingRead::Empty)
    } else if sample.chars().filter(is_noise).count() * 10 > sample.len() {
        Kind::Unreadable(NothingRead::Binary)
    } else if ["<!doctype", "<html", "<head", "<body", "<pre", "<!--", "<meta", "<?xml"].iter().any(opens_with) {
        Kind::Page
    } else if sample.trim_end().contains('\r') && !sample.contains('\n') && !is_progress_bar(sample) {
        Kind::CarriageReturns
    } else {
        Kind::Plain
    }
}

/// A bar redraws one line, so its carriage returns are not line ends: `14%|█▍ | 5/36 [8:17<65:44, 7s/it]`.
fn is_progress_bar(sample: &str) -> bool {
    ["%|", "it/s]", "s/it]"].iter().any(|mark| sample.contains(mark))
}

/// The text of a saved web page, with the lines that a browser would show.
fn page_text(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let (mut text, mut is_hidden, mut ended_by_tag) = (String::new(), false, false);
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        let (name, opens) = match &token {
            Token::StartTag(tag) => (tag.name.as_slice(), true),
            Token::EndTag(tag) => (tag.name.as_slice(), false),
            Token::String(words) if !is_hidden => {
                let words = String::from_utf8_lossy(words);
                // A newline in the markup after <br> is not a second line.
                text += words.strip_prefix('\n').filter(|_| ended_by_tag).unwrap_or(&words);
                ended_by_tag = false;
                continue;
            }
            _ => continue,
        };
        match name {
            b"script" | b"style" | b"title" => is_hidden = opens,
            b"td" | b"th" if !opens => text.push('\t'),
            b"br" | b"p" | b"div" | b"pre" | b"tr" | b"li" | b"hr" | [b'h', b'1'..=b'6'] => {
                if name == b"br" || !(text.is_empty() || text.ends_with('\n')) {
                    text.push('\n');
                }
                ended_by_tag = true;
            }
            _ => {}
        }
    }
    text
}
