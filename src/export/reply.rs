//! A reply to the job's owner: the cause, the evidence and the fix, as plain text that is ready to send.

use crate::view::job::JobView;
use crate::view::overview;

pub fn write(job: &JobView) -> String {
    let overview = overview::describe(job);
    let name = if overview.name.is_empty() { String::new() } else { format!(" ({})", one_line(&overview.name)) };
    let mut paragraphs = vec![format!("Job {}{name}: {}", overview.id, overview.verdict)];
    if let Some(lead) = overview.findings.first().filter(|_| overview.has_lead) {
        paragraphs.push(one_line(format!("{} {}", lead.text, lead.detail).trim()));
        paragraphs.extend(lead.quote.as_deref().map(indented));
        if !lead.next.is_empty() {
            paragraphs.push(one_line(&lead.next));
        }
        paragraphs.extend(lead.command.as_deref().map(indented));
    }
    if !overview.advice.lines.is_empty() {
        paragraphs.push("For the next run, use:".into());
        paragraphs.push(indented(&overview.advice.lines.join("\n")));
        paragraphs.extend(overview.advice.notes.iter().map(|note| one_line(note)));
    }
    paragraphs.join("\n\n") + "\n"
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {}", one_line(line))).collect::<Vec<_>>().join("\n")
}
