//! The tabs under the timeline.

use super::{Job, fields, log, steps};
use crate::ui::parts::tabs;
use crate::ui::script::script;
use crate::view::overview::Overview;
use leptos::prelude::*;

pub(super) const FIELDS: &str = "Fields";
pub(super) const LOG: &str = "Log";

struct Tab {
    name: &'static str,
    /// How many things are in it. A tab with none is not shown.
    count: fn(&Overview) -> usize,
    /// Whether the count follows its name.
    shows_count: bool,
    body: fn(Job) -> AnyView,
}

/// A new tab is one entry here.
static TABS: &[Tab] = &[
    Tab { name: FIELDS, count: |overview| overview.has_fields.into(), shows_count: false, body: fields::tab },
    Tab { name: LOG, count: |overview| overview.logs.len(), shows_count: false, body: log::tab },
    Tab { name: "Script", count: |overview| overview.script.iter().len(), shows_count: false, body: script_tab },
    Tab { name: "Steps", count: |overview| overview.step_count as usize, shows_count: true, body: steps::tab },
    Tab {
        name: "Related jobs",
        count: |overview| overview.related_jobs as usize,
        shows_count: false,
        body: |job| crate::ui::pipeline::tab(job.address.get_value()),
    },
];

fn script_tab(job: Job) -> AnyView {
    (move || job.overview.map(|overview| overview.script.clone()).flatten().map(script)).into_any()
}

impl Tab {
    fn title(&self, overview: &Overview) -> String {
        if self.shows_count {
            format!("{} {}", self.name, crate::view::format::with_commas((self.count)(overview) as u64))
        } else {
            self.name.into()
        }
    }
}

#[component]
pub(super) fn Tabs(job: Job) -> impl IntoView {
    let present = move || -> Vec<&'static Tab> {
        let has_content = |tab: &&Tab| job.overview.map(|overview| (tab.count)(overview) > 0) == Some(true);
        TABS.iter().filter(has_content).collect()
    };
    let titles = Signal::derive(move || {
        present().iter().filter_map(|tab| job.overview.map(|overview| tab.title(overview))).collect()
    });
    let chosen = Signal::derive(move || present().iter().position(|tab| tab.name == job.shown.tab.get()).unwrap_or(0));
    let choose = move |index: usize| job.shown.tab.set(present()[index].name);
    // The body is built again only when another tab is chosen, so it keeps its state as files come and go.
    let name = Memo::new(move |_| present().get(chosen.get()).map_or(FIELDS, |tab| tab.name));
    let body = move || TABS.iter().find(|tab| tab.name == name.get()).map(|tab| untrack(|| (tab.body)(job)));
    view! {
        <section class="card details" aria-label="Details">
            {tabs("Details", titles, chosen, choose)}
            <div class="tab-panel" role="tabpanel" aria-label=name>
                {body}
            </div>
        </section>
    }
}
