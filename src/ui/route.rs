//! Which page is shown, and the way back and forward.
//!
//! Browsers write addresses and history state to disk, so a filter is kept in memory only. The history holds its
//! number, and the address at most a job's id.

use super::browser::sleep;
use crate::session::list::ListView;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::UnwrapThrowExt;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Page {
    #[default]
    List,
    Job(String),
    Compare(Vec<String>),
}

const JOB_PREFIX: &str = "#job=";
/// A page grows as its answers come, so its scroll position is tried this often, this far apart.
const SCROLL_TRIES: u32 = 40;
const SCROLL_TRY_MILLIS: i32 = 25;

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
    scroll_left: f64,
    window_scroll: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Router {
    pub page: RwSignal<Page>,
    pub list: RwSignal<ListView>,
    /// How far the list's table is scrolled down, and sideways.
    pub scroll: RwSignal<f64>,
    pub scroll_left: RwSignal<f64>,
    visits: StoredValue<Vec<Visit>>,
    current: StoredValue<usize>,
}

impl Router {
    pub fn start() -> Self {
        let router = Self { visits: StoredValue::new(vec![Visit::default()]), ..Self::default() };
        router.record(false);
        window_event_listener(leptos::ev::popstate, move |event| match event.state().as_f64() {
            Some(index) if (index as usize) < router.visits.read_value().len() => router.return_to(index as usize),
            _ => router.follow_typed_address(),
        });
        router
    }

    fn return_to(self, index: usize) {
        self.remember();
        self.current.set_value(index);
        let visit = self.visits.read_value()[index].clone();
        self.show(visit);
    }

    fn follow_typed_address(self) {
        let page = match location().hash().unwrap_or_default().strip_prefix(JOB_PREFIX) {
            Some(address) => Page::Job(address.into()),
            None => Page::List,
        };
        self.visit(Visit { page, window_scroll: 0.0, ..self.now() }, false);
    }

    fn now(self) -> Visit {
        Visit {
            page: self.page.get_untracked(),
            list: self.list.get_untracked(),
            scroll: self.scroll.get_untracked(),
            scroll_left: self.scroll_left.get_untracked(),
            window_scroll: window().scroll_y().unwrap_or_default(),
        }
    }

    fn remember(self) {
        self.visits.write_value()[self.current.get_value()] = self.now();
    }

    fn show(self, visit: Visit) {
        if self.page.read_untracked() != visit.page {
            self.scroll_window(visit.window_scroll);
        }
        self.page.set(visit.page);
        self.list.set(visit.list);
        self.scroll.set(visit.scroll);
        self.scroll_left.set(visit.scroll_left);
    }

    fn scroll_window(self, top: f64) {
        let visit = self.current.get_value();
        window().scroll_to_with_x_and_y(0.0, top);
        spawn_local(async move {
            for _ in 0..SCROLL_TRIES {
                sleep(SCROLL_TRY_MILLIS).await;
                if self.current.get_value() != visit || window().scroll_y().unwrap_or_default() >= top - 1.0 {
                    return;
                }
                window().scroll_to_with_x_and_y(0.0, top);
            }
        });
    }

    fn record(self, is_new: bool) {
        let history = window().history().unwrap_throw();
        let state = (self.current.get_value() as f64).into();
        let address =
            location().pathname().unwrap_or_default() + self.page.read_untracked().link().trim_end_matches('#');
        // Browsers refuse more than a few changes a second, which costs only a step of history.
        _ = if is_new {
            history.push_state_with_url(&state, "", Some(&address))
        } else {
            history.replace_state_with_url(&state, "", Some(&address))
        };
    }

    fn visit(self, visit: Visit, is_new: bool) {
        self.remember();
        self.visits.write_value().push(visit.clone());
        self.current.set_value(self.visits.read_value().len() - 1);
        self.show(visit);
        self.record(is_new);
    }

    /// The list opens where it was left, and any other page at its top.
    pub fn go(self, page: Page) {
        let last_list = self.visits.read_value().iter().rfind(|visit| visit.page == Page::List).cloned();
        let window_scroll = last_list.filter(|_| page == Page::List).map_or(0.0, |visit| visit.window_scroll);
        self.visit(Visit { page, window_scroll, ..self.now() }, true);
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

    /// Forgets every page and filter, since the files that they were about are gone.
    pub fn reset(self) {
        self.visits.write_value().fill(Visit::default());
        self.show(Visit::default());
        self.record(false);
    }

    /// Earlier filters name people as they were shown then, so they go when hiding is turned on or off.
    pub fn restart_filters(self, filter: String) {
        for visit in self.visits.write_value().iter_mut() {
            visit.list.filter.clear();
            visit.list.opened.clear();
        }
        self.list.update(|list| {
            list.filter = filter;
            list.opened.clear();
        });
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
