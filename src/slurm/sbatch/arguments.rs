//! Words in, options out, by the rules of `getopt_long`.
//!
//! sbatch gives up at the first mistake. This goes on, so that every mistake can be shown at once.

use super::options::{self, SbatchOption, Takes};
use super::values;
use super::words::{self, Word};
use std::ops::Range;

/// One option with its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub option: &'static SbatchOption,
    pub value: Option<String>,
    /// The word that names the option.
    pub word: Word,
    /// The word that holds the value, if that is another one, as in `-t 10`.
    pub value_word: Option<Word>,
}

impl Setting {
    pub fn name(&self) -> &'static str {
        self.option.long
    }

    pub fn text(&self) -> &str {
        self.value.as_deref().unwrap_or_default()
    }

    pub fn is_valid(&self) -> bool {
        self.value.as_ref().is_none_or(|value| values::is_valid(self.name(), value))
    }

    /// Whether both give one option one value, however they spell it: `-t 10` and `--time=10`.
    pub fn means_the_same(&self, other: &Self) -> bool {
        self.option == other.option && self.value == other.value
    }

    /// Whether its word names other options too, as `-Hs` does.
    pub fn shares_word(&self) -> bool {
        let mut letters = self.word.text.chars().skip(1);
        letters.next().and_then(options::by_short).is_some_and(|first| first.takes == Takes::Nothing)
            && letters.next().is_some()
    }

    /// The bytes of the option and its value, where both are on one line.
    pub fn span(&self) -> Range<usize> {
        self.word.span.start..self.value_word.as_ref().unwrap_or(&self.word).span.end
    }

    /// The same option with another value, spelled as the user spelled it: `-t 10` or `--time=10`.
    pub fn with_value(&self, value: &str) -> String {
        let value = words::quoted(value);
        match &self.value_word {
            Some(_) => format!("{} {value}", self.word.text),
            None => format!("{}{value}", self.word.text.strip_suffix(self.text()).unwrap_or(&self.word.text)),
        }
    }
}

impl std::fmt::Display for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.value_word {
            Some(value) => write!(f, "{} {}", self.word.text, value.text),
            None => f.write_str(&self.word.text),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MistakeKind {
    Unknown,
    /// An abbreviation of several options, such as `--cpus`.
    Ambiguous,
    MissingValue,
    UnwantedValue,
    /// A word that is no option. On a command line, the first of these is the script.
    Stray,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub kind: MistakeKind,
    pub word: Word,
}

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub settings: Vec<Setting>,
    pub mistakes: Vec<Mistake>,
}

type Words<'a> = std::slice::Iter<'a, Word>;

impl Arguments {
    pub fn parse(words: &[Word]) -> Self {
        let mut arguments = Self::default();
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            let result = if word.text == "--" {
                // It ends the options.
                arguments
                    .mistakes
                    .extend(rest.by_ref().map(|word| Mistake { kind: MistakeKind::Stray, word: word.clone() }));
                Ok(())
            } else if word.text.starts_with("--") {
                arguments.take_long(word, &mut rest)
            } else if word.text.starts_with('-') && word.text.len() > 1 {
                arguments.take_short(word, &mut rest)
            } else {
                Err(MistakeKind::Stray)
            };
            if let Err(kind) = result {
                arguments.mistakes.push(Mistake { kind, word: word.clone() });
            }
        }
        arguments
    }

    /// Whether sbatch would get through these without an error.
    pub fn are_valid(&self) -> bool {
        self.mistakes.is_empty() && self.settings.iter().all(Setting::is_valid)
    }

    fn take_long(&mut self, word: &Word, rest: &mut Words) -> Result<(), MistakeKind> {
        let value = word.text.split_once('=').map(|(_, value)| value);
        match options::matching(option_name(&word.text))[..] {
            [] => Err(MistakeKind::Unknown),
            [option] if option.takes == Takes::Nothing && value.is_some() => Err(MistakeKind::UnwantedValue),
            [option] => self.take(option, value, word, rest),
            _ => Err(MistakeKind::Ambiguous),
        }
    }

    /// Flags may be run together, and the first option that takes a value takes the rest of the word: `-Hn4`.
    fn take_short(&mut self, word: &Word, rest: &mut Words) -> Result<(), MistakeKind> {
        // More letters than sbatch has flags can only be repeats.
        const MOST_FLAGS: usize = 16;
        for (at, letter) in word.text.char_indices().skip(1).take(MOST_FLAGS) {
            let option = options::by_short(letter).ok_or(MistakeKind::Unknown)?;
            if option.takes != Takes::Nothing {
                let value = Some(&word.text[at + 1..]).filter(|value| !value.is_empty());
                return self.take(option, value, word, rest);
            }
            self.take(option, None, word, rest)?;
        }
        Ok(())
    }

    fn take(
        &mut self,
        option: &'static SbatchOption,
        joined_value: Option<&str>,
        word: &Word,
        rest: &mut Words,
    ) -> Result<(), MistakeKind> {
        let mut setting = Setting { option, value: joined_value.map(Into::into), word: word.clone(), value_word: None };
        if option.takes == Takes::Value && joined_value.is_none() {
            let next = rest.next().ok_or(MistakeKind::MissingValue)?;
            setting.value = Some(next.text.clone());
            setting.value_word = Some(next.clone());
        }
        self.settings.push(setting);
        Ok(())
    }
}

/// `mem` in `--mem=4G`.
pub fn option_name(word: &str) -> &str {
    word.split('=').next().unwrap_or(word).trim_start_matches('-')
}
