//! A job's SubmitLine, such as `sbatch --mem=4G job.sh input.txt`.
//!
//! Slurm stores it without its quotes, so the end of a value with spaces in it can't be told.

use super::arguments::{Arguments, MistakeKind, Setting};
use super::request::Request;
use super::words::Word;

/// After `--wrap`, options may be the wrapped program's. Only Slurm has options with these names.
const SAFE_AFTER_WRAP: [&str; 7] =
    ["--dependency", "--job-name", "--cpus-per-task", "--mem-per-cpu", "--mem-per-gpu", "--ntasks", "--gres"];

#[derive(Clone, Debug, Default)]
pub struct SubmitLine {
    pub settings: Vec<Setting>,
    /// The script's path, as typed. With `--wrap`, or a script on standard input, there is none.
    pub script: Option<String>,
}

impl SubmitLine {
    /// Gives nothing for another command, such as srun.
    pub fn parse(text: &str) -> Option<Self> {
        let mut pieces = text.split_ascii_whitespace();
        if pieces.next()?.rsplit('/').next() != Some("sbatch") {
            return None;
        }
        // Each word's span is its place in the list, which keeps them in order.
        let word =
            |(place, piece): (usize, &str)| Word { text: piece.replace(['"', '\''], ""), line: 0, span: place..place };
        let words: Vec<Word> = pieces.enumerate().map(word).collect();
        let Arguments { mut settings, mistakes } = Arguments::parse(&words);

        let script = mistakes.iter().find(|mistake| mistake.kind == MistakeKind::Stray).map(|mistake| &mistake.word);
        let end = script.map_or(words.len(), |word| word.span.start);
        let wrap = settings.iter().find(|setting| setting.name() == "wrap").map(|setting| setting.word.span.start);
        if let Some(wrap) = wrap.filter(|wrap| *wrap < end) {
            settings.retain(|setting| {
                let name = setting.word.text.split('=').next().unwrap_or_default();
                setting.word.span.start <= wrap || SAFE_AFTER_WRAP.contains(&name)
            });
            return Some(Self { settings, script: None });
        }
        // What follows the script are its own arguments.
        settings.retain(|setting| setting.word.span.start < end);
        Some(Self { settings, script: script.map(|word| word.text.clone()) })
    }

    pub fn request(&self) -> Request {
        Request::new(&self.settings)
    }
}
