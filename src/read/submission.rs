//! An sbatch command in a paste, and the id that it was answered with.
//!
//! ```text
//! $ sbatch --mem=100G run.sh
//! Submitted batch job 7100
//! ```

use super::item::Submission;
use super::prompt::typed_command;
use super::reader::{Context, Input, Mark, Reader, Taken};
use crate::slurm::id::JobId;
use crate::slurm::sbatch::SubmitLine;

/// For a command that goes on after backslashes, and what a site's filter prints before the answer.
const MAX_LINES: usize = 30;

pub struct SubmissionReader;

impl Reader for SubmissionReader {
    fn marks(&self) -> Vec<&'static str> {
        vec!["sbatch "]
    }

    /// Takes nothing, since the prompt also ends the file that was shown above it.
    fn read_mark(&mut self, mark: Mark, input: &Input, context: &mut Context) -> Option<Taken> {
        let before = &input.line.text[..mark.at];
        let has_prompt = typed_command(before.trim_ascii_start()) == Some("");
        if input.is_piece || !(has_prompt || before.trim_ascii().is_empty()) {
            return None;
        }
        let mut command = input.line.text[mark.at..].trim_ascii_end().to_owned();
        let mut following = input.lines_after(input.whole_line()).take(MAX_LINES);
        while let Some(start) = command.strip_suffix('\\') {
            command = format!("{start} {}", following.next()?.text.trim_ascii());
        }
        let request = SubmitLine::parse(&command)?.request();
        let answer = following.find(|line| !line.is_blank() && !line.text.starts_with("sbatch: "));
        let job = answer.and_then(|line| answered_id(line.text.trim_ascii(), request.setting("parsable").is_some()));
        // With no answer and no option, it may be a sentence: "sbatch takes my script, but…"
        if job.is_some() || !request.settings().is_empty() {
            let submission = Submission { line: input.number, command: command.into(), job, has_prompt };
            context.file.items.submissions.push(submission);
        }
        None
    }
}

/// From `Submitted batch job 14 on cluster lab` or, with `--parsable`, from `14;lab`.
fn answered_id(answer: &str, is_parsable: bool) -> Option<JobId> {
    let id = match answer.strip_prefix("Submitted batch job ") {
        Some(rest) => rest.split(' ').next()?,
        None if is_parsable => answer.split(';').next()?,
        None => return None,
    };
    Some(JobId::whole(id.parse().ok()?))
}
