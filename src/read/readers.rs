//! The list of readers.

use super::reader::Reader;
use super::{
    capture, cluster, gpu_samples, json, mail, message, refusal, scontrol, script, seff, squeue, submission, table,
};

/// A fresh reader of each format. Where two could take a line, the earlier one does. The trust that a reader's job
/// records get is set beside their format, in `format.rs`.
pub fn all() -> Vec<Box<dyn Reader>> {
    vec![
        Box::<scontrol::ScontrolReader>::default(),
        Box::<json::JsonReader>::default(),
        Box::new(capture::CaptureReader),
        Box::<cluster::ClusterReader>::default(),
        Box::<gpu_samples::GpuSampleReader>::default(),
        Box::<squeue::SqueueReader>::default(),
        Box::<table::TableReader>::default(),
        Box::new(seff::SeffReader),
        Box::new(script::ScriptReader),
        Box::new(scontrol::StrayFieldReader),
        Box::<refusal::RefusalReader>::default(),
        Box::new(submission::SubmissionReader),
        Box::new(mail::MailReader),
        Box::new(message::MessageReader),
    ]
}
