//! Takes what was typed in the filter into hiding and back. It may hold half a name, or one that no file has.

use super::context::is_common_word;
use super::directory::Directory;
use super::masker::{Masker, UNLISTED};
use super::scan::{is_in_name, is_number};
use super::spelling::fold;
use crate::slurm::field::{Field, Kind, Who};
use crate::slurm::state::State;

/// Fewer letters than this tell nothing of a name.
const SHORTEST_START: usize = 3;

pub fn hide(filter: &str, masker: &Masker) -> String {
    filter.split(' ').map(|term| hide_term(term, masker)).collect::<Vec<_>>().join(" ")
}

fn hide_term(term: &str, masker: &Masker) -> String {
    let Some(at) = term.find([':', '=', '<', '>']) else { return hide_values(term, None, masker) };
    let (key, values) = term.split_at(at + 1);
    let name = key[..at].trim_matches(['-', '!']);
    if !name.chars().all(is_in_name) {
        return masker.apply(term).into_owned();
    }
    let field = Field::for_column(name).map_or_else(|| Field::for_key(name), |(_, field)| field);
    let values = match field.kind() {
        Kind::Names(who) => hide_values(values, Some(who), masker),
        _ if name == "name" => hide_values(values, None, masker),
        // A figure stays, even if it is also someone's uid.
        _ if is_number(values) => values.into(),
        _ => masker.apply(values).into_owned(),
    };
    format!("{}{values}", masker.apply(key))
}

/// `ada,-be*`. `who` is what the term's key says that they are.
fn hide_values(values: &str, who: Option<Who>, masker: &Masker) -> String {
    let mut hidden = String::new();
    for piece in values.split_inclusive([',', '*', '"']) {
        let value = piece.trim_matches([',', '*', '"']).trim_start_matches(['-', '!', '=']);
        if value.is_empty() || (who.is_none() && is_number(value)) {
            hidden += piece;
        } else {
            hidden += &piece.replacen(value, &hide_value(value, who, masker), 1);
        }
    }
    hidden
}

fn hide_value(value: &str, who: Option<Who>, masker: &Masker) -> String {
    let masked = masker.apply(value);
    let folded = fold(value);
    if masked != value || masker.directory.behind(&folded).is_some() {
        return masked.into_owned();
    }
    let is_other_word = folded.len() < SHORTEST_START || is_common_word(&folded) || State::parse(value).is_some();
    if who.is_none() && is_other_word {
        return value.into();
    }
    let is_wanted = |of_name: Who| who.map_or(matches!(of_name, Who::User | Who::FullName), |who| who == of_name);
    let mut names = masker.directory.names().iter();
    match names.find(|name| is_wanted(name.who) && name.folded.starts_with(&folded)) {
        Some(name) => name.stand_in.clone(),
        None if who.is_some() => UNLISTED.into(),
        None => value.into(),
    }
}

pub fn reveal(filter: &str, directory: &Directory) -> String {
    let mut revealed = String::new();
    for piece in filter.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        revealed += directory.behind(word).unwrap_or(word);
        revealed += &piece[word.len()..];
    }
    revealed
}
