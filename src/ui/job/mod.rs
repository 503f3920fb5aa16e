//! One job's page.

mod card;
mod fields;
mod heading;
mod log;
mod steps;
mod tabs;
mod timeline;

use super::client::{Client, Query, query};
use super::route::Router;
use crate::session::job::OverviewQuery;
use crate::store::record::Place;
use crate::view::draw::axis::Span;
use crate::view::overview::Overview;
use leptos::prelude::*;

/// The job on screen and the view of its timeline, for the Export menu.
#[derive(Clone, Copy, Default)]
pub struct ShownJob {
    pub address: RwSignal<Option<String>>,
    pub view: RwSignal<Option<Span>>,
    /// The name of the chosen tab. It stays chosen from one job to the next.
    tab: RwSignal<&'static str>,
    /// A line that the Log tab is still to go to.
    log_line: RwSignal<Option<Place>>,
}

impl ShownJob {
    /// Opens the Log tab at a line of one of the job's logs.
    pub fn show_log(self, place: Place) {
        self.log_line.set(Some(place));
        self.tab.set(tabs::LOG);
        // The tab may be far below the link that led to it.
        request_animation_frame(|| {
            if let Ok(Some(tabs)) = document().query_selector(".card.details") {
                tabs.scroll_into_view();
            }
        });
    }
}

/// What the field table shows. The timeline's marks and the list of steps change it too.
#[derive(Clone, Copy, Default, PartialEq)]
struct Choice {
    step: Option<u32>,
    record: Option<u32>,
}

/// What the parts of the page share.
#[derive(Clone, Copy)]
struct Job {
    address: StoredValue<String>,
    overview: Query<Overview>,
    choice: RwSignal<Choice>,
    shown: ShownJob,
}

impl Job {
    /// Brings the field table to the front, with this step or record in it.
    fn show_fields(self, choice: Choice) {
        self.choice.set(choice);
        self.shown.tab.set(tabs::FIELDS);
    }
}

#[component]
pub fn JobPage(address: String) -> impl IntoView {
    let (client, router, shown): (Client, Router, ShownJob) = (expect_context(), expect_context(), expect_context());
    shown.address.set(Some(address.clone()));
    shown.view.set(None);
    let leaving = address.clone();
    on_cleanup(move || shown.address.update(|shown| _ = shown.take_if(|shown| *shown == leaving)));

    let address = StoredValue::new(address);
    let overview: Query<Overview> = query(move || Some(OverviewQuery { job: address.get_value() }));
    let job = Job { address, overview, choice: RwSignal::default(), shown };
    Effect::new(move || {
        overview.map(|overview| document().set_title(&format!("{} {} · Jobscope", overview.id, overview.name)));
        if let Some(why) = overview.error.get().filter(|_| client.progress.read().is_none()) {
            client.tell(why);
            router.fall_back();
        }
    });
    // A file that is followed is loaded again and again. The card is redrawn only if it has changed.
    let latest = Memo::new(move |_| overview.value.get());
    view! {
        <heading::Heading job />
        {move || latest.get().map(|overview| card::card(address.get_value(), overview))}
        {move || latest.get().and_then(|overview| card::figures(overview.figures))}
        <timeline::Timeline job />
        <tabs::Tabs job />
    }
}
