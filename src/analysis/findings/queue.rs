//! What the other jobs and the nodes show about a wait. `analysis/queue/` works it out.

use super::wait::Wait;
use super::{Fact, Findings, Weight};
use crate::analysis::detail::JobDetail;
use crate::analysis::queue::Scope;
use crate::analysis::queue::holders::{self, Holders};
use crate::analysis::queue::limit::{self, FilledLimit};
use crate::analysis::queue::nodes::{self, Misfit, Outages};
use crate::analysis::queue::order::{self, Order};
use crate::analysis::thresholds::NOTABLE_WAIT;
use crate::slurm::reason::Kind;
use crate::store::summary::Period;
use crate::text::TextId;

pub struct QueueFact {
    pub partition: TextId,
    pub period: Option<Period>,
    pub is_waiting: bool,
    pub kind: QueueKind,
}

pub enum QueueKind {
    Misfit(Misfit),
    Limit(FilledLimit),
    Holders(Holders),
    Outages(Outages),
    Order(Order),
    /// The files show no other user there at the time, and so say nothing about the cluster.
    OnlyOwnJobs,
}

pub(super) fn find<'a>(job: &JobDetail<'a>, findings: &mut Findings<'a>) {
    let wait = findings.iter().find_map(|finding| match &finding.fact {
        Fact::Wait(wait) => Some(wait),
        _ => None,
    });
    let Some(wait) = wait else { return };
    let Some(scope) = Scope::new(job) else { return };
    for kind in explain(&scope, wait) {
        let weight = match kind {
            QueueKind::Misfit(_) => Weight::Warning,
            QueueKind::OnlyOwnJobs => Weight::Unknown,
            _ => Weight::Note,
        };
        let Scope { partition, period, is_waiting, .. } = scope;
        findings.add(weight, Fact::Queue(QueueFact { partition, period, is_waiting, kind }));
    }
}

fn explain(scope: &Scope, wait: &Wait) -> Vec<QueueKind> {
    if !scope.is_waiting && scope.period.is_none_or(|period| period.seconds() < NOTABLE_WAIT) {
        return Vec::new();
    }
    let reason = if scope.is_waiting { wait.present } else { wait.reasons.last().copied() };
    let meaning = reason.and_then(|reason| reason.meaning);
    let kind = meaning.map(|meaning| meaning.kind);
    let is_bad_request = matches!(kind, Some(Kind::BadRequest | Kind::BadConstraints));
    if let Some(misfit) = nodes::find_misfit(scope, is_bad_request) {
        return vec![QueueKind::Misfit(misfit)];
    }

    let mut found = Vec::new();
    if kind == Some(Kind::Limit) {
        found.extend(reason.and_then(|reason| limit::find(scope, reason.text)).map(QueueKind::Limit));
    }
    // Free nodes would not help a job that is held or over a limit. A past reason may have lasted only a moment.
    let is_kept_out = is_bad_request || kind == Some(Kind::Limit) || meaning.is_some_and(|meaning| meaning.is_hold);
    if is_kept_out && (scope.is_waiting || scope.never_started()) {
        return found;
    }
    // The owner's own jobs explain a wait only if they fill the partition.
    let holders = holders::find(scope).filter(|holders| scope.has_other_users() || holders.is_full());
    let is_unexplained = holders.is_none() && !scope.has_other_users();
    found.extend(holders.map(QueueKind::Holders));
    found.extend(nodes::find_outages(scope).map(QueueKind::Outages));
    found.extend(order::find(scope).map(QueueKind::Order));
    if is_unexplained {
        found.push(QueueKind::OnlyOwnJobs);
    }
    found
}
