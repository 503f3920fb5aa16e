//! The page before any job is loaded.

use super::client::Client;
use super::help::{Commands, OfflineCopy};
use super::open::text_file;
use leptos::prelude::*;

macro_rules! sample {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../public/samples/", $name)))),*] };
}

type Files = &'static [(&'static str, &'static str)];

/// They are part of the page, so that they work offline and cost no request.
const SAMPLES: [(&str, &str, Files); 3] = [
    (
        "Five captures",
        "Real jobs that completed, failed and were cancelled, with identities replaced",
        sample!("59010.txt", "190290.txt", "380120.txt", "797381.txt", "964132.txt"),
    ),
    ("A recorded job", "One job from queue to end, with its steps and charts of its use", sample!("recorded.txt")),
    (
        "An invented sweep",
        "300 made-up array tasks, with something to find out about their failures",
        sample!("invented-sweep.txt"),
    ),
];

#[component]
pub fn Empty() -> impl IntoView {
    let client: Client = expect_context();
    document().set_title("Jobscope");
    let sample = move |(title, about, files): (&'static str, &'static str, Files)| {
        let open = move |_| client.open(files.iter().map(|(name, text)| text_file(name, text)).collect());
        view! {
            <button type="button" class="sample" on:click=open>
                <strong>{title}</strong>
                <span class="quiet">{about}</span>
            </button>
        }
    };
    view! {
        <div class="empty">
            <section class="invitation">
                <h1>"See what happened to a Slurm job"</h1>
                <p>
                    "Drop or paste the output of "<code>"scontrol show job"</code>", "<code>"sacct"</code>" or "
                    <code>"sstat"</code>", or a job's log, anywhere on this page."
                </p>
            </section>
            <h2>"Try a sample"</h2>
            <div class="samples">{SAMPLES.map(sample)}</div>
            <h2>"Make a file of your own"</h2>
            <section class="card">
                <Commands />
            </section>
            <OfflineCopy />
        </div>
    }
}
