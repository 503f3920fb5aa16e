//! The next request, and each guard that withholds it.

mod bounds;
mod safety;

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
    // Three of the four tasks may have shared a node.
    assert_eq!(advice(on_two_nodes.into()).lines, ["#SBATCH --mem=8G"]);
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
        let advice = advice(invent::sacct([&Job { state, run: 14_400, ..wasteful() }]));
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
            "26 GiB-hours of allocated memory."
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
    // It did not do all its work, so its run time is no guide.
    assert_eq!(advice(table).lines, ["#SBATCH --mem=20G"]);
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
    assert_has(for_group(&[wasteful(), roomy]).reasons, "job 1 used 1 h of 4 h");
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
    let failed = invent::sacct([&Job { state: "FAILED", exit: (1, 0), peak_kib: 16 << 20, ..wasteful() }]);
    assert_eq!(advice(failed.clone()).lines, [""; 0]);
    for exit in ["|0:9|", "|137:0|", "|9:0|"] {
        let killed = advice(failed.replace("|1:0|", exit));
        assert_eq!(killed.lines, ["#SBATCH --mem=20G"], "{exit}");
        assert_has(killed.reasons, "probably ran out");
    }
}

#[test]
fn a_short_job_s_early_sample_keeps_its_group_from_less_memory() {
    let short = Job { id: 2, run: 600, ..wasteful() };
    let text = invent::sacct([&wasteful()]) + &short.capture(short.start + 300) + &short.capture(short.end());
    assert_eq!(load(text).ask(AdviceQuery { filter: String::new() }).lines, ["#SBATCH --time=01:15:00"]);
}

const COLUMNS: &str =
    "JobID|State|ExitCode|Elapsed|Timelimit|NTasks|ReqTRES|AllocTRES|TotalCPU|MaxRSS|TRESUsageInTot|SubmitLine\n";

fn accounted(rows: &[&str]) -> Advice {
    advice(format!("{COLUMNS}{}\n", rows.join("\n")))
}

#[test]
fn memory_per_cpu_is_counted_by_the_cpus_asked_for_and_not_by_threads() {
    let job = |state: &str, peak: &str| {
        accounted(&[
            &format!(
                "1|{state}|0:0|02:00:00|03:00:00||cpu=8,mem=32G,node=1|cpu=16,mem=32G,node=1|15:00:00|||sbatch -c 8 --hint=nomultithread --mem-per-cpu=4G a.sh"
            ),
            &format!("1.batch|{state}|0:0|02:00:00||1||cpu=16,mem=32G,node=1|15:00:00|{peak}||"),
        ])
    };
    let completed = job("COMPLETED", "12G");
    assert_eq!(completed.lines, ["#SBATCH --mem-per-cpu=2G"]);
    assert_eq!(completed.replaced, ["#SBATCH --mem-per-cpu=4G"]);
    assert_has(completed.notes, "command line set the memory");
    assert_eq!(job("OUT_OF_MEMORY", "32G").lines, ["#SBATCH --mem-per-cpu=5G"]);
}

#[test]
fn uneven_nodes_show_that_memory_was_asked_for_per_cpu() {
    let job = "1|OUT_OF_MEMORY|0:125|02:00:00|03:00:00|||cpu=40,mem=160G,node=3||||";
    let advice = accounted(&[job, "1.batch|FAILED|1:0|02:00:00||1||cpu=32,mem=128G,node=1||20M||"]);
    assert_eq!(advice.lines, ["#SBATCH --mem-per-cpu=5G"]);
    assert_has(advice.notes, "replaces any other --mem");

    let without_steps = accounted(&[job]);
    assert_eq!(without_steps.lines, [""; 0]);
    assert_has(without_steps.reasons, "how much each node had");
}

#[test]
fn not_less_per_node_when_slurm_chose_the_number_of_nodes() {
    let job = |requested: &str| {
        accounted(&[
            &format!(
                "1|COMPLETED|0:0|02:00:00|03:00:00||{requested}|cpu=8,mem=64G,node=2|15:00:00|||sbatch --mem=32G a.sh"
            ),
            "1.batch|COMPLETED|0:0|02:00:00||1||cpu=4,mem=32G,node=1|00:01.000|9M||",
            "1.0|COMPLETED|0:0|02:00:00||8||cpu=8,mem=64G,node=2|15:00:00|1G||",
        ])
    };
    assert_eq!(job("cpu=8,mem=64G,node=2").lines, ["#SBATCH --mem=5G"]);
    assert_eq!(job("cpu=8,mem=32G,node=1").lines, [""; 0]);
}

#[test]
fn more_starts_from_the_larger_of_limit_and_use() {
    let killed = Job { state: "FAILED", exit: (0, 9), peak_kib: 22 << 20, ..wasteful() };
    assert_eq!(lines(killed), ["#SBATCH --mem=28G"]);
    assert_eq!(lines(Job { state: "TIMEOUT", limit: 3600, run: 5400, ..wasteful() }), ["#SBATCH --time=02:00:00"]);
}

#[test]
fn a_peak_far_above_the_limit_is_not_file_cache() {
    let advice = advice(invent::sacct([&Job { peak_kib: 48 << 20, run: 7200, ..wasteful() }]));
    assert_eq!(advice.lines, ["#SBATCH --mem=60G"]);
    assert_has(advice.reasons, "used 48 GiB of 16 GiB, and was not stopped");
}

#[test]
fn a_step_s_own_limit_is_raised_on_its_srun_line() {
    let job = |step: &str| {
        accounted(&["1|FAILED|1:0|00:30:00|02:00:00|||cpu=4,mem=64G,node=1||||sbatch --mem-per-cpu=16G a.sh", step])
    };
    for step in [
        "1.0|OUT_OF_MEMORY|0:125|00:30:00||1||cpu=1,mem=1G,node=1||1020M||srun --mem=1G solve",
        "1.0|OUT_OF_MEMORY|0:125|00:30:00||1||cpu=1,mem=1G,node=1||1020M||",
        "1.0|CANCELLED by 0|0:9|00:30:00||1||cpu=1,mem=1G,node=1||1100M||srun --mem=1G solve",
    ] {
        assert_eq!(job(step).lines, [""; 0], "{step}");
        assert_has(job(step).reasons, "its own 1 GiB");
    }
    let inherited = job("1.0|OUT_OF_MEMORY|0:125|00:30:00||1||cpu=1,mem=16G,node=1||16G||srun --exact -n 1 solve");
    assert_eq!(inherited.lines, ["#SBATCH --mem-per-cpu=20G"]);
}

#[test]
fn not_less_than_an_srun_line_asks_for() {
    let advice = accounted(&[
        "1|COMPLETED|0:0|01:30:00|02:00:00|||cpu=1,mem=64G,node=1||||",
        "1.0|COMPLETED|0:0|01:30:00||1||cpu=1,mem=60G,node=1||1G||srun --mem=60G solve",
    ]);
    assert_eq!(advice.lines, [""; 0]);
    assert_has(advice.reasons, "would fail in a smaller job");
}

#[test]
fn a_whole_node_that_ran_out_needs_a_larger_one() {
    let advice =
        accounted(&["1|OUT_OF_MEMORY|0:125|00:30:00|02:00:00|||cpu=64,mem=250G,node=1||||sbatch --mem=0 a.sh"]);
    assert_eq!(advice.lines, [""; 0]);
    assert_has(advice.reasons, "larger node");
}

fn one_busy_core(options: &str, peak: &str) -> Advice {
    accounted(&[
        &format!("1|COMPLETED|0:0|00:50:00|1-00:00:00|||cpu=32,mem=128G,node=1|00:50:00|||sbatch {options} a.sh"),
        &format!("1.batch|COMPLETED|0:0|00:50:00||1||cpu=32,mem=128G,node=1|00:50:00|{peak}||"),
    ])
}

#[test]
fn fewer_cpus_keep_enough_memory_and_time() {
    let advice = one_busy_core("-c 32 --mem-per-cpu=4G", "5000M");
    assert_eq!(advice.lines, ["#SBATCH --time=01:45:00", "#SBATCH --mem=6G", "#SBATCH --cpus-per-task=1"]);
    assert_eq!(advice.replaced, ["#SBATCH --time=24:00:00", "#SBATCH --mem-per-cpu=4G", "#SBATCH --cpus-per-task=32"]);
    // The site's default may be per CPU too.
    assert_eq!(one_busy_core("-c 32", "100G").lines[1..], ["#SBATCH --mem=128G", "#SBATCH --cpus-per-task=1"]);
    assert_eq!(one_busy_core("-c 32 --mem=128G", "100G").lines[1..], ["#SBATCH --cpus-per-task=1"]);
}

#[test]
fn not_fewer_cpus_per_task_where_that_would_not_shrink_the_job() {
    for options in ["", "-n 32", "-n 32 -c 1", "-c 32 --exclusive"] {
        assert_eq!(one_busy_core(options, "100G").lines, ["#SBATCH --time=01:15:00"], "{options}");
    }
}

#[test]
fn fewer_gpus_only_when_no_step_had_them() {
    let job = |step_gpus: u32, script_percent: u32| {
        advice(format!(
            "JobID|State|Start|End|Elapsed|NTasks|AllocTRES|TRESUsageInTot|SubmitLine
1|COMPLETED|2026-01-05T08:00:00|2026-01-05T09:00:00|01:00:00||cpu=8,mem=32G,node=1,gres/gpu=4||sbatch --gres=gpu:a40:4 --mem-per-gpu=8G a.sh
1.batch|COMPLETED|2026-01-05T08:00:00|2026-01-05T09:00:00|01:00:00|1|cpu=8,mem=32G,node=1,gres/gpu=4|mem=9M,gres/gpumem=0,gres/gpuutil={script_percent}|
1.0|COMPLETED|2026-01-05T08:00:00|2026-01-05T09:00:00|01:00:00|1|cpu=8,mem=8G,node=1,gres/gpu={step_gpus}|mem=20G,gres/gpumem=9G,gres/gpuutil=95|
"
        ))
    };
    assert_eq!(job(1, 0).lines, ["#SBATCH --mem=32G", "#SBATCH --gres=gpu:a40:1"]);
    assert_eq!(job(1, 40).lines, [""; 0]);
    assert_eq!(job(4, 0).lines, [""; 0]);
    assert_has(job(4, 0).reasons, "does not prove");
}

#[test]
fn an_early_timeout_gets_no_more_time() {
    let advice = advice(invent::sacct([&Job { state: "TIMEOUT", limit: 48 * 3600, run: 7200, ..wasteful() }]));
    assert_eq!(advice.lines, [""; 0]);
    assert_has(advice.reasons, "a reservation ends");
}

#[test]
fn an_idle_job_gets_no_more_time() {
    let job = |used: &str| {
        accounted(&[
            "1|TIMEOUT|0:0|04:00:10|04:00:00|||cpu=4,mem=8G,node=1|00:00.020|||",
            &format!("1.batch|CANCELLED|0:15|04:00:10||1||cpu=4,mem=8G,node=1|00:00.020|1G|{used}|"),
        ])
    };
    for (used, reason) in [("cpu=00:00:02,mem=1G", "sat idle"), ("", "may have hung")] {
        assert_eq!(job(used).lines, [""; 0]);
        assert_has(job(used).reasons, reason);
    }
    // TotalCPU missed the killed program, or the work was on a GPU or in files.
    for used in ["cpu=15:00:00", "cpu=00:00:02,gres/gpuutil=90", "cpu=00:00:02,fs/disk=90000000000"] {
        assert_eq!(job(used).lines, ["#SBATCH --time=06:00:00"], "{used}");
    }
}

#[test]
fn not_less_time_than_time_min() {
    let job = wasteful();
    let record = job.scontrol(job.end()).replace("TimeMin=N/A", "TimeMin=03:00:00");
    assert_eq!(advice(record).lines, [""; 0]);
}

#[test]
fn several_users_jobs_get_no_single_request() {
    let advice = for_group(&[wasteful(), Job { id: 2, user: "bea".into(), ..wasteful() }]);
    assert_eq!(advice.lines, [""; 0]);
    assert_has(advice.reasons, "several users");
}

#[test]
fn a_group_that_asks_for_memory_in_two_ways_gets_a_line_that_fits_both() {
    let small = [wasteful(), Job { id: 2, ..wasteful() }];
    let large = Job { id: 3, peak_kib: 5 << 20, ..wasteful() };
    let per_cpu = large.scontrol(large.end()).replace("MinMemoryNode=16384M", "MinMemoryCPU=2G");
    let loaded = load(per_cpu + &invent::sacct(small.iter().chain([&large])));
    assert_eq!(loaded.ask(AdviceQuery { filter: String::new() }).lines[1], "#SBATCH --mem=6G");
}

#[test]
fn slurm_s_own_cancellation_over_the_limit_is_a_memory_kill() {
    let cancelled = |state, peak_kib| advice(invent::sacct([&Job { state, peak_kib, ..wasteful() }]));
    assert_has(cancelled("CANCELLED by 0", (16 << 20) + 900).reasons, "probably ran out at 16 GiB");
    assert_eq!(cancelled("CANCELLED by 0", 16 << 20).lines, [""; 0]);
    assert_eq!(cancelled("CANCELLED by 5001", (16 << 20) + 900).lines, [""; 0]);
}

#[test]
fn not_less_from_one_task_when_the_others_of_its_array_are_loaded() {
    let first = format!("{COLUMNS}7_1|COMPLETED|0:0|01:00:00|10:00:00|||cpu=1,mem=8G,node=1||||\n");
    assert_eq!(load(&first).overview("7_1").advice.lines, ["#SBATCH --time=01:15:00"]);

    let both = load(first + "7_2|COMPLETED|0:0|04:00:00|10:00:00|||cpu=1,mem=8G,node=1||||\n");
    for task in ["7_1", "7_2"] {
        assert_has(both.overview(task).advice.reasons, "Time: no change, since the other tasks of its array");
    }
    assert_eq!(both.ask(AdviceQuery { filter: String::new() }).lines, ["#SBATCH --time=05:00:00"]);
}

#[test]
fn less_memory_leaves_room_for_the_script_beside_its_step() {
    let advice = accounted(&[
        "1|COMPLETED|0:0|01:30:00|02:00:00|||cpu=1,mem=8G,node=1||||",
        "1.batch|COMPLETED|0:0|01:30:00||1||cpu=1,mem=8G,node=1||240M||",
        "1.0|COMPLETED|0:0|01:30:00||1||cpu=1,mem=8G,node=1||250M||",
    ]);
    assert_eq!(advice.lines, ["#SBATCH --mem=600M"]);
}

/// A job that failed with 12 of its 16 GiB used, and the end of its log.
fn with_log(log: &str) -> Advice {
    let job = Job { state: "FAILED", exit: (1, 0), peak_kib: 12 << 20, ..wasteful() };
    load(invent::sacct([&job])).with("slurm-1.out", log).overview(1).advice
}

#[test]
fn a_log_s_memory_kill_or_failed_allocation_sets_the_amount() {
    let kill = "slurmstepd: error: Job 1 exceeded memory limit (21474836480 > 17179869184), being killed\n";
    assert_eq!(with_log(kill).lines, ["#SBATCH --mem=24G"]);

    let failed = |size: &str| {
        with_log(&format!(
            "Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\n\
             numpy.core._exceptions._ArrayMemoryError: Unable to allocate {size} for an array with shape (9, 9)\n"
        ))
    };
    assert_eq!(failed("28.0 GiB").lines, ["#SBATCH --mem=48G"]);
    assert_eq!(failed("7.28 TiB").lines, [""; 0]);
    assert_has(failed("7.28 TiB").reasons, "Check the sizes");
}
