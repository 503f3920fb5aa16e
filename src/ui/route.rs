//! Which page is shown, and the way back and forward.
//!
//! Browsers write addresses and history state to disk, so a filter is kept in memory only. The history holds its
//! number, and the address at most a job's id.

use crate::session::list::ListView;
use leptos::prelude::*;
use wasm_bindgen::UnwrapThrowExt;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Page {
    #[default]
    List,
    Job(String),
    Compare(Vec<String>),
}

const JOB_PREFIX: &str = "#job=";

impl Page {
    pub fn link(&self) -> String {
        match self {
            Self::List => "#".into(),
            Self::Job(address) => format!("{JOB_PREFIX}{address}"),
            Self::Compare(_) => "#compare".into(),
        }
    }
}

#[derive(Clone, Default)]
struct Visit {
    page: Page,
    list: ListView,
    scroll: f64,
}

#[derive(Clone, Copy)]
pub struct Router {
    pub page: RwSignal<Page>,
    pub list: RwSignal<ListView>,
    /// How far the list is scrolled.
    pub scroll: RwSignal<f64>,
    visits: StoredValue<Vec<Visit>>,
    current: StoredValue<usize>,
}

impl Router {
    pub fn start() -> Self {
        let (page, list, scroll, current) = Default::default();
        let router = Self { page, list, scroll, visits: StoredValue::new(vec![Visit::default()]), current };
        router.record(false);
        window_event_listener(leptos::ev::popstate, move |event| {
            router.remember();
            let known = event
                .state()
                .as_f64()
                .and_then(|index| Some((index as usize, router.visits.read_value().get(index as usize)?.clone())));
            match known {
                Some((index, visit)) => {
                    router.current.set_value(index);
                    router.show(visit);
                }
                // The address was typed.
                None => {
                    let address =
                        location().hash().ok().and_then(|hash| hash.strip_prefix(JOB_PREFIX).map(String::from));
                    router.visit(Visit { page: address.map_or(Page::List, Page::Job), ..router.now() }, false);
                }
            }
        });
        router
    }

    fn now(self) -> Visit {
        Visit { page: self.page.get_untracked(), list: self.list.get_untracked(), scroll: self.scroll.get_untracked() }
    }

    fn remember(self) {
        self.visits.write_value()[self.current.get_value()] = self.now();
    }

    fn show(self, visit: Visit) {
        self.page.set(visit.page);
        self.list.set(visit.list);
        self.scroll.set(visit.scroll);
    }

    fn record(self, is_new: bool) {
        let (history, state) = (window().history().unwrap_throw(), (self.current.get_value() as f64).into());
        let address =
            location().pathname().unwrap_or_default() + self.page.read_untracked().link().trim_end_matches('#');
        // Browsers refuse more than a few changes a second, which costs only a step of history.
        drop(if is_new {
            history.push_state_with_url(&state, "", Some(&address))
        } else {
            history.replace_state_with_url(&state, "", Some(&address))
        });
    }

    fn visit(self, visit: Visit, is_new: bool) {
        self.remember();
        self.visits.write_value().push(visit.clone());
        self.current.set_value(self.visits.read_value().len() - 1);
        self.show(visit);
        self.record(is_new);
    }

    pub fn go(self, page: Page) {
        self.visit(Visit { page, ..self.now() }, true);
        window().scroll_to_with_x_and_y(0.0, 0.0);
    }

    /// Leaves a page that has nothing to show.
    pub fn fall_back(self) {
        self.visit(Visit { page: Page::List, ..self.now() }, false);
    }

    /// Changes the list as a step that Back undoes.
    pub fn change_list(self, change: impl FnOnce(&mut ListView)) {
        let mut visit = Visit { scroll: 0.0, ..self.now() };
        change(&mut visit.list);
        self.visit(visit, true);
    }

    /// Earlier filters name people as they were shown then, so they go when hiding is turned on or off.
    pub fn restart_filters(self, filter: String) {
        self.visits
            .write_value()
            .iter_mut()
            .for_each(|visit| (visit.list.filter, visit.list.opened) = Default::default());
        self.list.update(|list| (list.filter, list.opened) = (filter, Vec::new()));
    }
}

#[component]
pub fn Link(to: Page, children: Children) -> impl IntoView {
    let router: Router = expect_context();
    let href = to.link();
    let follow = move |event: web_sys::MouseEvent| {
        // A new tab would have none of the files.
        event.prevent_default();
        router.go(to.clone());
    };
    view! {
        <a href=href on:click=follow>
            {children()}
        </a>
    }
}
