//! Follows Python's tracebacks, which may have a prefix on each line and other ranks' output between them.
//!
//! ```text
//! Traceback (most recent call last):
//!   File "fit.py", line 12, in <module>
//!     main()
//! KeyError: 'lr'
//! ```

use super::shape::{is_exception_name, leading_name};
use super::signatures::Severity;

/// Text that makes the sieve pass the lines that this file looks for.
pub const MARKERS: &[&str] = &["traceback", "file \""];

/// A traceback with no exception within this many lines of its last frame is a dump of the stack.
const PATIENCE: u32 = 20;

/// Frames that clean up after the work is done.
const CLEANERS: &[&str] = &["in __del__", "in _run_finalizers", "in _exitfunc"];

/// How an exception is tied to the one before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// `raise … from`, or Java's `Caused by:`.
    Cause,
    /// It was raised while the earlier one was being handled.
    Context,
}

/// What a line is to a traceback.
pub enum Part {
    Outside,
    /// A heading, a frame, a line of source, or an exception that Python says it ignored.
    Inside,
    Exception {
        severity: Severity,
        link: Option<Link>,
    },
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Origin {
    #[default]
    Unknown,
    /// The stack starts at the top of the program, so nothing caught the exception.
    Program,
    /// The rest of the program lives on.
    Thread,
    /// A destructor, an exit handler or a logger.
    Ignored,
}

#[derive(Default)]
pub struct Traceback {
    is_open: bool,
    origin: Origin,
    /// The origin of the traceback before this one. Python names it once for a whole chain of exceptions.
    last_origin: Origin,
    link: Option<Link>,
    /// The indentation of the last frame. Its source is indented further.
    frame_indent: usize,
    lines_since_frame: u32,
}

impl Traceback {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// `message` is a line without its prefix.
    pub fn read(&mut self, message: &str) -> Part {
        let text = message.trim();
        let indent = message.len() - message.trim_start().len();
        if self.read_heading(text) || self.read_frame(text, indent) {
            self.is_open = true;
            self.lines_since_frame = 0;
            return Part::Inside;
        }
        if !self.is_open {
            return Part::Outside;
        }
        if text.is_empty() || self.frame_indent > 0 && indent > self.frame_indent && self.lines_since_frame == 0 {
            return Part::Inside;
        }
        if self.is_exception(text) {
            let ended = std::mem::take(self);
            self.last_origin = ended.origin;
            let severity = match ended.origin {
                Origin::Ignored => return Part::Inside,
                Origin::Thread => Severity::Error,
                Origin::Unknown => Severity::Exception,
                Origin::Program => Severity::Fatal,
            };
            return Part::Exception { severity, link: ended.link };
        }
        self.lines_since_frame += 1;
        if self.lines_since_frame > PATIENCE {
            *self = Self::default();
        }
        Part::Outside
    }

    fn read_heading(&mut self, text: &str) -> bool {
        let ignored = ["Exception ignored ", "--- Logging error", "Error in atexit", "exception calling callback for"];
        if ignored.iter().any(|heading| text.starts_with(heading)) {
            self.origin = Origin::Ignored;
        } else if text.starts_with("Exception in thread ") && text.ends_with(':') && !text.contains('"') {
            self.origin = Origin::Thread;
        } else if text.starts_with("The above exception was the direct cause") {
            self.continue_chain(Link::Cause);
        } else if text.starts_with("During handling of the above exception") {
            self.continue_chain(Link::Context);
        } else {
            return text.contains("Traceback (most recent call last)");
        }
        true
    }

    fn continue_chain(&mut self, link: Link) {
        self.link = Some(link);
        if matches!(self.last_origin, Origin::Ignored | Origin::Thread) {
            self.origin = self.last_origin;
        }
    }

    fn read_frame(&mut self, text: &str, indent: usize) -> bool {
        if !text.starts_with("File \"") || !text.contains("\", line ") {
            return false;
        }
        self.frame_indent = indent;
        if self.origin == Origin::Unknown && text.ends_with("in <module>") {
            self.origin = Origin::Program;
        } else if self.origin == Origin::Unknown && CLEANERS.iter().any(|cleaner| text.ends_with(cleaner)) {
            self.origin = Origin::Ignored;
        }
        true
    }

    /// Straight after the frames, a name such as `StopIteration` or `socket.timeout` is enough.
    fn is_exception(&self, text: &str) -> bool {
        let Some(name) = leading_name(text) else { return false };
        let is_camel_case = name.contains(char::is_lowercase) && name.matches(char::is_uppercase).count() > 1;
        let is_dotted = name.trim_end_matches('.').contains('.');
        is_exception_name(name) || self.lines_since_frame == 0 && (is_camel_case || is_dotted)
    }
}
