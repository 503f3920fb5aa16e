//! Batch scripts: how they are read, their faults, and their correction.
//!
//! What sbatch takes and refuses here was checked with `sbatch --test-only` on Slurm 22.05.

use crate::assert_has;
use jobscope::analysis::script::{
    Changes, DiffKind, Effect, FaultKind, Granted, Ignored, ScriptContext, Severity, check,
};
use jobscope::privacy::Redactor;
use jobscope::slurm::amount::{GIB, MIB, Per};
use jobscope::slurm::exit::Exit;
use jobscope::slurm::pool::Pool;
use jobscope::slurm::sbatch::request::MemoryRequest;
use jobscope::slurm::sbatch::values::TimeLimit;
use jobscope::slurm::sbatch::{Refusal, Script, SubmitLine, is_batch_script, script_length, starts_script};
use jobscope::slurm::state::State;
use jobscope::view::script::{DiffRow, explain_refusal, script_view, verdict};
use proptest::prelude::*;

const LATE: &str = "#!/bin/bash\n#SBATCH -J assemble\n#SBATCH --time=0:30\nmodule load spades\n\
    #SBATCH --mem=64G\n#SBATCH --time=24:00:00\nspades.py\n";

fn bash(lines: &str) -> String {
    format!("#!/bin/bash\n{lines}\n")
}

fn ended<'a>(state: State) -> ScriptContext<'a> {
    ScriptContext { state: Some(state), ..Default::default() }
}

/// The faults above a note, for a script with no job.
fn warnings(text: &str) -> Vec<FaultKind> {
    let faults = check(text, &ScriptContext::default()).faults.into_iter();
    faults.filter(|fault| fault.severity > Severity::Note).map(|fault| fault.kind).collect()
}

fn corrected(text: &str, context: &ScriptContext, changes: Changes) -> String {
    check(text, context).corrected(&changes).text.as_written().into()
}

fn mended(text: &str) -> String {
    corrected(text, &ScriptContext::default(), Changes::default())
}

fn effect(lines: &str, context: &ScriptContext) -> Option<(Effect, usize)> {
    check(&bash(lines), context).explanation.map(|it| (it.effect, it.fault.line))
}

#[test]
fn directives_are_read_as_sbatch_reads_them() {
    let text = bash(
        "# remark\n\n#SBATCH-n 3 --part=gpu -t5 # --mem=1G\n#SBATCH -J 'a b'#c\n#SBATCH --time 1-2\n #SBATCH -c 2\n\
        #SBATCH --gres=gpu:a100:2 -N2 --mem-per-cpu=2gb\n#SBATCH -o\n#SBATCH my\\ log\n#SBATCH -a 1-9:2%3\nset -e\n#SBATCH -n 9",
    );
    let request = Script::parse(&text).request();
    assert_eq!([request.tasks(), request.cpus_per_task(), request.gpus()], [Some(3), None, Some(4)]);
    assert_eq!(["partition", "job-name", "output"].map(|name| request.text(name)), ["gpu", "a b", "my log"].map(Some));
    assert_eq!(request.time_limit(), Some(TimeLimit::Seconds(26 * 3600)));
    assert_eq!(request.memory(), Some(MemoryRequest { bytes: 2 * GIB, per: Per::Cpu }));
    assert_eq!(request.array().unwrap().tasks, 5);
}

#[test]
fn a_submit_line_ends_at_its_script() {
    let line = SubmitLine::parse("/usr/bin/sbatch --mem=4G -d afterok:1:2 --site-flag run.sh -t 5").unwrap();
    assert_eq!(line.script.as_deref(), Some("run.sh"));
    assert_eq!((line.request().text("dependency"), line.request().time_limit()), (Some("afterok:1:2"), None));

    let wrapped = SubmitLine::parse("sbatch -c 2 --wrap python fit.py -t 5 --dependency=afterok:7").unwrap();
    let names: Vec<_> = wrapped.settings.iter().map(|setting| setting.name()).collect();
    assert_eq!((names, wrapped.script), (vec!["cpus-per-task", "wrap", "dependency"], None));
    assert!(SubmitLine::parse("srun -n 2 hostname").is_none());
}

#[test]
fn a_script_ends_where_the_paste_goes_on() {
    let script = "#!/bin/bash\n#SBATCH -n 1\n\ncat <<END\nThe log says:\n$ ls\nEND\necho it is the end.\n\n\
        Rscript a.R \\\n  The end.\nSTAR --runThreadN 4\n\ncp a .";
    for after in [
        "\n\nThe log says:\nKilled",
        "\nand then it dies, but i get no error",
        "\n\nThanks, Ada",
        "\n\nany ideas?",
        "\nada@login1:~$ squeue --me",
        "\n(base) [ada@login1 run]$ seff 3",
        "\n$ tail -n 200 slurm-1.out",
        "\n```",
        "\nslurmstepd: error: *** JOB 1 ON n1 CANCELLED ***",
        "\n\nBatch Script for 11_1",
        "\n             JOBID PARTITION     NAME",
        "\n#!/bin/bash\n#SBATCH -n 2",
    ] {
        let paste = format!("{script}{after}");
        assert_eq!(script_length(paste.lines()), script.lines().count(), "{after}");
        assert!(!is_batch_script(&paste), "{after}");
    }
    assert!(is_batch_script(script) && is_batch_script("\u{feff}\r\n# mine\r\n#SBATCH -n 1\r\nls\r\n"));
    assert!(!is_batch_script("#!/bin/bash\nls\n") && !starts_script(&["My script:", "#SBATCH -n 1"]));
}

#[test]
fn the_particular_refusal_wins() {
    let general = "sbatch: error: Batch job submission failed: Requested node configuration is not available";
    let memory = Refusal::classify(["sbatch: error: Memory specification can not be satisfied", general]);
    assert_has(explain_refusal(memory.unwrap()), "No node in the partition has as much memory");
    assert_eq!(Refusal::classify([general]), Some(Refusal::NoNodeFits));
    assert_eq!(Refusal::classify(["sbatch: error: QOSMaxSubmitJobPerUserLimit"]), Some(Refusal::TooManyJobs));
    assert_eq!(Refusal::classify(["sbatch: unrecognized option '--cpu=2'"]), Some(Refusal::UnknownOption));
    assert_eq!(Refusal::classify(["sbatch: error: Batch job submission failed: Odd"]), Some(Refusal::Other));
    assert_eq!(Refusal::classify(["sbatch: error: Routing your job to partition short"]), None);
}

#[test]
fn slips_are_mended_and_nothing_else_changes() {
    for (wrong, right) in [
        ("  #SBATCH --mem=4G", "#SBATCH --mem=4G"),
        ("#sbatch -t 5", "#SBATCH -t 5"),
        ("#SBTACH -t 5", "#SBATCH -t 5"),
        ("SBATCH -t 5", "#SBATCH -t 5"),
        ("# SBATCH -t 5", "#SBATCH -t 5"),
        ("#SBATCH --mem=64   # plenty", "#SBATCH --mem=64G   # plenty"),
        ("#SBATCH -t 0:30 -c 2", "#SBATCH -t 00:30:00 -c 2"),
        ("#SBATCH --time=48:00", "#SBATCH --time=2-00:00:00"),
        ("#SBATCH –mem = 1.5G", "#SBATCH --mem=1536M"),
        ("#SBATCH –c 4", "#SBATCH -c 4"),
        ("#SBATCH -output=x", "#SBATCH --output=x"),
        ("#SBATCH -c=4", "#SBATCH -c 4"),
        ("#SBATCH --time=2 hours", "#SBATCH --time=02:00:00"),
        ("#SBATCH -c 4 four cores", "#SBATCH -c 4 # four cores"),
        ("#SBATCH --cpu-per-task=2 --workdir /a", "#SBATCH --cpus-per-task=2 --chdir /a"),
        ("#SBATCH --mail-type=END, FAIL", "#SBATCH --mail-type=END,FAIL"),
        ("#SBATCH -o \"$USER ${SLURM_JOB_ID}.out\"", "#SBATCH -o \"%u %j.out\""),
        ("#SBATCH -a 1-4 -o logs/%A.out -e a.b/err", "#SBATCH -a 1-4 -o logs/%A_%a.out -e a.b/err_%a"),
        (
            "#SBATCH -c 2\nfor i in 1 2; do\n  ./fit $i &\ndone\necho ok",
            "#SBATCH -c 2\nfor i in 1 2; do\n  ./fit $i &\ndone\nwait\necho ok",
        ),
        ("#SBATCH -Hs\nls\n#SBATCH -Hs -c 2", "#SBATCH -Hs\n#SBATCH -Hs -c 2\nls"),
        ("#SBATCH --mem=1G\nset -e\n#SBATCH --mem-per-cpu=2G", "#SBATCH --mem-per-cpu=2G\nset -e"),
    ] {
        assert!(!warnings(&bash(wrong)).is_empty(), "{wrong}");
        assert_eq!(mended(&bash(wrong)), bash(right));
        assert_eq!(warnings(&bash(right)), [], "{right}");
    }
}

#[test]
fn faults_of_the_whole_file_are_mended() {
    for (text, fault) in [
        ("#!/bin/bash\r\n#SBATCH -c 2\r\nls\r\n", FaultKind::DosLineBreaks),
        ("\u{feff}#!/bin/bash\n#SBATCH -c 2\nls\n", FaultKind::ByteOrderMark),
        ("#SBATCH -c 2\nls\n", FaultKind::NoInterpreter),
        ("#SBATCH -c 2\n #!/bin/bash\nls\n", FaultKind::InterpreterNotFirst),
    ] {
        assert_eq!((warnings(text), mended(text)), (vec![fault], bash("#SBATCH -c 2\nls")));
        assert_eq!(check(text, &ended(State::Failed)).faults, [], "a script that ran had none of these");
    }
}

#[test]
fn faults_with_no_sure_mend_are_left_as_they_are() {
    for (lines, fault) in [
        ("#SBATCH -o ~/x.out", "Tilde"),
        ("#SBATCH -n $N", "Variable"),
        ("#SBATCH -J my job", "StrayWord"),
        ("#SBATCH -J \"a b", "OpenQuote"),
        ("#SBATCH --cpus=2", "AmbiguousOption"),
        ("#SBATCH --mpi=pmix", "SrunOption"),
        ("#SBATCH --time=24:00:00:00", "BadValue"),
        ("#SBATCH -A\n#SBATCH -c2", "MissingValue"),
        ("#SBATCH --mem=4G\n#SBATCH --mem-per-cpu=1G", "Conflict"),
        ("#SBATCH -c 2 -G 1 --cpus-per-gpu=2", "Conflict"),
        ("#SBATCH -N 2 -n 1\nsrun a", "MoreNodesThanTasks"),
        ("#SBATCH -n 16\nmodule load openmpi\n./solve", "NoLauncher"),
        ("#SBATCH -a 1-9\nbwa mem ref.fa a.fq", "IndexUnused"),
        ("#SBATCH -c 2\nnvidia-smi -l 5 &\n./fit &", "NoWait"),
    ] {
        assert_has(warnings(&bash(lines)), fault);
        assert_eq!(mended(&bash(lines)), bash(lines));
    }
}

#[test]
fn sound_scripts_get_no_warning() {
    for lines in [
        "#SBATCH -t 10:00 --mem=500\n##SBATCH -t 5\n# SBATCH -t 60\n# SBATCH -p gpu\n# SBATCH settings end here",
        "#SBATCH --mem=0 --container-image=a.sqsh\n#sbatch --array=1-4 this.sh",
        "#SBATCH -c 1\ncat > next.sh <<'END'\n#SBATCH -t 5\nEND\necho \"\n#SBATCH -n 2\"",
        "#SBATCH -c 1\n./fit\nexit 0\n#SBATCH -t 5",
        "#SBATCH -N 1 -n 8\nbwa mem -t 8 ref.fa",
        "#SBATCH -n 64\n$LAUNCH ./solve",
        "#SBATCH -a 1-9%1 -o %x-%j.out\ntrain --resume",
        "#SBATCH -c 1\nnvidia-smi -l 5 > gpu.csv 2>&1 &\n./fit && echo ok &> log",
        "#SBATCH --mem=1G\n#SBATCH hetjob\n#SBATCH --mem-per-cpu=2G\nsrun a : b",
    ] {
        assert_eq!(warnings(&bash(lines)), [], "{lines}");
        assert_eq!(mended(&bash(lines)), bash(lines));
    }
}

#[test]
fn an_ignored_time_explains_a_timeout() {
    let granted = Granted { time_limit: Some(TimeLimit::Seconds(60)), ..Default::default() };
    let checked = check(LATE, &ScriptContext { granted, ..ended(State::Timeout) });
    assert_eq!(
        checked.explanation.as_ref().unwrap().fault.kind,
        FaultKind::Ignored(Ignored::AfterCommand { command_line: 4 })
    );
    let memory = Some(MemoryRequest { bytes: 64 * GIB, per: Per::Node });
    assert_eq!(checked.meant(), Changes { time_seconds: Some(86_400), memory, ..Default::default() });

    let pool = Pool::default();
    let redactor = Redactor::new(&pool, None);
    let verdict = verdict(&checked, redactor).unwrap();
    assert_eq!(verdict.headline, "Your --time=24:00:00 came after a command and was ignored.");
    assert_eq!(
        verdict.consequence,
        "The job had a limit of 1 min from --time=0:30, and ran out of time. --mem=64G was ignored too."
    );

    let view = script_view(&checked, &checked.meant(), redactor);
    let time = &view.request[0];
    assert_eq!((time.asked.as_deref(), &*time.taken, time.differs), (Some("--time=24:00:00"), "1 min", true));
    let marked: Vec<_> = view.lines.iter().filter(|line| !line.faults.is_empty()).map(|line| line.number).collect();
    assert_eq!(marked, [3, 5, 6]);
    let correction = view.correction.unwrap();
    assert_eq!(
        correction.text,
        bash("#SBATCH -J assemble\n#SBATCH --mem=64G\n#SBATCH --time=24:00:00\nmodule load spades\nspades.py")
    );
    assert!(correction.diff.contains(&DiffRow::Removed("#SBATCH --time=0:30".into())));
}

#[test]
fn a_fault_explains_only_the_outcome_that_it_caused() {
    let (timeout, no_memory) = (ended(State::Timeout), ended(State::OutOfMemory));
    assert_eq!(effect("#SBATCH --mem=64", &no_memory), Some((Effect::OutOfMemory, 2)));
    assert_eq!(effect("#SBATCH -t 2:00", &timeout), Some((Effect::OutOfTime, 2)));
    assert_eq!(effect("#SBATCH -c 1\n# SBATCH -t 600", &timeout), Some((Effect::OutOfTime, 3)));
    assert_eq!(effect("#SBATCH --mem-per-cpu=1G\nls\n#SBATCH -c 8", &no_memory), Some((Effect::OutOfMemory, 4)));

    assert_eq!(effect("#SBATCH --mem=64", &timeout), None);
    assert_eq!(effect("#SBATCH --mem=500", &no_memory), None);
    assert_eq!(effect("#SBATCH -t 30:00", &timeout), None);
    assert_eq!(effect("#SBATCH -t 60\nls\n#SBATCH -t 30", &timeout), None);
    let overridden = ScriptContext { submit_line: Some("sbatch -t 5 a.sh"), ..timeout };
    assert_eq!(effect("ls\n#SBATCH -t 600", &overridden), None);
    let granted = Granted { memory_bytes: Some(8 * GIB), ..Default::default() };
    assert_eq!(effect("ls\n#SBATCH --mem=4G", &ScriptContext { granted, ..no_memory }), None);
}

#[test]
fn the_evidence_points_to_faults_that_the_text_alone_does_not() {
    let no_log = ScriptContext { exit: Exit::parse("0:53"), ..ended(State::Failed) };
    assert_eq!(effect("#SBATCH -o logs/%j.out\n./fit", &no_log), Some((Effect::NoLog, 2)));
    let no_gpu = ScriptContext { log_error: Some("RuntimeError: No CUDA GPUs are available"), ..ended(State::Failed) };
    assert_eq!(effect("ls\n#SBATCH --gres=gpu:1", &no_gpu), Some((Effect::NoGpu, 3)));
    let at_once = ScriptContext { run_seconds: Some(1), ..ended(State::Completed) };
    assert_eq!(effect("#SBATCH -c 1\n./fit &", &at_once), Some((Effect::EndedEarly, 3)));

    let lines = "#SBATCH -c 1\nconda activate ml\npython fit.py\necho done";
    assert_eq!(warnings(&bash(lines)), []);
    let no_conda = ScriptContext { log_error: Some("CondaError: Run 'conda init' first"), ..ended(State::Failed) };
    assert_eq!(effect(lines, &no_conda), Some((Effect::NoEnvironment, 3)));
    assert_has(corrected(&bash(lines), &no_conda, Changes::default()), r#"shell.bash hook)\"\nconda activate"#);
    let hidden = ScriptContext { log_error: Some("KeyError: 'x'"), ..ended(State::Completed) };
    assert_has(corrected(&bash(lines), &hidden, Changes::default()), r"activate ml\nset -e\npython");
    assert_eq!(check(&bash(&format!("{lines}\nset -eu")), &hidden).faults, []);
}

#[test]
fn a_next_request_is_written_in_the_scripts_own_style() {
    let none = Changes::default();
    let memory = Changes { memory: Some(MemoryRequest { bytes: 1500 * MIB, per: Per::Node }), ..none };
    for (lines, changes, expected) in [
        (
            "#SBATCH -t 10 -c 8 # mine",
            Changes { time_seconds: Some(7200), cpus_per_task: Some(2), ..none },
            "#SBATCH -t 02:00:00 -c 2 # mine",
        ),
        ("#SBATCH -t 120", Changes { time_seconds: Some(7200), ..none }, "#SBATCH -t 120"),
        ("#SBATCH --mem-per-cpu=1G\n#SBATCH --mem-per-cpu=2G", memory, "#SBATCH --mem=1500M"),
        ("#SBATCH -c 2\n\nls", memory, "#SBATCH -c 2\n#SBATCH --mem=1500M\n\nls"),
        (
            "#SBATCH -N 2 --gres=gpu:a100:4,tmp:9",
            Changes { gpus: Some(2), ..none },
            "#SBATCH -N 2 --gres=gpu:a100:1,tmp:9",
        ),
        ("#SBATCH -c 2\n#SBATCH --gpus=2", Changes { gpus: Some(0), ..none }, "#SBATCH -c 2"),
    ] {
        assert_eq!(corrected(&bash(lines), &ScriptContext::default(), changes), bash(expected));
    }
    let context = ScriptContext { submit_line: Some("sbatch --mem=1G a.sh"), ..Default::default() };
    assert_has(check(&bash("#SBATCH -c 2"), &context).corrected(&memory).overridden_by, "--mem=1G");
}

fn any_script() -> impl Strategy<Value = String> {
    const PIECES: &str = "\n#SBATCH |\n#SBATCH |\n  #SBATCH |\n# SBATCH |\n|\r\n|#!/bin/sh| | |--mem|--mem=4|-t|-t 0:30|--time=|=|,|\
        -a 1-4|-o a/b|-e|--gres=gpu:2|-c|-Hs|--|–|“|\u{a0}|é|'|\"|\\|#|$USER|~|&|<<E|E|do|done|conda activate|./a|hetjob|1|G|--exclusive";
    let piece = proptest::sample::select(PIECES.split('|').collect::<Vec<_>>());
    proptest::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #[test]
    fn any_text_is_checked_and_its_diff_holds_the_original(text in any_script(), has_job: bool) {
        let job = ScriptContext { log_error: Some("conda init"), exit: Exit::parse("0:53"), ..ended(State::Completed) };
        let checked = check(&text, &if has_job { job } else { ScriptContext::default() });
        let memory = Some(MemoryRequest { bytes: GIB, per: Per::Cpu });
        let changes = Changes { time_seconds: Some(600), memory, cpus_per_task: Some(3), gpus: Some(1) };
        let diff = checked.corrected(&changes).diff;
        let original = diff.iter().filter(|line| line.kind != DiffKind::Added).map(|line| line.text.as_written());
        prop_assert!(original.eq(text.lines()));
        let view = script_view(&checked, &changes, Redactor::new(&Pool::default(), None));
        prop_assert_eq!(view.lines.len(), text.lines().count());
        prop_assert!(script_length(text.lines()) <= view.lines.len());
    }
}
