//! A batch script with its faults marked, what it asked for, and its correction.

use super::client::Client;
use super::parts::{button, sentence};
use crate::view::script::{CorrectionView, DiffRow, FaultView, LineRole, LineView, RequestRow, ScriptView};
use leptos::prelude::*;

pub fn script(script: ScriptView) -> AnyView {
    view! {
        <div class="script">
            <div>
                <p><span class=format!("badge {}", script.tone.class())>{script.summary}</span></p>
                <ol class="script-lines">{script.lines.into_iter().map(line).collect_view()}</ol>
            </div>
            <div>{script.correction.map(correction)} {request(script.request)}</div>
        </div>
    }
    .into_any()
}

fn line(line: LineView) -> AnyView {
    let fault = |fault: FaultView| {
        view! {
            <p class=format!("fault {}", fault.tone.class())>
                <strong>{fault.label}": "</strong>{sentence(&fault.what)}" "{sentence(&fault.fix)}
            </p>
        }
    };
    view! {
        <li class:taken=line.role == LineRole::TakenDirective class:ignored=line.role == LineRole::IgnoredDirective>
            <span class="quiet number">{line.number}</span>
            <code>{line.text}</code>
            {line.faults.into_iter().map(fault).collect_view()}
        </li>
    }
    .into_any()
}

fn request(rows: Vec<RequestRow>) -> Option<AnyView> {
    if rows.is_empty() {
        return None;
    }
    let has_job = rows.iter().any(|row| row.granted.is_some());
    let row = move |row: RequestRow| {
        view! {
            <tr>
                <th scope="row">{row.label}</th>
                <td><code>{row.asked}</code></td>
                <td class:differs=row.differs>{row.taken}</td>
                {has_job.then(|| view! { <td>{row.granted}</td> })}
            </tr>
        }
    };
    let table = view! {
        <table>
            <thead>
                <tr>
                    <th scope="col">"Request"</th>
                    <th scope="col">"Asked"</th>
                    <th scope="col">"sbatch took"</th>
                    {has_job.then(|| view! { <th scope="col">"Granted"</th> })}
                </tr>
            </thead>
            <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
        </table>
    };
    Some(table.into_any())
}

fn correction(correction: CorrectionView) -> AnyView {
    let client: Client = expect_context();
    let row = |row| match row {
        DiffRow::Same(text) => view! { <span>{text}</span> }.into_any(),
        DiffRow::Removed(text) => view! { <del>{text}</del> }.into_any(),
        DiffRow::Added(text) => view! { <ins>{text}</ins> }.into_any(),
        DiffRow::Gap => view! { <span class="quiet">"…"</span> }.into_any(),
    };
    let diff = (!correction.diff.is_empty())
        .then(|| view! { <div class="diff">{correction.diff.into_iter().map(row).collect_view()}</div> });
    view! {
        <div class="advice">
            <div class="bar">
                <h3>"Corrected script"</h3>
                {button("link push screen-only", "Copy script", move || client.copy(correction.text.clone()))}
            </div>
            {diff}
            {correction.remarks.into_iter().map(|remark| view! { <p class="note">{sentence(&remark)}</p> }).collect_view()}
        </div>
    }
    .into_any()
}
