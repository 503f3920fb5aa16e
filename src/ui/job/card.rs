//! The card that answers first, and the strip of figures under it.

use super::ShownJob;
use crate::session::export::{ReplyQuery, Subject};
use crate::store::record::SourceId;
use crate::ui::browser::copy;
use crate::ui::client::Client;
use crate::ui::dialog::{Dialogs, Shown};
use crate::ui::parts::{self, button, command, sentence, source_link};
use crate::ui::route::{Link, Page};
use crate::view::advice::Advice;
use crate::view::figures::Figure;
use crate::view::findings::{Evidence, Finding, JobLink};
use crate::view::overview::Overview;
use crate::view::tone::Tone;
use leptos::prelude::*;

/// `job` is its address.
pub fn card(job: String, overview: Overview) -> AnyView {
    let mut findings = overview.findings.into_iter();
    let lead = if overview.has_lead { findings.next() } else { None };
    let tone = match &lead {
        Some(lead) if lead.tone != Tone::Plain && overview.badge.tone != Tone::Bad => lead.tone,
        _ => overview.badge.tone,
    };
    let corrected_script = overview.script.and_then(|script| script.correction).map(|correction| correction.text);
    let lead = lead.map(|lead| lead_finding(lead, &overview.logs));
    let others = findings.map(|finding| other_finding(finding, &overview.logs)).collect_view();
    let partial = overview.is_partial.then(|| view! { <p class="quiet">"Its file was read only in part."</p> });
    view! {
        <section class=format!("card answer {}", tone.class()) aria-label="What happened">
            <div class="account">
                <h2 class="verdict">{sentence(&overview.verdict)}</h2>
                {partial}
                {lead}
                <ul class="findings">{others}</ul>
            </div>
            <div class="request">{next_request(overview.advice, corrected_script)} {actions(job)}</div>
        </section>
    }
    .into_any()
}

fn lead_finding(finding: Finding, logs: &[SourceId]) -> AnyView {
    view! {
        <div class="lead">
            <p>{sentence(&finding.text)} {links(&finding.links)} " " <span class="quiet">{sentence(&finding.detail)}</span> {evidence(&finding.evidence)}</p>
            {quote(&finding, logs)}
            {what_to_do(finding)}
        </div>
    }
    .into_any()
}

fn other_finding(finding: Finding, logs: &[SourceId]) -> AnyView {
    view! {
        <li>
            <details>
                <summary><span class=format!("badge {}", finding.tone.class())>{finding.topic.clone()}</span> " " {sentence(&finding.text)}</summary>
                <div class="more">
                    <p>{sentence(&finding.detail)} {links(&finding.links)} {evidence(&finding.evidence)}</p>
                    {quote(&finding, logs)}
                    {what_to_do(finding)}
                </div>
            </details>
        </li>
    }
    .into_any()
}

fn links(links: &[JobLink]) -> AnyView {
    let link = |JobLink { address, text }| view! { " " <Link to=Page::Job(address)>{text}</Link> };
    view! { <span class="links">{links.iter().cloned().map(link).collect_view()}</span> }.into_any()
}

fn evidence(evidence: &[Evidence]) -> AnyView {
    let link = |evidence: &Evidence| view! { " " {source_link("link", evidence.name.clone(), evidence.place)} };
    view! { <span class="evidence screen-only">{evidence.iter().map(link).collect_view()}</span> }.into_any()
}

/// A line of one of the job's `logs` leads to the Log tab, and any other to its file's text.
fn quote(finding: &Finding, logs: &[SourceId]) -> Option<AnyView> {
    let (text, from) = (finding.quote.clone()?, finding.quoted_from.as_ref()?);
    let (shown, place): (ShownJob, _) = (expect_context(), from.place);
    let link = if logs.contains(&place.source) {
        button("link", from.in_words(), move || shown.show_log(place))
    } else {
        source_link("link", from.in_words(), place)
    };
    Some(view! { <blockquote><code>{text}</code> {link}</blockquote> }.into_any())
}

fn what_to_do(finding: Finding) -> AnyView {
    let hint = view! { <p class="quiet screen-only">"Drop or paste its output here to add it."</p> };
    view! {
        {(!finding.next.is_empty()).then(|| view! { <p class="next"><strong>"What to do: "</strong>{sentence(&finding.next)}</p> })}
        {finding.command.map(command)}
        {finding.command_adds_data.then_some(hint)}
    }
    .into_any()
}

fn next_request(advice: Advice, corrected_script: Option<String>) -> Option<AnyView> {
    if advice.lines.is_empty() {
        return None;
    }
    let client: Client = expect_context();
    let text = advice.lines.join("\n");
    let copy_script =
        corrected_script.map(|script| button("link screen-only", "Copy script", move || client.copy(script.clone())));
    let removed = advice.replaced.into_iter().map(|line| view! { <del>{line}</del> }).collect_view();
    let added = advice.lines.into_iter().map(|line| view! { <ins>{line}</ins> }).collect_view();
    let notes = advice.notes.into_iter().map(|note| view! { <p class="note">{sentence(&note)}</p> }).collect_view();
    Some(
        view! {
            <div class="advice">
                <div class="bar">
                    <h3>"Next request"</h3>
                    {button("link push screen-only", "Copy lines", move || client.copy(text.clone()))}
                    {copy_script}
                </div>
                <div class="diff">{removed} {added}</div>
                {notes}
                <details><summary>"Why"</summary>{parts::list(advice.reasons)}</details>
            </div>
        }
        .into_any(),
    )
}

fn actions(job: String) -> AnyView {
    let (client, dialogs): (Client, Dialogs) = (expect_context(), expect_context());
    let job = StoredValue::new(job);
    let copy_reply = move || {
        client.attempt(async move {
            copy(&client.ask(ReplyQuery { job: job.get_value() }).await?).await?;
            Ok("Copied a reply for the job's owner.")
        });
    };
    view! {
        <div class="bar screen-only">
            {button("primary", "Copy reply", copy_reply)}
            {button("", "Share report…", move || dialogs.show(Shown::Report(Subject::Job(job.get_value()))))}
        </div>
    }
    .into_any()
}

pub fn figures(figures: Vec<Figure>) -> Option<AnyView> {
    if figures.is_empty() {
        return None;
    }
    Some(view! { <section class="card strip" aria-label="Figures">{figures.into_iter().map(figure).collect_view()}</section> }.into_any())
}

fn figure(figure: Figure) -> AnyView {
    let meter = figure.share.map(|share| {
        let width = format!("{}%", (share * 100.0).min(100.0));
        view! { <div class=format!("meter {}", figure.tone.class())><div style:width=width /></div> }
    });
    view! {
        <div class="figure">
            <span class="quiet">{figure.label}</span>
            <strong>{figure.value}</strong>
            {meter}
            <span class="note">{figure.note}</span>
        </div>
    }
    .into_any()
}
