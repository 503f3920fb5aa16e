//! The commands that make files, the keys, and the filter terms.

use super::browser::{save, text_blob};
use super::parts::{button, command};
use leptos::prelude::*;

const COLLECTOR: &str = include_str!("../../public/collect-job.sh");
const RECORDER: &str = include_str!("../../public/record-job.sh");

const ENDED_JOB: &str = "sacct -P -D -o ALL -j JOBID > job.txt";
const LIVE_JOB: &str = "(date; scontrol -d show job JOBID; sstat -P -a -j JOBID) >> job.txt";
/// The first command alone leaves out jobs that never became eligible.
const ALL_JOBS: &str = "{ sacct -P -D -o ALL -S now-30days
  sacct -P -D -o ALL -S now-30days -E now -s CA
  squeue --me -h -t PD -o %F | paste -sd, - | xargs -r sacct -P -D -o ALL -j
} > jobs.txt";

const KEYS: [(&str, &str); 10] = [
    ("W S or + −", "Zoom in and out. On the timeline: also ↑ ↓, the wheel or a pinch"),
    ("A D", "Pan. On the timeline: also ← → or a drag"),
    ("0", "Fit"),
    (", .", "Previous and next capture"),
    ("[ ]", "Previous and next job"),
    ("j k", "Next and previous row of the list"),
    ("Enter, x", "Open the row, tick the row"),
    ("e", "Next failure"),
    ("/", "Filter jobs, or find a field"),
    ("?", "This help"),
];

const TERMS: [(&str, &str); 8] = [
    ("train 8812", "Text in the id, name, script, user, account, partition or nodes"),
    ("state:failed,timeout", "Any of these. state:failure is every kind of failure"),
    ("node:gpu07", "Also inside lists such as gpu[05-08]"),
    ("-partition:test", "A minus excludes what the term matches"),
    ("mem>90% cpu<25% time>80%", "Use as a share of what was allocated"),
    ("wait>2h run<30s peak>16G", "Amounts"),
    ("during:2026-05-02..2026-05-03", "Waiting or running in a period"),
    ("qos:long", "Any of Slurm's fields"),
];

fn definitions(items: &[(&'static str, &'static str)]) -> AnyView {
    view! {
        <dl>
            {items
                .iter()
                .map(|(term, meaning)| {
                    view! {
                        <dt>
                            <code>{*term}</code>
                        </dt>
                        <dd>{*meaning}</dd>
                    }
                })
                .collect_view()}
        </dl>
    }
    .into_any()
}

#[component]
pub fn Commands() -> impl IntoView {
    let script =
        |name: &'static str, text| button("link", name, move || save(&text_blob(text, "text/x-shellscript"), name));
    view! {
        <p>"A job that has ended"</p>
        {command(ENDED_JOB.into())}
        <p>"A job that is waiting or running"</p>
        {command(LIVE_JOB.into())}
        <p>"One job with its script, logs and queue: copy " {script("collect-job.sh", COLLECTOR)} " to the cluster, then run"</p>
        {command("sh collect-job.sh JOBID".into())}
        <p>"A job's use while it runs, for charts: copy " {script("record-job.sh", RECORDER)} " to the cluster, then run"</p>
        {command("nohup sh record-job.sh JOBID &".into())}
        <p>"All your jobs of the last 30 days"</p>
        {command(ALL_JOBS.into())}
    }
}

#[component]
pub fn OfflineCopy() -> impl IntoView {
    let is_the_copy = document().get_element_by_id("boot").is_some_and(|boot| !boot.has_attribute("src"));
    view! {
        <p class="quiet">
            "Nothing is uploaded, and nothing is stored. "
            {(!is_the_copy)
                .then(|| {
                    view! {
                        <a href="jobscope.html" download>
                            "Download Jobscope as one file"
                        </a>
                        " to use it offline."
                    }
                })}
        </p>
    }
}

#[component]
pub fn Help() -> impl IntoView {
    view! {
        <h3>"Keys"</h3>
        {definitions(&KEYS)}
        <h3>"Filter"</h3>
        {definitions(&TERMS)}
        <h3>"Get the data from your cluster"</h3>
        <Commands />
        <h3>"Replace what is loaded with a sample"</h3>
        <super::empty::Samples />
        <OfflineCopy />
    }
}
