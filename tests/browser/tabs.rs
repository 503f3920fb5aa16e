//! The Nodes tab of the list, and the Script and Related jobs tabs of a job.

use crate::invent::Job;
use crate::page::{DOWN, ENTER, Page};

const OPEN_TAB: &str = "[role=tab][aria-selected=true]";

pub const SCRIPT: &str = "#!/bin/bash\n#SBATCH --job-name=relax\n#SBATCH --time=0:30\nmodule load gromacs\n\
                          #SBATCH --time=24:00:00\ngmx mdrun\n";

/// Job 14, which ran out of time since sbatch ignored the last directive of `SCRIPT`.
pub fn timed_out() -> String {
    let job = Job { state: "TIMEOUT", run: 60, limit: 60, cpu_seconds: 400, ..Job::plain(14) };
    job.scontrol(job.end())
}

/// Job 21 failed, so job 22 can never start.
pub const PIPELINE: &str = "JobID|JobName|User|State|ExitCode|Submit|Start|End|SubmitLine
21|align|ada|FAILED|1:0|2026-03-01T10:00:00|2026-03-01T10:05:00|2026-03-01T11:00:00|sbatch align.sh
22|merge|ada|PENDING|0:0|2026-03-01T10:00:01|Unknown|Unknown|sbatch --dependency=afterok:21 merge.sh
";

#[test]
fn a_bad_node_leads_to_its_jobs_and_back_returns_to_the_nodes_tab() {
    let page = Page::with_sample("invented-sweep");
    page.press("Nodes");
    page.expect(".node-map .names .is-bad", "gpu07");
    page.click("//*[contains(@class, 'bad-nodes')]//button[.='gpu07']");
    page.expect(OPEN_TAB, "Jobs");
    page.expect(".filters .tallies", "16 failed");
    page.back();
    page.expect(OPEN_TAB, "Nodes");
    page.expect(".filters .tallies", "275 completed");
}

#[test]
fn the_keys_choose_a_cell_of_the_node_map_and_list_its_jobs() {
    let page = Page::new();
    let rows = "JobID|State|Start|End|NCPUS|NodeList\n\
                1|COMPLETED|2026-03-01T00:00:00|2026-03-01T04:00:00|8|n1\n\
                2|COMPLETED|2026-03-01T00:00:00|2026-03-01T04:00:00|4|n2\n";
    page.open(&[page.file("jobs", rows)], "2 jobs");
    page.press("Nodes");
    page.expect(".node-map .notes", "mean 4.0, peak 4 cores");
    page.open(&[page.file("node", "NodeName=n2 Arch=x86_64\n   CPUAlloc=0 CPUTot=32\n   State=IDLE\n")], "2 files");
    page.expect(".node-map .notes", "mean 4.0 of 32 cores");

    page.run("document.querySelector('.node-map').focus()");
    page.keys(format!("{DOWN}{DOWN}"));
    page.expect(".node-cell strong", "n2, ");
    page.keys(ENTER);
    page.wait(".jobs .rows a", |ids| ids == "2");
}

#[test]
fn the_script_tab_marks_an_ignored_directive_and_the_reply_names_it() {
    let page = Page::new();
    page.open(&[page.file("job", timed_out()), page.file("relax.sbatch", SCRIPT)], "1 job from 2 files");
    page.press("Script");
    page.expect(".script-lines .ignored code", "#SBATCH --time=24:00:00");

    let script = page.copied_by("//*[@role='tabpanel']//button[.='Copy script']");
    assert!(script.rfind("#SBATCH").unwrap() < script.find("module load").unwrap(), "{script}");
    let reply = page.copied_by("//button[.='Copy reply']");
    assert!(reply.starts_with("Job 14 (relax): ") && reply.contains("--time=24:00:00"), "{reply}");
}

#[test]
fn an_option_in_a_sentence_is_not_split_between_lines() {
    let page = Page::new();
    page.open(&[page.file("relax.sbatch", SCRIPT)], "1 file");
    page.expect(".fault", "--time");
    let widths_that_split = page.run(
        "const fault = [...document.querySelectorAll('.fault')].find((it) => it.textContent.includes('--time'));
         const texts = document.createTreeWalker(fault, NodeFilter.SHOW_TEXT), option = new Range();
         while (!texts.nextNode().data.includes('--time'));
         const start = texts.currentNode.data.indexOf('--time');
         option.setStart(texts.currentNode, start);
         option.setEnd(texts.currentNode, start + '--time'.length);
         return Array.from({ length: 300 }, (_, more) => 200 + more).filter((width) => {
           fault.style.width = `${width}px`;
           return option.getClientRects().length > 1;
         });",
    );
    assert_eq!(widths_that_split, serde_json::json!([]));
}

#[test]
fn related_jobs_lead_from_a_blocked_job_to_the_one_that_failed() {
    let page = Page::new();
    page.open(&[page.file("jobs", PIPELINE)], "2 jobs");
    page.press("22");
    page.press("Related jobs");
    page.expect(".pipeline [aria-current]", "Blocked");
    page.press("21 align");
    page.expect("h1", "21 align");
    page.expect(OPEN_TAB, "Related jobs");
    page.expect(".pipeline [aria-current]", "Failed");
}
