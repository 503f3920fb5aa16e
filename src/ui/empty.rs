//! The page before any job is loaded, and the samples.

use super::client::Client;
use super::dialog::Dialogs;
use super::help::{Commands, OfflineCopy};
use super::open::{start_over, text_file};
use leptos::prelude::*;
use web_sys::HtmlElement;

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../public/samples/", $name)))),*] };
}

struct Sample {
    title: &'static str,
    about: &'static str,
    /// Each file's name and text. They are part of the page, so that they work offline.
    files: &'static [(&'static str, &'static str)],
}

const SAMPLES: [Sample; 6] = [
    Sample {
        title: "A failed job",
        about: "An invented training run, with its log and its script.",
        files: files!("failed/sacct.txt", "failed/slurm-48120.out", "failed/finetune.sbatch"),
    },
    Sample {
        title: "Five captures",
        about: "Real jobs that completed, failed or were cancelled. Names are replaced.",
        files: files!("59010.txt", "190290.txt", "380120.txt", "797381.txt", "964132.txt"),
    },
    Sample {
        title: "A recorded job",
        about: "One job from submit to end, with its steps, memory and CPU use.",
        files: files!("recorded.txt"),
    },
    Sample {
        title: "An invented sweep",
        about: "An array of 300 tasks. Find out why some of them failed.",
        files: files!("invented-sweep.txt"),
    },
    Sample {
        title: "A broken pipeline",
        about: "Five stages, of which three can never start. See what blocked them.",
        files: files!("pipeline/sacct.txt", "pipeline/align-2_3.out"),
    },
    Sample {
        title: "A small cluster",
        about: "An invented fortnight on 12 nodes. See the Usage and Nodes tabs.",
        files: files!("cluster/sacct.txt", "cluster/sinfo.txt"),
    },
];

#[component]
pub fn Samples() -> impl IntoView {
    let (client, dialogs): (Client, Dialogs) = (expect_context(), expect_context());
    let start_over = start_over();
    let sample = move |Sample { title, about, files }| {
        let open = move |_| {
            start_over();
            dialogs.close();
            client.open(files.iter().map(|(name, text)| text_file(name, text)).collect());
        };
        view! {
            <button type="button" class="sample" on:click=open>
                <strong>{title}</strong>
                <span class="quiet">{about}</span>
            </button>
        }
    };
    view! { <div class="samples">{SAMPLES.map(sample)}</div> }
}

/// `invitation` is the part that `index.html` has. It is on the page only while this is.
#[component]
pub fn Empty(invitation: HtmlElement) -> impl IntoView {
    document().set_title("Jobscope");
    let frame: NodeRef<leptos::html::Div> = NodeRef::new();
    frame.on_load(move |frame| _ = frame.prepend_with_node_1(&invitation));
    view! {
        <div class="empty" node_ref=frame>
            <h2>"Try a sample"</h2>
            <Samples />
            <h2>"Get the data from your cluster"</h2>
            <section class="card">
                <Commands />
            </section>
            <OfflineCopy />
        </div>
    }
}
