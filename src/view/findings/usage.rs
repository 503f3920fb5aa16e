//! Use of GPUs, cores and time in words.

use super::{Evidence, Finding};
use crate::analysis::findings::usage::UsageFact;
use crate::view::format::{counted, percent, readable_duration};
use crate::view::job::JobView;
use crate::view::words::{capitalised, listed};

pub fn describe(fact: &UsageFact, job: &JobView) -> Finding {
    match fact {
        UsageFact::IdleGpus { gpus, highest_percent, is_surely_measured } => {
            let subject = if *gpus == 1 { "Its GPU was".into() } else { format!("Its {gpus} GPUs were") };
            let length =
                job.latest.sampled_seconds().map(|it| format!(" for {}", readable_duration(it))).unwrap_or_default();
            let finding = Finding::new(
                "GPU",
                format!("{subject} idle{length}: no sample shows more than {highest_percent}% use."),
            )
            .next("Check with nvidia-smi that the program uses the GPU. If it needs none, ask for none.");
            if *is_surely_measured {
                finding
            } else {
                finding.detail("Slurm also reports 0 for GPUs that it can't measure, such as MIG slices.")
            }
        }
        UsageFact::SampledIdleGpus { idle, seconds } => sampled_idle_gpus(idle, *seconds, job),
        UsageFact::OneBusyCore { busy, cpus, has_gpu } => {
            let finding = Finding::new(
                "CPU",
                format!("It kept {busy:.1} of its {cpus} cores busy, as a program with one thread does."),
            );
            if *has_gpu {
                return finding.detail("That is usual when one thread feeds a GPU.").next("Fewer cores may do.");
            }
            finding.next("Ask for fewer cores, or tell the program to use them all, for example with OMP_NUM_THREADS.")
        }
        UsageFact::LittleCpu { busy, cpus } => {
            Finding::new("CPU", format!("It kept {busy:.1} of its {} busy.", counted(*cpus, "core")))
                .next("Check whether it waits on files, the network or a GPU.")
        }
        UsageFact::NearlyTimedOut { share, limit_seconds } => {
            let text = format!(
                "It used {} of its {} limit. A slower run would time out.",
                percent(*share),
                readable_duration(*limit_seconds)
            );
            Finding::new("Time", text).next("Ask for more time.")
        }
        UsageFact::LimitMostlyUnused { share, limit_seconds } => Finding::new(
            "Time",
            format!("It used {} of its {} limit.", percent(*share), readable_duration(*limit_seconds)),
        )
        .next("With a shorter limit it fits into more gaps, and may start sooner."),
    }
}

fn sampled_idle_gpus(idle: &[usize], seconds: i64, job: &JobView) -> Finding {
    let (sampled, count) = (job.own_gpus.len() as u64, idle.len() as u64);
    let are_all_sampled = job.latest.resources.gpus == Some(sampled);
    let whose = if are_all_sampled { "its" } else { "the sampled" };
    let (verb, length) = (if count == 1 { "was" } else { "were" }, readable_duration(seconds));
    let mut finding = if count == sampled {
        let gpus = if count == 1 { "GPU".into() } else { counted(count, "GPU") };
        Finding::new("GPU", capitalised(&format!("{whose} {gpus} {verb} idle in all {length} of samples.")))
            .next("Check that the program uses the GPU. If it needs none, ask for none.")
    } else {
        let names: Vec<_> = idle.iter().map(|place| job.gpu_name(&job.own_gpus[*place])).collect();
        let among = if are_all_sampled { format!("its {sampled} GPUs") } else { format!("the {sampled} GPUs sampled") };
        Finding::new("GPU", format!("{count} of {among} {verb} idle in all {length} of samples: {}.", listed(&names)))
            .next("Make the program use every GPU, or ask for fewer.")
    };
    if let Some(place) = idle.first().map(|place| job.own_gpus[*place].place()) {
        finding.evidence.push(Evidence { name: job.file_name(place.source), place });
    }
    finding
}
