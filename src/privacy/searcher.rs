//! Finds the directory's names in a text, wherever the rule for each lets it be replaced.

use super::context;
use super::directory::{Directory, Name, Reach};
use super::scan::{count_work, is_number, run_after, widen};
use super::spelling::{Folded, fold_with_digraphs};
use crate::slurm::field::Who;
use crate::slurm::hosts;
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use rustc_hash::FxHashSet as HashSet;
use std::ops::Range;

/// A longer name is searched for by its start. This bounds how many names can match at one place.
const MAX_PATTERN_BYTES: usize = 64;
/// A cell that was cut to less than this tells nothing of the name that it starts.
const SHORTEST_CUT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Whole,
    /// Only the start of the name is known, and the text may have the rest: `project_2` in `project_2004417`.
    Start,
    /// The name is known, and the text has only its start: `christ+` for `christopher`.
    CutOff,
}

struct Pattern {
    /// Its name's place in the directory.
    name: usize,
    form: Form,
}

pub struct Match<'a> {
    pub span: Range<usize>,
    pub name: &'a Name,
}

pub struct Searcher {
    automaton: AhoCorasick,
    patterns: Vec<Pattern>,
    /// The nodes whose names have an identity in them, such as a lab's own `marlowe[01-04]`.
    nodes: HashSet<String>,
}

impl Searcher {
    /// `None` if there are too many names to search for.
    pub fn new(directory: &Directory, node_lists: HashSet<&str>) -> Option<Self> {
        let (mut spellings, mut patterns) = (Vec::new(), Vec::new());
        let mut seen = HashSet::default();
        for (place, name) in directory.names().iter().enumerate() {
            for (spelling, form) in spellings_of(name) {
                // Where two names start alike, the earlier keeps the cut cell, so that its stand-in stays.
                if form != Form::CutOff || seen.insert(spelling.clone()) {
                    spellings.push(spelling);
                    patterns.push(Pattern { name: place, form });
                }
            }
        }
        // A DFA takes far longer to build.
        let automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(spellings).ok()?;
        let mut nodes = HashSet::default();
        // A few bytes can stand for a whole cluster, so the expanding is bounded.
        let mut room = 25 * hosts::MAX_HOSTS;
        for list in node_lists {
            let list = list.to_ascii_lowercase();
            let mut matches = automaton.find_overlapping_iter(&list);
            if matches.any(|found| !is_number(&list[found.range()])) {
                for range in hosts::ranges(&list, room.min(hosts::MAX_HOSTS)).unwrap_or_default() {
                    room -= range.last - range.first + 1;
                    nodes.extend((range.first..=range.last).map(|number| range.series.name(number)));
                }
                // What stands before a bracket counts as a node too, with the bracket.
                let parts = list.split_inclusive('[').filter(|part| part.ends_with('['));
                nodes.extend(parts.filter_map(|part| part.rsplit([',', ']']).next()).map(String::from));
            }
        }
        Some(Self { automaton, patterns, nodes })
    }

    pub fn find<'a>(&self, text: &str, directory: &'a Directory) -> Vec<Match<'a>> {
        let folded = Folded::new(text);
        let mut matches = Vec::new();
        for found in self.automaton.find_overlapping_iter(&folded.text) {
            count_work(1);
            let pattern = &self.patterns[found.pattern()];
            let name = &directory.names()[pattern.name];
            let Some(span) = span_of_name(&folded.text, found.range(), pattern.form, name, directory) else { continue };
            let span = folded.original_span(span);
            let is_something_else = context::is_in_slurm_word(text, &span)
                || context::is_in_date(text, &span)
                || self.is_in_node(text, &span, name.who);
            if !is_something_else && !span.is_empty() {
                matches.push(Match { span, name });
            }
        }
        matches
    }

    /// Whether the span is in the name of a node that a job ran on. A login that is a node's whole name still hides.
    pub fn is_in_node(&self, text: &str, span: &Range<usize>, who: Who) -> bool {
        if self.nodes.is_empty() {
            return false;
        }
        // The narrower look finds the node in `slurmstepd-marlowe01`, and the wider one finds `gpu-marlowe-1`.
        let narrow = widen(text, span, |c| c.is_ascii_alphanumeric());
        let wide = widen(text, span, |c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        [narrow.clone(), narrow.start..wide.end, wide].into_iter().any(|mut node| {
            node.end += usize::from(text[node.end..].starts_with('['));
            (node != *span || who == Who::LoginHost) && self.nodes.contains(&text[node].to_ascii_lowercase())
        })
    }
}

fn spellings_of(name: &Name) -> Vec<(String, Form)> {
    if name.reach == Reach::Labelled && !is_number(&name.folded) {
        return Vec::new();
    }
    let start = &name.folded[..name.folded.floor_char_boundary(MAX_PATTERN_BYTES)];
    let form = if name.is_cut || start.len() < name.folded.len() { Form::Start } else { Form::Whole };
    let mut spellings = vec![(start.to_owned(), form)];
    if !name.written.is_ascii() && form == Form::Whole {
        spellings.push((fold_with_digraphs(&name.written), form));
    }
    if name.reach != Reach::Labelled && matches!(name.who, Who::User | Who::Account | Who::Group | Who::FullName) {
        let cuts = start.char_indices().skip(SHORTEST_CUT);
        spellings.extend(cuts.map(|(end, _)| (format!("{}+", &start[..end]), Form::CutOff)));
    }
    spellings
}

/// What a match in folded text covers of its name, or `None` if the name's reach does not go there.
fn span_of_name(
    text: &str,
    span: Range<usize>,
    form: Form,
    name: &Name,
    directory: &Directory,
) -> Option<Range<usize>> {
    if name.reach == Reach::Labelled {
        let is_name = |word: &str| matches!(directory.who_is(word), Some(Who::User | Who::Group));
        return context::is_beside_name(text, &span, is_name).then_some(span);
    }
    let can_start = name.reach == Reach::Everywhere || context::starts_word(text, span.start);
    match form {
        Form::Whole if name.reach == Reach::Everywhere || context::is_whole_word(text, &span) => Some(span),
        Form::Start if can_start => Some(span.start..span.end + run_after(text, span.end, char::is_alphanumeric).len()),
        Form::CutOff => {
            let ends_cell = text[span.end..].chars().next().is_none_or(|c| c.is_whitespace() || "|”".contains(c));
            (ends_cell && context::starts_word(text, span.start)).then_some(span.start..span.end - 1)
        }
        _ => None,
    }
}
