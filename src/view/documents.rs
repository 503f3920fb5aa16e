//! What was loaded that belongs to no job: scripts, and submissions that sbatch refused.

use super::script::{RefusalView, ScriptView, explain_refusal, script_view};
use crate::analysis::script::{Changes, CheckedScript, ScriptContext};
use crate::privacy::Redactor;
use crate::store::Store;
use serde::{Deserialize, Serialize};

/// More than anyone reads on one page.
const LISTED: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Documents {
    pub refusals: Vec<Refused>,
    pub scripts: Vec<LooseScript>,
    /// How many more there are of either.
    pub unlisted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refused {
    /// What sbatch printed.
    pub messages: Vec<String>,
    pub view: RefusalView,
}

impl Refused {
    /// For the person who submitted it.
    pub fn reply(&self) -> String {
        let command = self.view.command.as_ref().map(|command| format!("\n    {command}\n")).unwrap_or_default();
        format!("Slurm refused the job. {}\n\n{}\n{command}", self.view.explanation, self.view.fix)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LooseScript {
    pub name: String,
    pub view: ScriptView,
}

impl Documents {
    pub fn new(store: &Store, redactor: Redactor) -> Self {
        let mut refusals = store.committed_sources().iter().flat_map(|source| source.refusals());
        let mut scripts = store.loose_scripts();
        let mut documents = Self::default();
        for refused in refusals.by_ref().take(LISTED) {
            let messages = refused.messages.iter().map(|line| redactor.show(line)).collect();
            documents.refusals.push(Refused { messages, view: explain_refusal(refused.refusal) });
        }
        for script in scripts.by_ref().take(LISTED) {
            let name = redactor.show(script.script.path.as_ref().unwrap_or(&script.source.name));
            let checked = CheckedScript::new(script, &ScriptContext::default());
            documents
                .scripts
                .push(LooseScript { name, view: script_view(&checked.check, &Changes::default(), redactor) });
        }
        documents.unlisted = refusals.count() + scripts.count();
        documents
    }

    pub fn is_empty(&self) -> bool {
        self.refusals.is_empty() && self.scripts.is_empty()
    }
}
