//! Lets the user say which job a log with no id belongs to.

use crate::session::log::{AttachQuery, SuggestJobsQuery};
use crate::store::record::SourceId;
use crate::ui::client::{Client, Query, query};
use crate::ui::route::{Page, Router};
use crate::view::log::SuggestedJob;
use leptos::prelude::*;
use leptos::task::spawn_local;

#[component]
pub fn Attach(source: SourceId) -> impl IntoView {
    let (client, router): (Client, Router) = (expect_context(), expect_context());
    let (typed, error) = (RwSignal::new(String::new()), RwSignal::new(None));
    let suggested: Query<Vec<SuggestedJob>> = query(move || Some(SuggestJobsQuery { typed: typed.get() }));
    let attach = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let request = AttachQuery { source, job: typed.get_untracked() };
        spawn_local(async move {
            match client.ask(request).await {
                Ok(address) => {
                    router.go(Page::Job(address));
                    client.refresh().await;
                }
                Err(why) => _ = error.try_set(Some(why)),
            }
        });
    };
    let option = |job: SuggestedJob| view! { <option value=job.address>{job.description}</option> };
    view! {
        <form class="bar log-attach screen-only" on:submit=attach>
            <label for="log-job">"This is the log of job"</label>
            <input
                id="log-job"
                type="text"
                list="log-jobs"
                placeholder="Job id"
                autocomplete="off"
                required
                on:input:target=move |event| {
                    typed.set(event.target().value());
                    error.set(None);
                }
            />
            <datalist id="log-jobs">
                {move || suggested.value.get().unwrap_or_default().into_iter().map(option).collect_view()}
            </datalist>
            <button type="submit">"Attach"</button>
            <span role="alert">{error}</span>
        </form>
    }
}
