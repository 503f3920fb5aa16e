//! One spelling for all the ways to write a name: `Müller`, `MULLER` and `muller` all fold to `muller`.

use std::ops::Range;

/// What people type for a letter that their keyboard or file system lacks. Unicode's decomposition would miss ø, ł,
/// đ and ß.
const PLAIN_LETTERS: [(&str, &str); 23] = [
    ("a", "àáâãäåāăąạảấầẩẫậắằẳẵặ"),
    ("ae", "æ"),
    ("c", "çćĉċč"),
    ("d", "ďđð"),
    ("e", "èéêëēĕėęěẹẻẽếềểễệ"),
    ("g", "ĝğġģ"),
    ("h", "ĥħ"),
    ("i", "ìíîïĩīĭįıỉị"),
    ("j", "ĵ"),
    ("k", "ķ"),
    ("l", "ĺļľŀł"),
    ("n", "ñńņň"),
    ("o", "òóôõöøōŏőơọỏốồổỗộớờởỡợ"),
    ("oe", "œ"),
    ("r", "ŕŗř"),
    ("s", "śŝşšș"),
    ("ss", "ß"),
    ("t", "ţťŧț"),
    ("th", "þ"),
    ("u", "ùúûüũūŭůűųưụủứừửữự"),
    ("w", "ŵ"),
    ("y", "ýÿŷỳỵỷỹ"),
    ("z", "źżž"),
];

/// An accent written as a character of its own, as in macOS's file names.
pub fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

/// The embeddings, overrides and isolates, which set the direction of all the text after them.
pub fn is_bidi_control(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn fold(text: &str) -> String {
    Folded::new(text).text
}

/// The German and Nordic way to do without accents: `Müller` as `mueller`.
pub fn fold_with_digraphs(text: &str) -> String {
    fold(&text.to_lowercase().replace('ä', "ae").replace(['ö', 'ø'], "oe").replace('ü', "ue").replace('å', "aa"))
}

/// A folded text that knows where each of its parts came from.
pub struct Folded {
    pub text: String,
    /// For each byte of `text` and for its end, the place in the original. Empty for ASCII, where they are the same.
    origins: Vec<usize>,
}

impl Folded {
    pub fn new(original: &str) -> Self {
        if original.is_ascii() {
            return Self { text: original.to_ascii_lowercase(), origins: Vec::new() };
        }
        let mut text = String::new();
        let mut origins = Vec::new();
        for (at, c) in original.char_indices() {
            for lower in c.to_lowercase() {
                push_plain(lower, &mut text);
            }
            origins.resize(text.len(), at);
        }
        origins.push(original.len());
        Self { text, origins }
    }

    pub fn original_span(&self, span: Range<usize>) -> Range<usize> {
        if self.origins.is_empty() { span } else { self.origins[span.start]..self.origins[span.end] }
    }
}

fn push_plain(c: char, text: &mut String) {
    if is_accent(c) || is_bidi_control(c) {
        return;
    }
    if !c.is_ascii()
        && let Some((plain, _)) = PLAIN_LETTERS.iter().find(|(_, accented)| accented.contains(c))
    {
        text.push_str(plain);
    } else {
        text.push(c);
    }
}
