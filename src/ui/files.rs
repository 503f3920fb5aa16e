//! The loaded files, and what could not be read in them.

use super::client::{Client, Query, query};
use super::dialog::{Dialogs, Shown};
use super::parts::{button, search_box, source_link};
use crate::session::files::{FileList, FileRow, FilesQuery};
use crate::view::format::{counted, with_commas};
use crate::view::problem::FileProblem;
use leptos::prelude::*;

fn problem(problem: FileProblem) -> AnyView {
    view! {
        <li>
            {source_link(
                "link",
                format!("{}, line {}", problem.file, with_commas(problem.place.line.into())),
                problem.place,
            )}": "{problem.message}
        </li>
    }
    .into_any()
}

/// The first problems, above whatever page is shown.
#[component]
pub fn Problems() -> impl IntoView {
    let (client, dialogs): (Client, Dialogs) = (expect_context(), expect_context());
    // They stay dismissed until the problems change. A file that is opened later has another id, and so counts.
    let is_dismissed = RwSignal::new(false);
    let places = Memo::new(move |_| {
        let status = client.status.read();
        (status.problem_count, status.problems.iter().map(|problem| problem.place).collect::<Vec<_>>())
    });
    Effect::watch(move || places.get(), move |_, _, _| is_dismissed.set(false), false);
    let problems = move || {
        let (first, count) = client.status.with(|status| (status.problems.clone(), status.problem_count));
        (count > 0 && !is_dismissed.get()).then(|| {
            let more = count - first.len() as u32;
            view! {
                <section class="banner" aria-label="Problems">
                    <div>
                        <ul>{first.into_iter().map(problem).collect_view()}</ul>
                        {(more > 0)
                            .then(|| button(
                                "link",
                                format!("{} more", with_commas(more.into())),
                                move || dialogs.show(Shown::Files),
                            ))}
                    </div>
                    {button("link", "Dismiss", move || is_dismissed.set(true))}
                </section>
            }
        })
    };
    let fault = move || {
        client.fault.get().map(|fault| {
            view! {
                <div class="banner" role="alert">
                    <p>{fault}</p>
                    {button("link", "Dismiss", move || client.fault.set(None))}
                </div>
            }
        })
    };
    view! {
        {fault}
        {problems}
    }
}

#[component]
pub fn Files() -> impl IntoView {
    let (client, dialogs): (Client, Dialogs) = (expect_context(), expect_context());
    let search = RwSignal::new(String::new());
    let files: Query<FileList> = query(move || Some(FilesQuery { search: search.get() }));
    let row = move |row: FileRow| {
        view! {
            <li>
                <div class="bar">
                    <strong>{row.name.clone()}</strong>
                    <span class="quiet">{row.summary}</span>
                    <button
                        type="button"
                        class="link push"
                        aria-label=format!("Remove {}", row.name)
                        on:click=move |_| client.remove(Some(row.file))
                    >
                        "Remove"
                    </button>
                </div>
                <ul>{row.problems.into_iter().map(problem).collect_view()}</ul>
            </li>
        }
    };
    let start_over = super::open::start_over();
    let remove_all = move || {
        start_over();
        dialogs.close();
    };
    view! {
        <div class="bar">
            {search_box("Find a file", search.into(), move |text| search.set(text))}
            {button("push", "Remove all", remove_all)}
        </div>
        <ul class="files">{move || files.map(|files| files.rows.iter().cloned().map(row).collect_view())}</ul>
        <p class="quiet">
            {move || {
                files
                    .map(|files| {
                        (files.more > 0)
                            .then(|| {
                                format!(
                                    "{} not shown. Search by name to find them.",
                                    counted(files.more.into(), "more file"),
                                )
                            })
                    })
            }}
        </p>
    }
}
