//! Picks lines out of a file's bytes, numbered as the scanner numbers them. Memory stays constant however long they are.

use super::errors::is_error_line;
use super::line::{Line, count_lines, last_drawn};
use super::problem::shortened;
use super::text::Text;
use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};

/// Enough for a one-line record or a row of `sacct -o ALL`.
const HEAD_BYTES: usize = 8000;
/// The end of a longer line is kept too, since an error may be glued to a row of dots.
const TAIL_BYTES: usize = 1000;
/// A line whose end has not come yet is cut down whenever it passes this.
const UNFINISHED_BYTES: usize = 256 << 10;
const BATCH_LINES: usize = 1000;

/// A line as a terminal would leave it on screen.
#[derive(Clone, Debug, PartialEq)]
pub struct FileLine<'a> {
    pub number: u32,
    /// The `> ` of a quoted mail or of R's prompt, which the readers pass over.
    pub quote_marks: Cow<'a, str>,
    pub text: Cow<'a, str>,
}

impl<'a> FileLine<'a> {
    fn new(number: u32, written: &'a str) -> Self {
        let line = Line::first(written);
        let quote_marks = written[..line.start.unwrap_or(0)].into();
        let is_short_and_plain =
            line.text.len() <= HEAD_BYTES + TAIL_BYTES && memchr::memchr(b'\r', line.text.as_bytes()).is_none();
        let text = if is_short_and_plain { line.text } else { without_middle(telling_part(&line.text)).into() };
        Self { number, quote_marks, text }
    }

    pub fn to_owned(&self) -> FileLine<'static> {
        FileLine {
            number: self.number,
            quote_marks: self.quote_marks.to_string().into(),
            text: self.text.to_string().into(),
        }
    }
}

/// What was drawn last, unless a progress bar has drawn over an error.
fn telling_part(text: &str) -> &str {
    text.rsplit('\r').find(|drawn| is_error_line(drawn)).unwrap_or_else(|| last_drawn(text))
}

/// Both cuts fall between words, because half of a name would not be hidden.
fn without_middle(text: &str) -> String {
    if text.len() <= HEAD_BYTES + TAIL_BYTES {
        return text.into();
    }
    let tail = &text[text.ceil_char_boundary(text.len() - TAIL_BYTES)..];
    let whole_words = tail.find(' ').map_or("", |space| &tail[space..]);
    shortened(text, HEAD_BYTES) + whole_words
}

/// The start of a line, from which a plain file can be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Checkpoint {
    pub line: u32,
    pub offset: u64,
}

impl Checkpoint {
    pub const START: Self = Self { line: 1, offset: 0 };
}

/// Takes some lines, in order, and says whether it wants more.
pub type TakeLines<'a> = &'a mut dyn FnMut(&[FileLine]) -> ControlFlow<()>;

pub struct Excerpt {
    text: Text,
    /// In order, and without the lines that have been passed on.
    wanted: VecDeque<Range<u32>>,
    /// The number of the line that is being read.
    line: u32,
    /// The start of that line, if it is wanted.
    unfinished: String,
    /// How far into the file it has been fed.
    offset: u64,
}

impl Excerpt {
    /// `wanted` must be in order.
    pub fn new(wanted: &[Range<u32>]) -> Self {
        let wanted = wanted.iter().filter(|range| !range.is_empty()).cloned().collect();
        Self { text: Text::default(), wanted, line: 1, unfinished: String::new(), offset: 0 }
    }

    /// Reads text that has been decoded already.
    pub fn read_text(mut self, text: &str, take: TakeLines) {
        self.text = Text::plain();
        self.feed(text.as_bytes(), take);
        self.finish(take);
    }

    /// The bytes that are fed next will start at `checkpoint`.
    pub fn skip_to(&mut self, checkpoint: Checkpoint) {
        self.text = Text::plain();
        self.unfinished.clear();
        self.line = checkpoint.line;
        self.offset = checkpoint.offset;
    }

    /// `None` once it has all that is wanted.
    pub fn next_wanted(&self) -> Option<u32> {
        self.wanted.front().map(|range| range.start.max(self.line))
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Returns the start of the last line in `bytes`, if reading could begin there.
    pub fn feed(&mut self, bytes: &[u8], take: TakeLines) -> Option<Checkpoint> {
        let start = self.offset;
        self.offset += bytes.len() as u64;
        self.text.push(bytes, false);
        self.pass_on_lines(take);
        let newline = memchr::memrchr(b'\n', bytes).filter(|_| self.text.is_plain())?;
        Some(Checkpoint { line: self.line, offset: start + newline as u64 + 1 })
    }

    /// To be called at the end of the file.
    pub fn finish(&mut self, take: TakeLines) {
        self.text.push(&[], true);
        self.pass_on_lines(take);
        if !self.unfinished.is_empty() && !self.wanted.is_empty() {
            _ = take(&[FileLine::new(self.line, &self.unfinished)]);
        }
        self.wanted.clear();
    }

    fn pass_on_lines(&mut self, take: TakeLines) {
        let window = self.text.window();
        let last_line = self.line.saturating_add(count_lines(window));
        let (mut batch, mut start) = (Vec::new(), 0);
        let mut newlines = memchr::memchr_iter(b'\n', window.as_bytes());
        while let Some(range) = self.wanted.front().filter(|range| range.start <= last_line).cloned() {
            let Some(newline) = newlines.next() else {
                self.unfinished += &window[start..];
                break;
            };
            let written = &window[start..newline];
            if !self.unfinished.is_empty() {
                let whole = std::mem::take(&mut self.unfinished) + written;
                batch.push(FileLine::new(self.line, &whole).to_owned());
            } else if range.contains(&self.line) {
                batch.push(FileLine::new(self.line, written));
            }
            start = newline + 1;
            self.line = self.line.saturating_add(1);
            if self.line >= range.end {
                self.wanted.pop_front();
            }
            if batch.len() == BATCH_LINES {
                if take(&batch).is_break() {
                    self.wanted.clear();
                }
                batch.clear();
            }
        }
        if !batch.is_empty() && take(&batch).is_break() {
            self.wanted.clear();
        }
        self.line = last_line;
        self.text.consume(window.len());
        if self.unfinished.len() > UNFINISHED_BYTES {
            self.unfinished = cut_down(&self.unfinished);
        }
    }
}

/// Drops what can never be shown of a line that is still coming, such as a progress bar's earlier states.
fn cut_down(unfinished: &str) -> String {
    let (earlier, current) = match unfinished.rsplit_once('\r') {
        Some((earlier, current)) => (without_middle(telling_part(earlier)) + "\r", current),
        None => (String::new(), unfinished),
    };
    if current.len() <= 4 * HEAD_BYTES {
        return earlier + current;
    }
    // More is kept than will be shown, so that the joint falls in the part that is left out.
    let head = &current[..current.floor_char_boundary(2 * HEAD_BYTES)];
    let tail = &current[current.floor_char_boundary(current.len() - 2 * HEAD_BYTES)..];
    earlier + head + tail
}
