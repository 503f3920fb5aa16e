//! A reply to the job's owner: the cause, the evidence and the fix, as plain text that is ready to send.

use crate::analysis::findings::log::LogFact;
use crate::analysis::findings::script::ScriptFact;
use crate::analysis::findings::{Fact, Findings, Quote};
use crate::view::job::JobView;
use crate::view::overview;

pub fn write(job: &JobView) -> String {
    let overview = overview::describe_for_sharing(job);
    let name = if overview.name.is_empty() { String::new() } else { format!(" ({})", one_line(&overview.name)) };
    let subject = if job.summary.id.is_known() { format!("Job {}{name}: ", overview.id) } else { String::new() };
    let mut paragraphs = vec![subject + &overview.verdict];
    if let Some(lead) = overview.findings.first().filter(|_| overview.has_lead) {
        paragraphs.push(one_line(format!("{} {}", lead.text, lead.detail).trim()));
        if let Some(quote) = line_of_log(&Findings::find(job)) {
            paragraphs.extend(["The log says:".into(), indented(&job.redactor.show(&quote.text))]);
        }
        if !lead.next.is_empty() {
            paragraphs.push(one_line(&lead.next));
        }
        paragraphs.extend(lead.command.as_deref().map(indented));
    }
    // Why a job waited is beside the point once it has gone wrong.
    if job.latest.never_started || !overview.has_lead {
        let others = overview.findings.iter().skip(usize::from(overview.has_lead));
        paragraphs.extend(others.filter(|finding| finding.explains_wait).map(|finding| one_line(&finding.text)));
    }
    if !overview.advice.lines.is_empty() {
        paragraphs.push("For the next run, use:".into());
        paragraphs.push(indented(&overview.advice.lines.join("\n")));
        paragraphs.extend(overview.advice.notes.iter().map(|note| one_line(note)));
    }
    for finding in overview.findings.iter().skip(usize::from(overview.has_lead)) {
        if let Some(text) = &finding.in_reply {
            paragraphs.push(one_line(text));
            paragraphs.extend(finding.command.as_deref().map(indented));
        }
    }
    paragraphs.join("\n\n") + "\n"
}

/// A fault of the script is named in the sentence, so it is shown by the error that it led to.
fn line_of_log<'a>(found: &'a Findings) -> Option<&'a Quote> {
    let lead = found.lead()?;
    let finding = match lead.fact {
        Fact::Script(ScriptFact::Explains(_)) => {
            found.iter().find(|it| matches!(it.fact, Fact::Log(LogFact::Error { .. })))?
        }
        Fact::Script(_) => return None,
        _ => lead,
    };
    finding.quote.as_ref()
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {}", one_line(line))).collect::<Vec<_>>().join("\n")
}
