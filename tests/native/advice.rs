//! The next request, and each guard that withholds it.

use crate::assert_has;
use crate::invent::{self, Job};
use crate::loaded::load;
use jobscope::session::list::AdviceQuery;
use jobscope::view::advice::Advice;

/// Used a quarter of its time and an eighth of its memory.
fn wasteful() -> Job {
    Job { peak_kib: 2 << 20, ..Job::plain(1) }
}

fn advice(text: String) -> Advice {
    load(text).overview(1).advice
}

fn lines(job: Job) -> Vec<String> {
    advice(invent::sacct([&job])).lines
}

#[test]
fn less_is_advised_with_headroom_and_rounded_up() {
    assert_eq!(lines(wasteful()), ["#SBATCH --time=01:15:00", "#SBATCH --mem=2560M"]);
}

#[test]
fn memory_is_advised_in_the_form_that_the_job_used() {
    let job = wasteful();
    let per_cpu = job.scontrol(job.end()).replace("MinMemoryNode=16384M", "MinMemoryCPU=2G");
    assert_eq!(advice(per_cpu + &invent::sacct([&job])).lines[1], "#SBATCH --mem-per-cpu=400M");

    let on_two_nodes = "JobID|State|Elapsed|NNodes|NTasks|AllocTRES|MaxRSS\n\
                        1|COMPLETED|01:00:00|2||cpu=4,mem=64G,node=2|\n1.0|COMPLETED|01:00:00|2|4|cpu=4,mem=64G,node=2|2G\n";
    assert_eq!(advice(on_two_nodes.into()).lines, ["#SBATCH --mem=5G"]);
}

#[test]
fn not_less_unless_it_completed() {
    for state in ["FAILED", "CANCELLED", "NODE_FAIL", "PREEMPTED", "RUNNING"] {
        assert_eq!(lines(Job { state, ..wasteful() }), [""; 0], "{state}");
    }
}

#[test]
fn not_less_unless_it_ran_over_15_minutes() {
    assert_eq!(lines(Job { run: 900, ..wasteful() }), [""; 0]);
    assert_eq!(lines(Job { run: 901, ..wasteful() }).len(), 2);
}

#[test]
fn not_less_unless_it_used_under_half() {
    assert_eq!(lines(Job { run: 7200, peak_kib: 8 << 20, ..wasteful() }), [""; 0]);
    assert_eq!(lines(Job { run: 7199, peak_kib: (8 << 20) - 1, ..wasteful() }).len(), 2);
}

#[test]
fn not_less_memory_from_a_sample_early_in_the_run() {
    let job = wasteful();
    let sampled_at = |age| advice(job.capture(job.start + age) + &job.capture(job.end()));
    assert_eq!(sampled_at(1800).lines, ["#SBATCH --time=01:15:00"]);
    assert_has(sampled_at(1800).reasons, "sampled early");
    assert_eq!(sampled_at(3590).lines.len(), 2);
}

#[test]
fn not_less_memory_from_one_task_of_several() {
    let job = wasteful();
    let advice = advice((job.capture(job.end() - 5) + &job.capture(job.end())).replace("NumTasks=1", "NumTasks=4"));
    assert_eq!(advice.lines, ["#SBATCH --time=01:15:00"]);
    assert_has(advice.reasons, "one task");
}

#[test]
fn running_out_gives_a_lower_bound() {
    for (state, line) in [("TIMEOUT", "#SBATCH --time=05:00:00"), ("OUT_OF_MEMORY", "#SBATCH --mem=20G")] {
        let advice = advice(invent::sacct([&Job { state, ..wasteful() }]));
        assert_eq!(advice.lines, [line]);
        assert_has(advice.reasons, "lower bound");
    }
}

#[test]
fn memory_at_its_limit_in_a_completed_job_is_no_reason_for_more() {
    let advice = advice(invent::sacct([&Job { peak_kib: 16 << 20, run: 7200, ..wasteful() }]));
    assert_eq!(advice.lines, [""; 0]);
    assert_has(advice.reasons, "file cache");
}

#[test]
fn a_group_s_request_fits_its_largest_job_and_counts_what_it_would_have_saved() {
    let jobs = [wasteful(), Job { id: 2, run: 5760, peak_kib: 5 << 20, ..wasteful() }];
    let advice = for_group(&jobs);
    assert_eq!(advice.lines, ["#SBATCH --time=02:00:00", "#SBATCH --mem=6G"]);
    // Two hours of eight cores, twice; and 10 GiB for 2.6 hours.
    assert_eq!(
        advice.savings,
        [
            "32 core-hours of unused limit. That is room in the schedule, not hours charged.",
            "26 GiB-hours of memory held."
        ]
    );
}

#[test]
fn memory_asked_for_each_gpu_is_advised_so() {
    let job = Job { gpus: 2, ..wasteful() };
    let record = job
        .scontrol(job.end())
        .replace("MinMemoryNode=16384M", "MinMemoryNode=0")
        .replace("Power=", "MemPerTres=gres/gpu:8192");
    assert_eq!(advice(record + &invent::sacct([&job])).lines[1], "#SBATCH --mem-per-gpu=1536M");
}

#[test]
fn a_step_that_ran_out_of_memory_counts_though_the_job_completed() {
    let table = invent::sacct([&wasteful()]).replace("batch||physics||COMPLETED", "batch||physics||OUT_OF_MEMORY");
    assert_eq!(advice(table).lines[1], "#SBATCH --mem=20G");
}

#[test]
fn not_less_from_the_last_attempt_of_several() {
    let first =
        Job { state: "PREEMPTED", submit: wasteful().submit - 9000, start: wasteful().start - 9000, ..wasteful() };
    assert_eq!(advice(invent::sacct([&first, &wasteful()])).lines, [""; 0]);
}

#[test]
fn one_small_job_that_ran_out_does_not_lower_its_group_s_request() {
    let small = Job { id: 2, state: "OUT_OF_MEMORY", memory_mib: 1024, peak_kib: 9, ..wasteful() };
    let unmeasured = Job { peak_kib: 0, run: 9000, ..wasteful() };
    assert_eq!(for_group(&[unmeasured, small]).lines, ["#SBATCH --mem=16G"]);
}

fn for_group(jobs: &[Job]) -> Advice {
    load(invent::sacct(jobs)).ask(AdviceQuery { filter: String::new() })
}

#[test]
fn a_group_s_reason_names_the_job_that_gave_the_figure() {
    let roomy = Job { id: 2, limit: 48 * 3600, run: 1800, ..wasteful() };
    assert_has(for_group(&[wasteful(), roomy]).reasons, "job 1, the largest, used 1 h of 4 h");
    let short = Job { id: 2, state: "TIMEOUT", limit: 600, run: 600, ..wasteful() };
    assert_has(for_group(&[wasteful(), short]).reasons, "1 job ran out at 10 min. This leaves room for job 1");
}

#[test]
fn a_cancelled_job_is_no_reason_for_more_time_but_keeps_the_group_from_less() {
    let cancelled = Job { id: 2, state: "CANCELLED", run: 14_000, ..wasteful() };
    assert_eq!(for_group(&[wasteful(), cancelled]).lines, ["#SBATCH --mem=2560M"]);
}

#[test]
fn a_job_killed_at_its_memory_limit_probably_needs_more() {
    let failed = invent::sacct([&Job { state: "FAILED", exit: (1, 0), peak_kib: 17 << 20, ..wasteful() }]);
    assert_eq!(advice(failed.clone()).lines, [""; 0]);
    let killed = advice(failed.replace("|1:0|", "|0:9|"));
    assert_eq!(killed.lines, ["#SBATCH --mem=20G"]);
    assert_has(killed.reasons, "probably ran out");
}

#[test]
fn a_short_job_s_early_sample_keeps_its_group_from_less_memory() {
    let short = Job { id: 2, run: 600, ..wasteful() };
    let text = invent::sacct([&wasteful()]) + &short.capture(short.start + 300) + &short.capture(short.end());
    assert_eq!(load(text).ask(AdviceQuery { filter: String::new() }).lines, ["#SBATCH --time=01:15:00"]);
}
