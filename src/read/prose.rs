//! Tells what people write in a ticket from what programs print.

use super::errors::{is_error_line, signature_of};
use crate::slurm::id::JobId;

const FIRST_PERSON: &[&str] = &["I", "I'm", "I've", "I'd", "I'll", "I’m", "I’ve", "I’d", "My", "my", "me", "Our"];
const QUESTION_WORDS: &str = "am any anyone are can could did do does has how is should was what when where why would";
const SENTENCE_OPENERS: &str = "after also and any before but dear earlier hello here hi however i.e it it's last \
    maybe note now our please previously since so sometimes that the then there these they this today unfortunately \
    we when yesterday";
const CLOSINGS: &str = "best cheers regards sincerely thank thanks";
/// After a file's name, these say that its text follows.
const QUOTING_VERBS: &str = "contains ends gives has reads said says showed shows";
/// Mail wraps a paragraph into lines at least this long.
const SHORTEST_WRAPPED_LINE: usize = 50;
const MOST_WORDS_OF_CLOSING: usize = 5;
const LONG_PHRASE_WORDS: usize = 4;

/// What stood on the line above.
#[derive(Clone, Copy, Default, PartialEq)]
enum Above {
    #[default]
    Nothing,
    Output,
    /// `Fatal error:`, whose message may well be a sentence.
    ErrorHeading,
    Prose,
    UnfinishedSentence,
    /// `Best regards,` or a line of the signature under it.
    Closing,
}

/// Follows a text line by line, since a line is judged partly by the one above.
#[derive(Default)]
pub struct ProseFilter {
    /// Whether the text is known to be a ticket. Elsewhere only the first person and questions are taken for prose.
    is_ticket: bool,
    above: Above,
    last_line: u32,
}

impl ProseFilter {
    pub fn new(is_ticket: bool) -> Self {
        Self { is_ticket, ..Self::default() }
    }

    /// For the output of the command on this line of a ticket.
    pub fn under_command(line: u32) -> Self {
        Self { is_ticket: true, above: Above::Output, last_line: line }
    }

    /// What a program printed of this line: all of it, a message that a sentence quotes, or nothing.
    pub fn output_in<'a>(&mut self, text: &'a str, line: u32) -> Option<&'a str> {
        let above = if line <= self.last_line.saturating_add(1) { self.above } else { Above::Nothing };
        self.last_line = line;
        if is_closing(text, above) {
            self.above = Above::Closing;
            return None;
        }
        if !self.is_prose(text, above) {
            self.above = if text.ends_with(':') && is_error_line(text) { Above::ErrorHeading } else { Above::Output };
            return Some(text);
        }
        let is_wrapped = text.len() >= SHORTEST_WRAPPED_LINE && !text.ends_with(['.', '?', '!', ':']);
        self.above = if is_wrapped { Above::UnfinishedSentence } else { Above::Prose };
        quoted_message(text)
    }

    fn is_prose(&self, text: &str, above: Above) -> bool {
        // Programs start with a time, a path, an indentation or a label such as `srun: `.
        let text = text.strip_prefix("- ").unwrap_or(text);
        if !text.starts_with(char::is_alphabetic) || above == Above::ErrorHeading {
            return false;
        }
        if above == Above::UnfinishedSentence && text.starts_with(char::is_lowercase) && !text.contains(": ") {
            return true;
        }
        let lead = text.split(": ").next().unwrap_or(text);
        let words: Vec<&str> = lead.split_whitespace().map(bare).collect();
        let plain_words = words.iter().filter(|word| is_plain_word(word)).count();
        if words.len() < 3 || plain_words * 2 <= words.len() {
            return false;
        }
        let is_personal = words[0] == "i" || words.iter().any(|word| FIRST_PERSON.contains(word));
        // Programs print sentences too, but among their other lines.
        let stands_apart = self.is_ticket && above != Above::Output;
        let is_sentence = stands_apart && is_among(SENTENCE_OPENERS, words[0]) && !has_program_s_wording(text);
        (is_personal || is_question(lead) || is_sentence) && !is_known_message(text)
    }
}

/// The file of `slurm-70.out says:` or `New log (slurm-70.out):`. Only Slurm's own names are surely a job's log.
pub fn introduced_log(text: &str) -> Option<&str> {
    let at = text.find("slurm-")?;
    let mut words = text[at..].split_whitespace().map(bare);
    let name = words.next()?;
    let id = name.strip_suffix(".out").or(name.strip_suffix(".err"))?.strip_prefix("slurm-")?;
    let leads_on = text.ends_with(':') || words.next().is_some_and(|word| is_among(QUOTING_VERBS, word));
    let is_only_name = text.matches("slurm-").count() == 1;
    if leads_on && is_only_name && JobId::parse(id).is_some() { Some(name) } else { None }
}

fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}

/// `job` or `didn't`, but not `node1`, `a/b` or `ERROR`.
fn is_plain_word(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word.chars().skip(1).all(|c| c.is_lowercase() || matches!(c, '\'' | '’'))
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// `Did it run out of memory?`, but not a program's `Did you mean fit?` or `Could not write; is the disk full?`
fn is_question(text: &str) -> bool {
    let Some((question, _)) = text.split_once('?') else { return false };
    let mut words = question.split_whitespace().map(bare);
    let (Some(first), Some(second)) = (words.next(), words.next()) else { return false };
    is_among(QUESTION_WORDS, first) && second != "not" && (second != "you" || is_among("can could would", first))
}

/// `Thanks, Kim`, and the name and address under it.
fn is_closing(text: &str, above: Above) -> bool {
    let is_short = || text.split_whitespace().nth(MOST_WORDS_OF_CLOSING).is_none();
    if !text.starts_with(char::is_uppercase) || !is_short() || text.contains(|c: char| c.is_ascii_digit() || c == ':') {
        return false;
    }
    let first = text.split_whitespace().next().map_or("", bare);
    (above == Above::Closing || is_among(CLOSINGS, first)) && !is_error_line(text)
}

/// Whether it has a long phrase of a known error, as Open MPI's `There are not enough slots available` has. People use
/// the short ones, such as `out of memory`.
fn has_program_s_wording(text: &str) -> bool {
    let Some(signature) = signature_of(text) else { return false };
    let lower = text.to_ascii_lowercase();
    signature.patterns.iter().any(|phrase| phrase.split(' ').count() >= LONG_PHRASE_WORDS && lower.contains(phrase))
}

/// Whether it starts just as the example of a known error does.
fn is_known_message(text: &str) -> bool {
    let start = text.match_indices(' ').nth(2).map_or(text, |(at, _)| &text[..at]);
    signature_of(text).is_some_and(|signature| signature.example.contains(start))
}

/// The message in `It stops with "KeyError: 'rate'" every time`. Words with no label, as in `I once got "Disk quota
/// exceeded"`, are only hearsay.
fn quoted_message(sentence: &str) -> Option<&str> {
    let Some(start) = label_starts(sentence).next() else {
        // `I get this: Segmentation fault`
        let (_, rest) = sentence.split_once(": ")?;
        return Some(before_comment(rest)).filter(|message| is_error_line(message));
    };
    let message = &sentence[start..];
    let closing_quote = match sentence[..start].chars().next_back() {
        Some('“') => message.find('”'),
        Some(quote @ ('"' | '`')) => message.find(quote),
        _ => None,
    };
    if let Some(end) = closing_quote {
        return Some(&message[..end]);
    }
    let next_message = label_starts(message).find(|at| message[..*at].ends_with(". "));
    Some(before_comment(message[..next_message.unwrap_or(message.len())].trim_end()))
}

/// Where words such as `slurmstepd:`, `srun:`, `ValueError:` and the `***` of `*** JOB` start.
fn label_starts(text: &str) -> impl Iterator<Item = usize> {
    let after_breaks = text.match_indices([' ', '"', '`', '“']).map(|(at, found)| at + found.len());
    after_breaks.filter(|at| {
        let rest = &text[*at..];
        let word = rest.split([' ', '"', '`', '“']).next().unwrap_or(rest);
        let is_label = word.strip_suffix(':').is_some_and(|name| {
            name.starts_with("slurmstepd")
                || ["srun", "salloc"].contains(&name)
                || name.ends_with("/slurm_script")
                || name.ends_with("Error")
                || name.ends_with("Exception")
        });
        is_label || rest.starts_with("*** JOB ") || rest.starts_with("*** STEP ")
    })
}

/// A message without the writer's next clause: `Out Of Memory` of `Out Of Memory, how do I fix it?`
fn before_comment(message: &str) -> &str {
    let mut end = 0;
    for clause in message.split_inclusive([',', '.']) {
        let is_comment = is_question(clause) || clause.split_whitespace().any(|word| FIRST_PERSON.contains(&word));
        if is_comment {
            // With no comma before it, the comment cannot be told from the message.
            return if end == 0 { message } else { message[..end].trim_end_matches(',') };
        }
        end += clause.len();
    }
    message
}
