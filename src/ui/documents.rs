//! Scripts that belong to no job, and submissions that sbatch refused.

use super::client::Client;
use super::parts::{button, command, sentence, tabs};
use super::script::script;
use crate::view::documents::{Documents, LooseScript, Refused};
use crate::view::format::with_commas;
use leptos::prelude::*;

pub fn documents(documents: Documents) -> AnyView {
    let unlisted = (documents.unlisted > 0).then(|| {
        view! { <p class="quiet">{format!("{} more are not shown. Open fewer at a time to see them.", with_commas(documents.unlisted as u64))}</p> }
    });
    view! {
        {documents.refusals.into_iter().map(refusal).collect_view()}
        {documents.scripts.into_iter().map(loose_script).collect_view()}
        {unlisted}
    }
    .into_any()
}

fn refusal(refused: Refused) -> AnyView {
    let (client, reply): (Client, _) = (expect_context(), refused.reply());
    view! {
        <section class="card answer bad">
            <div class="account">
                <h2 class="verdict">"Slurm refused the job."</h2>
                <p>{sentence(&refused.view.explanation)}</p>
                <blockquote><code>{refused.messages.join("\n")}</code></blockquote>
                <p><strong>"What to do: "</strong>{sentence(&refused.view.fix)}</p>
                {refused.view.command.map(command)}
            </div>
            <div class="request screen-only">{button("primary", "Copy reply", move || client.copy(reply.clone()))}</div>
        </section>
    }
    .into_any()
}

fn loose_script(loose: LooseScript) -> AnyView {
    view! {
        <section class="card">
            <div class="bar">
                {tabs("Script", Signal::stored(vec!["Script".into()]), Signal::stored(0), |_| {})}
                <h2 class="quiet"><bdi>{loose.name}</bdi></h2>
            </div>
            {script(loose.view)}
        </section>
    }
    .into_any()
}
