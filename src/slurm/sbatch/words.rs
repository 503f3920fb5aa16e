//! Splits the text after `#SBATCH` into words.
//!
//! Blanks separate words, either quote groups them, a backslash escapes one character, and an unquoted `#` ends the
//! line. Nothing is expanded.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// Without its quotes and escapes.
    pub text: String,
    /// Counted from 1.
    pub line: usize,
    /// Its bytes in the text that was split.
    pub span: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Split {
    pub words: Vec<Word>,
    pub has_open_quote: bool,
}

/// C's `isspace`, which a no-break space is not.
pub fn is_blank(c: char) -> bool {
    c.is_ascii_whitespace() || c == '\x0b'
}

pub fn split(text: &str, line: usize) -> Split {
    let mut split = Split::default();
    let mut chars = text.char_indices().peekable();
    loop {
        while chars.next_if(|(_, c)| is_blank(*c)).is_some() {}
        let Some(&(start, _)) = chars.peek() else { return split };
        let mut word = Word { text: String::new(), line, span: start..start };
        let mut quote = None;
        while let Some((at, c)) = chars.next_if(|(_, c)| quote.is_some() || !(is_blank(*c) || *c == '#')) {
            word.span.end = at + c.len_utf8();
            match c {
                '\\' => {
                    if let Some((at, escaped)) = chars.next() {
                        word.text.push(escaped);
                        word.span.end = at + escaped.len_utf8();
                    }
                }
                _ if quote == Some(c) => quote = None,
                '"' | '\'' if quote.is_none() => quote = Some(c),
                _ => word.text.push(c),
            }
        }
        split.has_open_quote = quote.is_some();
        // sbatch stops at a comment, and at an empty word such as `""` too.
        if word.text.is_empty() {
            return split;
        }
        split.words.push(word);
    }
}

/// `text` written so that `split` gives it back as one word: `"it's.log"`.
pub fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"");
    if text.contains(|c| is_blank(c) || matches!(c, '#' | '\'')) { format!("\"{escaped}\"") } else { escaped }
}
