//! Slips in how one directive's options are written.

use super::{Fault, FaultKind, Severity, units};
use crate::slurm::sbatch::arguments::{Arguments, Mistake, MistakeKind, Setting, option_name};
use crate::slurm::sbatch::options::{self, Absence, OPTIONS, Takes};
use crate::slurm::sbatch::script::{is_component_separator, is_pasted_dash};
use crate::slurm::sbatch::values::{self, ValueKind};
use crate::slurm::sbatch::words::{self, Word};
use std::ops::Range;

/// A fault, and the bytes of the line's arguments that its replacement takes the place of.
pub struct Slip {
    pub fault: Fault,
    pub span: Range<usize>,
}

/// The arguments of one directive.
struct Line<'a> {
    text: &'a str,
    number: usize,
    words: Vec<Word>,
    arguments: Arguments,
}

/// The likeliest slips come first, since mending one often removes the others.
pub fn slips(text: &str, number: usize, was_accepted: bool) -> Vec<Slip> {
    let mut split = words::split(text, number);
    if split.words.first().is_some_and(is_component_separator) {
        split.words.remove(0);
    }
    let line = Line { text, number, arguments: Arguments::parse(&split.words), words: split.words };
    if split.has_open_quote {
        return vec![line.slip(FaultKind::OpenQuote, 0..text.len(), None)];
    }
    let mut slips = Vec::from_iter(line.pasted_characters());
    slips.extend(line.wrong_dashes());
    slips.extend(line.arguments.settings.iter().find_map(|setting| line.wrong_separator(setting)));
    // The words after an unknown option may be its value, so only the first mistake is sure.
    slips.extend(line.arguments.mistakes.first().and_then(|mistake| line.mistake(mistake, was_accepted)));
    // sbatch takes `-output=x` as `-o utput=x`.
    if line.arguments.are_valid() {
        slips.iter_mut().for_each(|slip| slip.fault.severity = Severity::Warning);
    }
    slips
}

impl Line<'_> {
    fn slip(&self, kind: FaultKind, span: Range<usize>, replacement: Option<String>) -> Slip {
        let mut fault = Fault::new(self.number, Severity::Refused, kind, self.text[span.clone()].trim());
        if let Some(replacement) = replacement {
            fault = fault.mended_with(replacement);
        }
        Slip { fault, span }
    }

    /// `–mem=4G`, `--job-name=“a b”`, or a no-break space.
    fn pasted_characters(&self) -> Option<Slip> {
        let span = self.words.first()?.span.start..self.words.last()?.span.end;
        let text = &self.text[span.clone()];
        // A dash is fine inside a job's name.
        if self.arguments.are_valid() && !text.contains(['“', '”']) {
            return None;
        }
        let plain = |c: char| match c {
            '“' | '”' => Some('"'),
            '‘' | '’' => Some('\''),
            '\u{200b}' | '\u{feff}' => None,
            _ if is_pasted_dash(c) => Some('-'),
            _ if c.is_whitespace() && !c.is_ascii() => Some(' '),
            _ => Some(c),
        };
        let plain: String = text.chars().filter_map(plain).collect();
        if plain == text {
            return None;
        }
        // One long dash often stands for two.
        let redashed = |word: &str| right_dashes(word).filter(|_| word.starts_with('-')).unwrap_or(word.to_owned());
        let mended = plain.split(' ').map(redashed).collect::<Vec<_>>().join(" ");
        Some(self.slip(FaultKind::PastedCharacters, span, Some(mended)))
    }

    fn wrong_dashes(&self) -> Option<Slip> {
        let is_first = |word: &Word| self.words.first() == Some(word);
        let named = self.arguments.settings.iter().map(|setting| &setting.word);
        let mistaken = self.arguments.mistakes.iter().map(|mistake| &mistake.word);
        // In `-t 10 time limit`, `time` is part of a remark.
        let mut candidates =
            named.chain(mistaken).filter(|it| is_first(it) || it.text.starts_with('-') || it.text.contains('='));
        candidates.find_map(|word| {
            let mended = right_dashes(&self.text[word.span.clone()])?;
            Some(self.slip(FaultKind::WrongDashes, word.span.clone(), Some(mended)))
        })
    }

    fn wrong_separator(&self, setting: &Setting) -> Option<Slip> {
        let slip = |span, text| Some(self.slip(FaultKind::WrongSeparator, span, Some(text)));
        let span = setting.span();
        let is_short = !setting.word.text.starts_with("--");
        let joiner = if is_short { " " } else { "=" };
        let name = setting.word.text.split('=').next()?;
        let next = self.words.get(self.words.partition_point(|word| word.span.start < span.end));
        let next = next.filter(|word| !word.text.starts_with('-'));

        // `-t=10` and `--time =10`
        if setting.text().len() > 1 && setting.text().starts_with('=') {
            let value = self.text[span.clone()].split_once('=')?.1.trim_start_matches('=');
            return slip(span, format!("{name}{joiner}{value}"));
        }
        let next = next?;
        let (whole, next_text) = (span.start..next.span.end, &self.text[next.span.clone()]);
        let is_number = next.text.parse::<i64>().is_ok();
        match setting.value.as_deref() {
            // `--time = 10` and `--time= 10`
            Some("" | "=") => slip(whole, format!("{name}{joiner}{next_text}")),
            // `--mail-type=END, FAIL`
            Some(value) if value.ends_with(',') => slip(whole, format!("{}{next_text}", &self.text[span])),
            // `--mem=4 GB` and `--time=2 hours`
            Some(value) if value.parse::<f64>().is_ok() && !is_number => {
                let joined = units::respelled(values::kind(setting.name()), &format!("{value}{}", next.text))?;
                slip(whole, setting.with_value(&joined))
            }
            // `--exclusive user` and `--nice 10`
            None if setting.option.takes == Takes::OptionalValue
                && (is_number || ["user", "mcs"].contains(&next_text)) =>
            {
                slip(whole, format!("--{}={next_text}", setting.name()))
            }
            _ => None,
        }
    }

    fn mistake(&self, Mistake { kind, word }: &Mistake, was_accepted: bool) -> Option<Slip> {
        let name = option_name(&word.text);
        let renamed = |new: &str| {
            format!(
                "--{new}{}",
                self.text[word.span.clone()].split_once('=').map_or(String::new(), |(_, value)| format!("={value}"))
            )
        };
        let slip = |kind, replacement| self.slip(kind, word.span.clone(), replacement);
        Some(match kind {
            MistakeKind::MissingValue => slip(FaultKind::MissingValue, None),
            MistakeKind::UnwantedValue => slip(FaultKind::UnwantedValue, None),
            MistakeKind::Ambiguous => slip(FaultKind::AmbiguousOption, nearest_option(name).map(renamed)),
            MistakeKind::Stray => self.stray(word),
            MistakeKind::Unknown => match (options::absence(name), nearest_option(name)) {
                (Some(Absence::Plugin), _) => return None,
                // The job's own Slurm knew it.
                (Some(_), _) | (None, None) if was_accepted => return None,
                (Some(Absence::Renamed(new)), _) => slip(FaultKind::RetiredOption, Some(renamed(new))),
                (Some(Absence::Retired), _) => slip(FaultKind::RetiredOption, None),
                (Some(Absence::SrunOnly), _) => slip(FaultKind::SrunOption, None),
                (None, nearest) => slip(FaultKind::UnknownOption, nearest.map(renamed)),
            },
        })
    }

    /// In `--time=10 (ten minutes)` the rest is a remark. In `--job-name=my job` it may be part of the value.
    fn stray(&self, word: &Word) -> Slip {
        let span = word.span.start..self.words.last().map_or(word.span.end, |last| last.span.end);
        let rest = &self.text[span.clone()];
        let before = self.arguments.settings.iter().rfind(|setting| setting.word.span.start < word.span.start);
        let follows_whole_value = before.is_some_and(|it| it.is_valid() && values::kind(it.name()) != ValueKind::Other);
        let starts_like_remark =
            rest.starts_with('(') || (follows_whole_value && rest.starts_with(char::is_alphabetic));
        let is_remark = starts_like_remark && !rest.contains(" -");
        self.slip(FaultKind::StrayWord, span, is_remark.then(|| format!("# {rest}")))
    }
}

/// `--mem=4G` for `-mem=4G` or `mem=4G`, and `-N` for `--N`. Nothing if the dashes are right.
fn right_dashes(word: &str) -> Option<String> {
    let bare = word.trim_start_matches('-');
    let name = option_name(word);
    let dashes = match name.chars().collect::<Vec<_>>()[..] {
        [letter] if word.starts_with("--") && options::by_short(letter).is_some() => "-",
        _ if options::by_long(name).is_some() => "--",
        _ => return None,
    };
    Some(format!("{dashes}{bare}")).filter(|mended| mended != word)
}

/// The one option that `name` is a misspelling of: `cpu-per-task`, `job_name`, `ntask` or `memory`.
fn nearest_option(name: &str) -> Option<&'static str> {
    const LONGEST_NAME: usize = 30;
    let name = name.to_lowercase().replace('_', "-");
    match name.as_str() {
        "memory" => return Some("mem"),
        "walltime" => return Some("time"),
        "queue" => return Some("partition"),
        "name" => return Some("job-name"),
        "email" => return Some("mail-user"),
        // It is one letter from `gpus`.
        "cpus" | "cpu" => return None,
        _ if name.len() < 3 || name.len() > LONGEST_NAME => return None,
        _ => {}
    }
    let most_edits = if name.len() < 8 { 1 } else { 2 };
    let distances: Vec<_> =
        OPTIONS.iter().map(|option| (strsim::osa_distance(&name, option.long), option.long)).collect();
    let (least, nearest) = *distances.iter().min()?;
    let is_clear = distances.iter().filter(|(distance, _)| *distance == least).count() == 1;
    (least <= most_edits && is_clear).then_some(nearest)
}
