//! A job together with the redactor that its text is shown through.

use crate::analysis::detail::JobDetail;
use crate::analysis::steps::Step;
use crate::privacy::Redactor;
use crate::store::gpu_samples::SampledGpu;
use crate::store::summary::Label;

use crate::slurm::field::Field;
use crate::store::Store;
use crate::store::history::History;
use crate::store::record::SourceId;
use crate::text::TextId;

pub struct JobView<'a> {
    pub detail: JobDetail<'a>,
    pub redactor: Redactor<'a>,
}

impl<'a> std::ops::Deref for JobView<'a> {
    type Target = JobDetail<'a>;

    fn deref(&self) -> &JobDetail<'a> {
        &self.detail
    }
}

impl<'a> JobView<'a> {
    /// Replays job number `index` into `history`, whose memory is reused.
    pub fn replay(store: &'a Store, index: usize, history: &'a mut History, redactor: Redactor<'a>) -> Self {
        Self { detail: JobDetail::new(store, store.replay(index, history), index), redactor }
    }

    pub fn shown(&self, id: TextId) -> String {
        self.redactor.text(id).into()
    }

    /// The name that the list shows.
    pub fn title(&self) -> Option<String> {
        self.summary.label(Label::Title).map(|title| self.shown(title))
    }

    /// A field's latest value in the latest attempt, if it is set.
    pub fn field(&self, field: Field) -> Option<String> {
        Some(self.redactor.field_value(field, self.latest.records.with(field)?.get(field)).into())
    }

    /// `GPU 1`, with its file's name if the job has samples from several nodes.
    pub fn gpu_name(&self, gpu: &SampledGpu) -> String {
        let name = gpu.index.map_or("GPUs".into(), |index| format!("GPU {index}"));
        let is_one_file = self.sampled_gpus.iter().all(|other| other.source == gpu.source);
        if is_one_file { name } else { format!("{name} of {}", self.file_name(gpu.source)) }
    }

    /// A loaded file's name, without its folders.
    pub fn file_name(&self, id: SourceId) -> String {
        self.store.source(id).map(|source| self.redactor.show(&source.base_name())).unwrap_or_default()
    }
}

impl Step<'_> {
    /// `batch`, or `0 train`
    pub fn title(&self, redactor: Redactor) -> String {
        let id = redactor.step(self.id);
        match self.records.with(Field::JobName) {
            Some(record) if self.is_launched() => format!("{id} {}", redactor.value(record.get(Field::JobName))),
            _ => id.into(),
        }
    }
}
