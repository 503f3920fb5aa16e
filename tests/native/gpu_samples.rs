//! Samples from `nvidia-smi --query-gpu`.

use crate::loaded::{Loaded, filtered, load};
use crate::{assert_has, assert_lacks};
use jobscope::session::export::SvgQuery;

const HEADER: &str = "JobID|JobIDRaw|State|Start|End|AllocTRES\n";
const ONE_IDLE: &str = "1 of its 2 GPUs was idle in all 9 min of samples: GPU 1.";

fn job(id: &str, number: u32, hour: u32, gpus: u32) -> String {
    format!("{id}|{number}|COMPLETED|2026-05-02T{hour}:00:00|2026-05-02T{hour}:10:00|cpu=4,node=1,gres/gpu={gpus}\n")
}

fn one_job() -> Loaded {
    load(format!("{HEADER}{}", job("7001", 7001, 10, 2)))
}

/// Ten rounds in which the first GPU is busy. In `row`, T, I, U and M stand for the time, index, use and memory.
fn samples(header: &str, row: &str) -> String {
    let mut text = header.to_owned();
    for minute in 0..10 {
        for (index, percent, memory) in [("0", "90", "30000"), ("1", "0", "3")] {
            let time = format!("2026/05/02 10:0{minute}:05.12{index}");
            text += &row.replace("{T}", &time).replace("{I}", index).replace("{U}", percent).replace("{M}", memory);
        }
    }
    text
}

fn usual() -> String {
    let header = "timestamp, index, utilization.gpu [%], memory.used [MiB], memory.total [MiB]\n";
    samples(header, "{T}, {I}, {U} %, {M} MiB, 40960 MiB\n")
}

#[test]
fn every_layout_shows_the_same_idle_gpu() {
    let command = "$ nvidia-smi --query-gpu=timestamp,utilization.gpu --format=csv,noheader,nounits -l 60\n";
    let layouts = [
        usual(),
        usual().replace(", ", ";"),
        usual().lines().map(|line| format!("\"{}\",\n", line.replace(", ", "\",\" "))).collect(),
        usual() + "2026/05/02 10:09:59.120, 0, 9",
        samples("timestamp, utilization.gpu [%], memory.used [MiB]\n", "{T}, {U}, {M}\r\n"),
        samples(
            "name, uuid, utilization.gpu [%], power.draw [W], timestamp\n",
            "NVIDIA A100, GPU-a{I}, {U} %, [N/A], {T}\n",
        ),
        samples("timestamp, index, utilization.gpu [%]\n", "{T}, {I}, {U} %\nepoch done\n"),
        samples(command, "{T}, {U}\n"),
        samples("", "{T}, {I}, {U} %, {M} MiB, 40960 MiB\n"),
    ];
    for text in layouts {
        let loaded = one_job().with("usage.csv", &text);
        assert_eq!(loaded.problems(), [""; 0], "{text}");
        assert_has(loaded.overview(7001), ONE_IDLE);
    }
}

#[test]
fn samples_give_the_figure_the_charts_and_the_filter() {
    let loaded = one_job().with("gpu-7001.csv", usual());
    let figure = loaded.overview(7001).figures.into_iter().find(|figure| figure.label == "Peak GPU use").unwrap();
    assert_eq!((&*figure.value, &*figure.note), ("45%", "of 2 GPUs, 45% on average, up to 29.3 GiB on one GPU"));
    let picture = loaded.ask(SvgQuery { job: "7001".into(), view: None });
    ["GPU 0: peak 90%", "GPU 1: peak 0%", "GPU memory"].iter().for_each(|label| assert_has(&picture, label));
    assert_eq!(
        [loaded.addresses(&filtered("gpu_use<50%")).len(), loaded.addresses(&filtered("gpu_use>50%")).len()],
        [1, 0]
    );
}

#[test]
fn a_file_is_of_the_job_that_its_name_or_its_times_single_out() {
    let jobs = [job("7001", 7001, 10, 2), job("7002_3", 7009, 10, 2), job("7003", 7003, 11, 2)];
    let sampled = |jobs: &[String], name: &str| {
        let loaded = load(format!("{HEADER}{}", jobs.concat())).with(name, usual());
        (loaded.addresses(&filtered("gpu_use>1%")).join(" "), loaded.problems().len())
    };
    assert_eq!(sampled(&jobs, "gpu-7001.csv"), ("7001".into(), 0));
    assert_eq!(sampled(&jobs, "gpu-7009.csv"), ("7002_3".into(), 0));
    assert_eq!(sampled(&jobs[1..], "gpu.csv"), ("7002_3".into(), 0));
    // Two jobs ran then; the job named ran at another time; the job named is not loaded.
    for (jobs, name) in [(&jobs[..], "gpu.csv"), (&jobs, "gpu-7003.csv"), (&jobs[1..], "gpu-7001.csv")] {
        assert_eq!(sampled(jobs, name), (String::new(), 1), "{name}");
    }
}

#[test]
fn no_gpu_is_called_idle_unless_it_is_the_job_s_and_was_watched() {
    let with_one_gpu = load(format!("{HEADER}{}", job("7001", 7001, 10, 1))).with("gpu-7001.csv", usual());
    assert_lacks(with_one_gpu.overview(7001), "idle");
    let one_look: String = usual().split_inclusive('\n').take(3).collect();
    assert_lacks(one_job().with("slurm-7001.out", one_look).overview(7001), "idle");
}

#[test]
fn a_job_whose_gpu_works_is_not_hung() {
    let mut recording = String::new();
    for minute in 0..10 {
        recording += &format!(
            "Sat May  2 10:0{minute}:10 UTC 2026\nJobID|TRESUsageInTot\n7001.0|cpu=00:00:05,fs/disk=10,mem=9M\n"
        );
    }
    let job =
        "JobID|State|Start|Elapsed|AllocTRES\n7001|RUNNING|2026-05-02T10:00:00|00:09:30|cpu=4,node=1,gres/gpu=2\n";
    let overview =
        |samples: String| load(job).with("sstat.txt", &recording).with("gpu-7001.csv", samples).overview(7001);
    assert_lacks(overview(usual()), "hung");
    let idle = overview(usual().replace("90 %", "0 %"));
    assert_has(&idle.verdict, "may be hung");
    assert_has(&idle, "The GPU samples show no work in that time either.");
}

#[test]
fn a_damaged_row_is_reported_and_shifts_no_other() {
    let text = samples("timestamp, utilization.gpu [%]\n", "{T}, {U} %\n").replacen("90 %", "Unknown Error", 1);
    let loaded = one_job().with("gpu-7001.csv", text);
    assert_eq!(loaded.problems().len(), 1);
    assert_has(loaded.overview(7001), ONE_IDLE);
}
