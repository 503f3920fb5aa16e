//! The Log tab.

use super::Job;
use crate::ui::log::LogView;
use leptos::prelude::*;

pub(super) fn tab(job: Job) -> AnyView {
    view! { <LogView job=job.address.get_value() wanted=job.shown.log_line /> }.into_any()
}
