//! Fills the directory from what is loaded. Each text is searched once, however many files follow it.

use super::directory::Directory;
use super::identity::Found;
use super::masker::{Masker, Spared};
use super::spelling::fold;
use super::{paths, writer};
use crate::slurm::field::{Field, Kind, Who};
use crate::store::Store;
use crate::store::history::History;
use crate::store::record::SourceId;
use crate::store::source::Source;
use crate::store::summary::Label;
use rustc_hash::FxHashSet as HashSet;
use std::rc::Rc;

/// All the users' text that a source keeps outside the pool. Whatever `Source` comes to keep is added here.
fn texts_of(source: &Source) -> Vec<&str> {
    let mut texts = vec![source.name.as_written()];
    texts.extend(source.text.as_deref());
    texts.extend(source.scripts().map(|(_, script)| script.text.as_written()));
    texts.extend(source.submissions().iter().map(|submission| submission.command.as_written()));
    texts.extend(source.refusals().iter().flat_map(|refused| &refused.messages).map(|line| line.as_written()));
    texts.extend(source.logs.iter().filter_map(|log| Some(log.name.as_ref()?.as_written())));
    texts.extend(source.logs.iter().flat_map(|log| log.kept_lines()));
    texts
}

/// It outlives each load, so that stand-ins stay the same.
#[derive(Default)]
pub struct Learner {
    directory: Rc<Directory>,
    /// How many of the pool's texts have been searched.
    texts_searched: usize,
    sources_searched: HashSet<SourceId>,
}

impl Learner {
    /// Must follow each removal of files, since removing the last one starts a new pool.
    pub fn note_removals(&mut self, store: &Store) {
        self.sources_searched.retain(|id| store.source(*id).is_some());
        if store.sources.is_empty() {
            self.texts_searched = 0;
        }
    }

    /// A masker for all that is loaded now.
    pub fn masker(&mut self, store: &Store) -> Masker {
        self.learn(store);
        Masker::new(self.directory.clone(), distinct_labels(store, Label::NodeList))
    }

    /// A masker for what is sent to the owner of job number `job`: it hides only other people.
    pub fn masker_sparing(&mut self, store: &Store, job: usize) -> Masker {
        let masker = self.masker(store);
        let who_is = |folder: &str| self.directory.who_is(folder);
        let login = store.jobs[job].label(Label::User).map(|login| fold(store.pool().raw(login)));
        let mut names = HashSet::default();
        let mut history = History::default();
        for (_, slot, value) in store.replay(job, &mut history).latest_values() {
            let text = value.raw(store.pool());
            match (slot.field, slot.field.kind()) {
                (Field::User | Field::Uid | Field::MailUser, Kind::Names(who)) => {
                    names.extend(Found::in_field(&text, who).identities.iter().map(|identity| fold(identity.name)));
                }
                (Field::WorkDir | Field::StdOut | Field::StdErr, _) => {
                    let folders = paths::guess(&text, who_is).into_iter().map(|guess| guess.folder);
                    names.extend(folders.filter(|folder| who_is(folder) != Some(Who::User)).map(fold));
                }
                _ => {}
            }
        }
        // The reply goes to whoever wrote the ticket, and their name may be in their paths.
        let tickets = store.logs_of(job).map(|(source, _)| source).chain(store.script_of(job).map(|it| it.source));
        for text in tickets.filter_map(|source| source.text.as_deref()) {
            names.extend(writer::find(text).identities.iter().map(|identity| fold(identity.name)));
        }
        masker.sparing(Spared { login, names })
    }

    /// A filter that was written with stand-ins, with the identities back in their place.
    pub fn reveal(&self, filter: &str) -> String {
        super::filter::reveal(filter, &self.directory)
    }

    fn learn(&mut self, store: &Store) {
        let pool = store.pool();
        let directory = Rc::make_mut(&mut self.directory);
        // The pool knows only the first field that a text stood in, and sacct prints Group before User.
        let logins = distinct_labels(store, Label::User);
        for (text, who) in pool.identities() {
            directory.add(&Found::in_field(text, if logins.contains(text) { Who::User } else { who }));
        }
        let mut texts: Vec<&str> = pool.texts().skip(self.texts_searched).collect();
        self.texts_searched = pool.count();
        for source in &store.sources {
            if self.sources_searched.insert(source.id) {
                texts.extend(texts_of(source));
                directory.add(&writer::find(source.text.as_deref().unwrap_or_default()));
            }
        }
        directory.search(&texts);
    }
}

fn distinct_labels(store: &Store, label: Label) -> HashSet<&str> {
    let ids: HashSet<_> = store.jobs.iter().filter_map(|job| job.label(label)).collect();
    ids.into_iter().map(|id| store.pool().raw(id)).collect()
}
