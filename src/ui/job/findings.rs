//! The findings and the next request.

use crate::session::export::Subject;
use crate::ui::client::Client;
use crate::ui::dialog::{Dialogs, Shown};
use crate::ui::list::ListState;
use crate::ui::parts::{self, button, command, source_link};
use crate::ui::route::{Page, Router};
use crate::view::advice::Advice;
use crate::view::findings::{Evidence, Finding};
use crate::view::format::with_commas;
use leptos::prelude::*;

fn finding(finding: Finding) -> AnyView {
    let evidence = |Evidence { name, place }| {
        source_link("link", format!("{name}, line {}", with_commas(place.line.into())), place)
    };
    view! {
        <li>
            <p>
                <span class=format!("badge {}", finding.weight.tone().class())>{finding.topic}</span>
                " "
                {finding.text}
            </p>
            {finding
                .quote
                .map(|line| {
                    view! {
                        <blockquote>
                            <code>{line}</code>
                        </blockquote>
                    }
                })}
            <p class="next">{finding.next}</p>
            {finding.command.map(command)}
            <div class="evidence">{finding.evidence.into_iter().map(evidence).collect_view()}</div>
        </li>
    }
    .into_any()
}

pub fn findings(job: String, findings: Vec<Finding>, advice: Advice) -> AnyView {
    let (client, router, dialogs, list): (Client, Router, Dialogs, ListState) =
        (expect_context(), expect_context(), expect_context(), expect_context());
    let job = StoredValue::new(job);
    let compare = move || {
        list.selected.set(vec![job.get_value()]);
        router.go(Page::List);
        client.tell("Tick the jobs to compare it with, then choose Compare.");
    };
    view! {
        <section class="card">
            <h2>"Findings"</h2>
            {findings.is_empty().then(|| view! { <p class="quiet">"Nothing stands out in these files."</p> })}
            <ul class="findings">{findings.into_iter().map(finding).collect_view()}</ul>
            <div class="bar screen-only">
                {(client.status.read_untracked().jobs > 1).then(|| button("", "Compare with…", compare))}
                {button("", "Share report", move || dialogs.show(Shown::Report(Subject::Job(job.get_value()))))}
            </div>
        </section>
        {(!advice.reasons.is_empty())
            .then(|| {
                view! {
                    <section class="card advice">
                        <h2>"Next request"</h2>
                        {parts::advice(advice)}
                    </section>
                }
            })}
    }
    .into_any()
}
