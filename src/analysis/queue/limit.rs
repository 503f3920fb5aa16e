//! The running jobs that fill the limit for which a job waits.

use super::{MAX_REPLAYS, Resource, Scope};
use crate::slurm::field::Field;
use crate::store::history::History;
use crate::store::summary::{Label, Summary};
use crate::text::TextId;

/// Whose jobs a limit counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    User,
    Account,
    /// Everyone's, in one QOS.
    Qos,
    Array,
}

pub struct FilledLimit {
    pub reason: TextId,
    pub counted: Counted,
    /// Set if only the jobs in this QOS were counted.
    pub qos: Option<TextId>,
    pub resource: Resource,
    /// Unknown if it is for one of the jobs.
    pub in_use: Option<f64>,
    pub asked: Option<f64>,
    /// Places in `Store::jobs`.
    pub jobs: Vec<usize>,
}

/// `reason` is one such as `QOSMaxCpuPerUserLimit` or `AssocGrpGRES`. `None` if no running job counts towards it.
pub fn find(scope: &Scope, reason: TextId) -> Option<FilledLimit> {
    let (store, own) = (scope.job.store, scope.job.summary);
    let name = store.pool().raw(reason).to_ascii_lowercase();
    let (counted, resource) = (counted_by(&name)?, resource_of(&name)?);
    let shares = |job: &Summary, label| own.label(label).is_some() && job.label(label) == own.label(label);
    let is_counted = |job: &Summary| match counted {
        // An association is one user in one account.
        Counted::User if name.starts_with("assoc") => {
            shares(job, Label::User) && job.label(Label::Account) == own.label(Label::Account)
        }
        Counted::User => shares(job, Label::User),
        Counted::Account => shares(job, Label::Account),
        Counted::Qos => true,
        Counted::Array => job.array().is_some() && job.array() == own.array(),
    };
    let is_of_qos = !name.starts_with("assoc") && counted != Counted::Array;
    let qos = scope.text_of(Field::Qos).filter(|_| is_of_qos);
    // squeue's default columns don't say which jobs share its QOS.
    if is_of_qos && qos.is_none() {
        return None;
    }

    let asked = resource.in_row(&own.latest);
    let mut limit = FilledLimit { reason, counted, qos, resource, in_use: Some(0.0), asked, jobs: Vec::new() };
    let (mut history, mut replays) = (History::default(), 0);
    for (index, job) in store.jobs.iter().enumerate().filter(|(_, job)| is_counted(job) && !std::ptr::eq(*job, own)) {
        let Some(row) = job.rows().find(|row| scope.runs_at_end(row)) else { continue };
        let amount = resource.in_row(row);
        if amount == Some(0.0) {
            continue;
        }
        if qos.is_some() {
            replays += 1;
            if replays > MAX_REPLAYS {
                return None;
            }
            if store.replay(index, &mut history).text_id(Field::Qos) != qos {
                continue;
            }
        }
        limit.in_use = limit.in_use.zip(amount).map(|(sum, amount)| sum + amount);
        limit.jobs.push(index);
    }
    if limit.jobs.is_empty() { None } else { Some(limit) }
}

fn counted_by(name: &str) -> Option<Counted> {
    if name == "jobarraytasklimit" {
        Some(Counted::Array)
    } else if name.contains("peruser") || name.starts_with("assocmax") {
        Some(Counted::User)
    } else if name.contains("peraccount") || name.starts_with("assocgrp") {
        Some(Counted::Account)
    } else if name.starts_with("qosgrp") {
        Some(Counted::Qos)
    } else {
        None
    }
}

/// `None` for a budget, which jobs that have ended use up too, and for what summaries don't hold, such as licences.
fn resource_of(name: &str) -> Option<Resource> {
    if name.contains("minutes") || name.contains("mins") || name.contains("wall") || name.contains("submit") {
        return None;
    }
    let words = [
        ("gres", Resource::Gpus),
        ("cpu", Resource::Cores),
        ("mem", Resource::Memory),
        ("node", Resource::Nodes),
        ("job", Resource::Jobs),
    ];
    words.into_iter().find(|(word, _)| name.contains(word)).map(|(_, resource)| resource)
}
