//! Puts stand-ins in place of identities.

use super::find;
use crate::slurm::field::{Field, Kind, Who};

use crate::slurm::time::Time;
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use std::borrow::Cow;
use std::ops::Range;

/// An identity this long is no accident even inside a word. A shorter one, such as `ada` in `adapter`, may be.
const TELLING_LENGTH: usize = 5;
/// How far around a match is looked at. With no bound, a long run of one character would take its length squared.
const CONTEXT_BYTES: usize = 256;
/// For what only its shape gives away, in text that was not among the loaded values.
const UNLISTED: &str = "hidden";

pub struct Masker {
    /// `None` if it could not be built, in which case all text is hidden.
    searcher: Option<AhoCorasick>,
    stand_ins: Vec<(Who, String)>,
}

impl Masker {
    /// Takes each identity in lower case, with its stand-in.
    pub(super) fn new<'a>(identities: impl Iterator<Item = (&'a str, (Who, String))>) -> Self {
        let (mut patterns, mut stand_ins) = (Vec::new(), Vec::new());
        for (text, stand_in) in identities {
            // The searcher ignores case only in ASCII.
            let (first, rest) = text.split_at(text.ceil_char_boundary(1));
            let others = (!text.is_ascii()).then(|| [text.to_uppercase(), first.to_uppercase() + rest]);
            for spelling in [text.to_owned()].into_iter().chain(others.into_iter().flatten()) {
                patterns.push(spelling);
                stand_ins.push(stand_in.clone());
            }
        }
        // Building a DFA takes the square of a long pattern's length.
        let kind = Some(AhoCorasickKind::ContiguousNFA);
        Self {
            searcher: AhoCorasick::builder().kind(kind).ascii_case_insensitive(true).build(patterns).ok(),
            stand_ins,
        }
    }
}

impl Masker {
    pub(super) fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let Some(searcher) = &self.searcher else { return UNLISTED.into() };
        let listed = searcher
            .find_overlapping_iter(text)
            .filter(|found| is_identity(text, found.range(), self.stand_ins[found.pattern()].0));
        let mut spans: Vec<_> = listed
            .map(|found| (to_end_of_word(text, found.range()), self.stand_ins[found.pattern()].1.as_str()))
            .collect();
        spans.extend(find::by_pattern(text).into_iter().map(|identity| (identity.span, UNLISTED)));
        if spans.is_empty() {
            return text.into();
        }
        spans.sort_by_key(|(span, _)| (span.start, usize::MAX - span.end));
        let (mut masked, mut done) = (String::new(), 0);
        for (span, stand_in) in spans {
            if span.end > done {
                masked += &text[done..span.start.max(done)];
                masked += stand_in;
                done = span.end;
            }
        }
        (masked + &text[done..]).into()
    }
}

/// A column's width may have cut off the login that was learned, and the rest of it must not show.
fn to_end_of_word(text: &str, span: Range<usize>) -> Range<usize> {
    let is_in_word = text[..span.end].ends_with(|c: char| c.is_ascii_lowercase());
    let rest = text[span.end..].bytes().take(CONTEXT_BYTES);
    span.start..span.end + rest.take_while(|byte| is_in_word && byte.is_ascii_lowercase()).count()
}

/// Whether a match is the identity, and not a part of some other word, a number or one of Slurm's keys.
fn is_identity(text: &str, span: Range<usize>, who: Who) -> bool {
    let from = text.floor_char_boundary(span.start.saturating_sub(CONTEXT_BYTES));
    let (text, span) =
        (&text[from..text.ceil_char_boundary(span.end + CONTEXT_BYTES)], span.start - from..span.end - from);
    let (before, found, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let (previous, next) = (before.chars().next_back(), after.chars().next());
    if found.bytes().all(|byte| byte.is_ascii_digit()) {
        let key = before.strip_suffix('=').and_then(|rest| rest.rsplit([' ', ',']).next());
        let is_figure = key.is_some_and(|key| {
            !matches!(Field::for_key(key).kind(), Kind::Names(_) | Kind::Word | Kind::Text)
                || ["cpu", "billing"].contains(&key)
        });
        let is_year = text.get(span.start..span.start + 19).is_some_and(|time| Time::parse_standard(time).is_some());
        let is_in_range = before.trim_end_matches(|c: char| c.is_ascii_digit() || ",-".contains(c)).ends_with('[');
        let is_apart = !previous.is_some_and(|c| c.is_ascii_alphanumeric() || c == '.')
            && !next.is_some_and(|c| c.is_ascii_digit() || "KMGT%".contains(c));
        // A number this short is everywhere, and is an id only where it stands alone or as one.
        let is_telling = found.len() > 3
            || found == text
            || ["(", "by ", "id=", "id\": "].iter().any(|mark| before.ends_with(mark))
            || (previous, next) == (Some('|'), Some('|')) && found.len() > 2;
        let is_named = ["uid", "gid"].iter().any(|mark| before.ends_with(mark));
        return (is_apart || is_named) && is_telling && !is_figure && !is_year && !is_in_range;
    }
    let is_in_key = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (key_start, key_end) =
        (before.trim_end_matches(is_in_key).len(), text.len() - after.trim_start_matches(is_in_key).len());
    let is_key = text[key_end..].starts_with('=') && Field::for_key(&text[key_start..key_end]) != Field::Unknown;
    let is_resource = (before.ends_with("gres/") && found == "gpu")
        || (["cpu", "mem", "node"].contains(&found) && after.starts_with('='));
    // A capital starts a new word, as in `runAda`.
    let joins = |a: Option<char>, b: Option<char>| {
        a.zip(b).is_some_and(|(a, b)| {
            a.is_ascii_alphabetic() && b.is_ascii_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
        })
    };
    let is_apart = !joins(previous, found.chars().next()) && !joins(found.chars().next_back(), next);
    // An account called gpu is not what node gpu012 is named after.
    let is_node = !matches!(who, Who::User | Who::FullName) && next.is_some_and(|c| c.is_ascii_digit() || c == '[');
    !is_key && !is_resource && ((is_apart && !is_node) || found.chars().count() >= TELLING_LENGTH)
}
