//! The line that explains a failure.

use jobscope::analysis::advice::LogMemory;
use jobscope::analysis::log_cause::{JobFacts, LogCause, find_cause, fingerprint};
use jobscope::export::ListFormat;
use jobscope::read::errors::{CauseKind, LogErrors, Role, is_error_line, signature_of, signatures};
use jobscope::session::Session;
use jobscope::session::list::ListView;
use jobscope::slurm::exit::Exit;
use jobscope::slurm::state::State;
use jobscope::slurm::time::Time;
use std::collections::HashSet;

const TIME_LIMIT: &str = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-05-02T09:40:00 DUE TO TIME LIMIT ***\n";
const TASK_EXIT: &str = "srun: error: n1: task 0: Exited with exit code 1\n";
const UNKNOWN_MODULE: &str = "Lmod has detected the following error: The following module(s) are unknown: \"heron\"\n";

fn epochs(count: u32) -> String {
    (0..count).map(|epoch| format!("epoch {epoch} loss 0.{}\n", 900 - epoch)).collect()
}

fn traceback(exception: &str) -> String {
    format!("Traceback (most recent call last):\n  File \"fit.py\", line 12, in <module>\n    main()\n{exception}\n")
}

fn in_state(state: State) -> JobFacts {
    JobFacts { state: Some(state), ..JobFacts::default() }
}

fn cause_given(parts: &[&str], job: JobFacts) -> Option<LogCause> {
    find_cause(&[&LogErrors::scan(&parts.concat())], &job)
}

/// The cause as `kind: quote`, after `probably ` if it is not certain.
fn told_given(parts: &[&str], job: JobFacts) -> String {
    let Some(cause) = cause_given(parts, job) else { return "none".into() };
    format!("{}{}: {}", if cause.is_certain { "" } else { "probably " }, cause.kind.key(), cause.quote.as_written())
}

fn told(parts: &[&str]) -> String {
    told_given(parts, JobFacts::default())
}

fn kind(parts: &[&str]) -> Option<CauseKind> {
    cause_given(parts, JobFacts::default()).map(|cause| cause.kind)
}

#[test]
fn every_signature_is_found_in_its_example() {
    let mut names = HashSet::new();
    for signature in signatures::all() {
        assert!(names.insert(signature.name), "{} is used twice", signature.name);
        assert_eq!(signature_of(signature.example).map(|found| found.name), Some(signature.name));
        assert_eq!(signature.advice.is_empty(), signature.role == Role::Noise, "{}", signature.name);
        assert!(signature.patterns.iter().all(|pattern| **pattern == pattern.to_lowercase()), "{}", signature.name);
    }
}

#[test]
fn slurms_harmless_errors_are_no_cause() {
    let chdir = "slurmstepd: error: couldn't chdir to `/a/b': No such file or directory: going to /tmp instead\n";
    assert_eq!(told(&[chdir, "hello\n"]), "none");
}

#[test]
fn a_cancelled_step_gives_way_to_the_error_before_it() {
    let step = "slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 2026-05-02T09:40:00 ***\n";
    assert_eq!(told(&["ERROR: the mesh has no cells\n", TASK_EXIT, step]), "program: ERROR: the mesh has no cells");
    assert!(told(&[&epochs(5), step]).starts_with("probably cancelled"));
}

#[test]
fn errors_that_a_kill_makes_are_not_its_cause() {
    let after = traceback("RuntimeError: the socket is closed");
    assert_eq!(kind(&[&epochs(9), TIME_LIMIT, &after, &epochs(40)]), Some(CauseKind::TimeLimit));
}

#[test]
fn a_job_that_hung_after_losing_a_rank_did_not_need_more_time() {
    let error = traceback("KeyError: 'lr'");
    assert_eq!(told(&[&error, TASK_EXIT, TIME_LIMIT]), "probably program: KeyError: 'lr'");
    assert_eq!(kind(&[&error, TASK_EXIT, &epochs(5), TIME_LIMIT]), Some(CauseKind::TimeLimit));
}

#[test]
fn mpis_advice_does_not_hide_rejected_input() {
    let advice = "------------\nA process or daemon was unable to complete a TCP connection\nto another process:\n  \
                  Local host: n1\nThis is usually caused by a firewall.\n------------\n";
    let abort = "MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD\n";
    assert_eq!(told(&["ERROR: No cells\n", abort, &advice.repeat(30)]), "program: ERROR: No cells");
    assert!(told(&[advice]).starts_with("probably communication"));
}

#[test]
fn a_missing_file_gives_way_to_what_left_it_missing() {
    let missing = "./run.sh: line 9: ./solve: No such file or directory\n";
    for (earlier, expected) in [
        ("./run.sh: line 8: 4410 Killed                  ./prepare\n", CauseKind::Memory),
        ("cp: error writing 'solve': Disk quota exceeded\n", CauseKind::Disk),
        ("a.c:(.text+0x54): undefined reference to `dgemm_'\nmake: *** [solve] Error 1\n", CauseKind::Program),
        (UNKNOWN_MODULE, CauseKind::Environment),
        ("", CauseKind::MissingFile),
    ] {
        assert_eq!(kind(&[earlier, missing]), Some(expected), "{earlier}");
    }
}

#[test]
fn setup_errors_explain_only_missing_software() {
    assert_eq!(told(&[UNKNOWN_MODULE, &epochs(3)]), "none");
    assert_eq!(told_given(&[UNKNOWN_MODULE], in_state(State::Completed)), "none");
    assert_eq!(told(&[UNKNOWN_MODULE, &traceback("KeyError: 'lr'")]), "program: KeyError: 'lr'");
    assert!(told(&[UNKNOWN_MODULE, &traceback("ModuleNotFoundError: No module named 'heron'")]).contains("Lmod"));
    let crashed = JobFacts { exit: Exit::parse("139:0"), ..in_state(State::Failed) };
    assert_eq!(told_given(&[UNKNOWN_MODULE], crashed), "none");
}

#[test]
fn what_good_runs_print_is_no_cause() {
    let ignored = format!("Exception ignored in: <function Pool.__del__>\n{}", traceback("OSError: handle is closed"));
    for scary in [
        "ERROR: Method overwriting is not permitted during Module precompilation.\n",
        "2026-05-02 09:40:00.1: E cuda_driver.cc:271] failed call to cuInit: CUDA_ERROR_NO_DEVICE\n",
        "WARNING: CUDA out of memory at batch size 512\n",
        "ERROR: the request failed, retrying\n",
        "Error of the fit = 0.031\n",
        "12 passed, 0 failed\n",
        "+ echo 'ERROR: no input'\n",
        "Warning message:\nIn file(name) :\n  cannot open file 'a.csv': No such file or directory\n",
        &ignored,
    ] {
        assert_eq!(told(&[&epochs(3), scary]), "none", "{scary}");
    }
}

#[test]
fn an_error_that_progress_follows_is_discounted() {
    assert_eq!(told(&["ERROR: no cache\n", &epochs(4)]), "none");
    assert_eq!(told(&[&traceback("KeyError: 'lr'"), &epochs(50)]), "none");
    let routine = format!("{}ERROR: sample 4 is empty\n", epochs(10));
    assert_eq!(told(&[&routine.repeat(3)]), "none");
}

#[test]
fn wrappers_give_way_to_the_root() {
    let ranked: String = traceback("KeyError: 'lr'").lines().map(|line| format!("[rank1]: {line}\nstep 9\n")).collect();
    let torchrun = traceback("torch.distributed.elastic.multiprocessing.errors.ChildFailedError:");
    assert_eq!(told(&[&ranked, &torchrun, TASK_EXIT]), "program: [rank1]: KeyError: 'lr'");
    let snakemake = "Error in rule align:\n    shell:\n        bwa mem || fail 'Error: no reads'\n\
                     Exiting because a job execution failed. Look above for error message\n";
    assert_eq!(told(&["[E::main] bad index\n", snakemake]), "program: [E::main] bad index");
    let nextflow = "ERROR ~ Error executing process > 'ALIGN'\n\nCommand executed:\n\n  die 'Error: no reads'\n\n\
                    Command error:\n  .command.sh: line 2: bwa: command not found\n\nWork dir:\n  /w/3f\n";
    assert_eq!(told(&[nextflow]), "environment: .command.sh: line 2: bwa: command not found");
    assert_eq!(told(&[&epochs(3), TASK_EXIT]), format!("probably program: {}", TASK_EXIT.trim()));
}

#[test]
fn a_calm_ending_proves_nothing() {
    let epilogue = "done\n\nreal 0m3s\nuser 0m2s\nJob ID: 7\nState: COMPLETED\nCores: 4\nCPU Utilized: 00:00:02\n";
    assert_eq!(kind(&["./run.sh: line 3: swim: command not found\n", epilogue]), Some(CauseKind::Environment));
    assert_eq!(kind(&["forrtl: severe (24): end-of-file during read\n", &epochs(20)]), Some(CauseKind::Program));
    let bar = " 10%|#   | 1/10 [00:01<00:09, 1it/s]\r 20%|##  | 2/10 [00:02<00:08, 1it/s]";
    assert_eq!(told(&[bar, TIME_LIMIT]), format!("time_limit: {}", TIME_LIMIT.trim()));
}

#[test]
fn the_message_may_be_on_another_line() {
    let r = "Error in solve(m) : \n  the system is singular\nCalls: fit -> solve\nExecution halted\n";
    assert_eq!(told(&["Error in try(a) : caught\n", r]), "program: Error in solve(m) :\nthe system is singular");
    let matlab = "Error using load\nUnable to read file 'a.mat'.\n\nError in fit (line 3)\nload('a.mat')\n";
    assert_eq!(told(&[matlab]), "probably missing_file: Error using load\nUnable to read file 'a.mat'.");
    assert_eq!(told(&["Sizes differ.\n\nError in fit (line 3)\nx = a + b;\n"]), "program: Sizes differ.");
    let gromacs = cause_given(&["Program: gmx\n\nFatal error:\nAtom OW is unknown\n"], JobFacts::default()).unwrap();
    assert_eq!((gromacs.line, gromacs.quote.as_written()), (4, "Atom OW is unknown"));
}

#[test]
fn an_unknown_program_is_judged_by_its_last_words() {
    assert_eq!(told(&[&epochs(3), "Could not read the mesh\n"]), "probably program: Could not read the mesh");
    let hint = "The grid must be square\n";
    assert_eq!(told(&[hint]), "none");
    assert_eq!(told(&[hint, TASK_EXIT]), "probably program: The grid must be square");
    assert_eq!(told_given(&[hint], in_state(State::Failed)), "probably program: The grid must be square");
    assert_eq!(told_given(&[&epochs(3)], in_state(State::Failed)), "none");
}

#[test]
fn of_chained_exceptions_the_one_that_says_more_is_quoted() {
    let first = traceback("FileNotFoundError: [Errno 2] No such file or directory: 'cache'");
    let last = traceback("ValueError: no model");
    let context = "\nDuring handling of the above exception, another exception occurred:\n\n";
    let cause = "\nThe above exception was the direct cause of the following exception:\n\n";
    assert_eq!(told(&[&first, context, &last]), "program: ValueError: no model");
    assert_eq!(kind(&[&first, cause, &last]), Some(CauseKind::MissingFile));
    let java = "Exception in thread \"main\" java.lang.RuntimeException: stopped\n\tat a.B.c(B.java:3)\n\
                Caused by: java.lang.OutOfMemoryError: Java heap space\n\tat a.B.d(B.java:9)\n";
    assert_eq!(cause_given(&[java], JobFacts::default()).unwrap().signature.name, "java_heap");
}

#[test]
fn only_the_latest_attempt_counts() {
    let requeue = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-05-02T09:40:00 DUE TO JOB REQUEUE ***\n";
    let full = "OSError: [Errno 28] No space left on device\n";
    let error = traceback("KeyError: 'lr'");
    assert_eq!(told(&[full, requeue, &epochs(5), &error]), "program: KeyError: 'lr'");
    assert_eq!(told(&[full, requeue, &epochs(5)]), "none");
    assert_eq!(kind(&[full, requeue]), Some(CauseKind::Cluster));
    let restarted = JobFacts { start: Time::parse_standard("2026-05-02T10:00:00"), ..JobFacts::default() };
    assert_eq!(told_given(&[full, requeue], restarted), "none");
}

#[test]
fn a_bare_kill_is_certain_only_with_slurms_word() {
    let killed = "./run.sh: line 8: 4410 Killed   ./fit\n";
    assert!(told(&[killed]).starts_with("probably memory"));
    assert!(told_given(&[killed], in_state(State::OutOfMemory)).starts_with("memory"));
}

#[test]
fn the_launchers_line_in_one_log_confirms_the_error_in_another() {
    let (err, out) = (LogErrors::scan(TASK_EXIT), LogErrors::scan("reading\nERROR: No cells\n"));
    let cause = find_cause(&[&err, &out], &JobFacts::default()).unwrap();
    assert_eq!((cause.log, cause.line, cause.is_certain), (1, 2, true));
}

#[test]
fn a_flood_of_errors_stays_small_and_keeps_its_root() {
    let word = |number: u32| -> String { number.to_string().bytes().map(|digit| char::from(digit + 49)).collect() };
    let flood: String = (0..2000).map(|number| format!("ERROR: {} {}\n", word(number), "x ".repeat(900))).collect();
    let errors = LogErrors::scan(&format!("{}{flood}{TASK_EXIT}", traceback("KeyError: 'lr'")));
    assert!(errors.blocks.iter().map(|block| block.quote.as_written().len()).sum::<usize>() < 8000);
    assert_eq!(find_cause(&[&errors], &JobFacts::default()).unwrap().line, 4);
}

#[test]
fn a_jobs_log_is_told_from_prose_and_data() {
    assert!(LogErrors::scan(&epochs(5)).is_job_log);
    assert!(LogErrors::scan(&"[2026-05-02 09:40:00] reading the mesh\n".repeat(3)).is_job_log);
    assert!(!LogErrors::scan("Dear Ana,\nI could not come on Monday.\nSee you soon.\n").is_job_log);
    assert!(!LogErrors::scan(&"2026-05-02 09:40:00,3.1,4.5\n".repeat(9)).is_job_log);
    let spooled = LogErrors::scan("/var/spool/slurmd/job00123/slurm_script: line 2: swim: command not found\n");
    assert_eq!(spooled.spool_job_id, Some(123));
}

#[test]
fn error_lines_are_told_from_warnings_and_measurements() {
    assert!(["[rank0]: KeyError: 'lr'", "Segmentation fault", TASK_EXIT].into_iter().all(is_error_line));
    assert!(
        !["mean_error=0.3", "WARNING: ConnectionError, retrying", "raise KeyError(a)"].into_iter().any(is_error_line)
    );
}

#[test]
fn fingerprints_mask_what_differs_between_jobs() {
    assert_eq!(fingerprint("[rank3]: ValueError: loss is NaN at step 135"), "ValueError: loss is NaN at step …");
    assert_eq!(fingerprint("No such file or directory: '/home/ana/run2/last.pt'"), "No such file or directory: '…'");
    assert_eq!(fingerprint("Tried to allocate 2.00 GiB (GPU 0)"), fingerprint("Tried to allocate 512.00 MiB (GPU 3)"));
    assert_eq!(fingerprint(TIME_LIMIT), "slurmstepd: error: *** JOB … ON … CANCELLED AT … DUE TO TIME LIMIT ***");
    assert_ne!(fingerprint("KeyError: 'lr'"), fingerprint("KeyError: 'wing'"));
}

#[test]
fn an_earlier_commands_exception_does_not_explain_a_later_ones() {
    let (first, last) = (traceback("KeyError: 'site'"), "ERROR: LoadError: DomainError with -1.0\n");
    assert_eq!(told(&[&first, last]), "program: KeyError: 'site'");
    let copy = "cp: cannot stat 'old.dat': No such file or directory\n";
    assert_eq!(told(&[&first, copy, last]), format!("program: {}", last.trim()));
}

#[test]
fn a_workflows_failed_step_counts_unless_a_retry_succeeded() {
    let (step, others) = ("Error in rule align:\n    jobid: 3\n", epochs(200));
    let given_up = "Exiting because a job execution failed. Look above for error message\n";
    assert_eq!(told(&[step, &others, given_up]), "probably program: Error in rule align:");
    assert_eq!(told(&[step, "2 of 2 steps (100%) done\n"]), "none");
}

#[test]
fn slurms_message_is_found_whatever_it_is_glued_to() {
    let long = "could not say ".repeat(400);
    for before in ["Traceback (most recent call last):\n  File \"a.py\", line 1", "Warning message:\n  odd ", &long] {
        let told = told(&[before, TIME_LIMIT]);
        assert!(told.starts_with("time_limit") && told.ends_with(TIME_LIMIT.trim()), "{told}");
    }
}

#[test]
fn rs_warnings_hide_no_crash_and_raise_no_alarm() {
    let warnings = "Warning messages:\n1: The model failed to converge\n2: In file(a) :\n  cannot open file 'a'\n";
    assert_eq!(told(&[&epochs(300), warnings]), "none");
    assert_eq!(kind(&[&epochs(300), warnings, " *** caught segfault ***\n"]), Some(CauseKind::Crash));
}

#[test]
fn a_message_is_found_behind_a_counter_or_among_other_ranks_headings() {
    let r = "Read: 1 kB   \rRead: 2 kB   Error in fit(a) : no rows\nExecution halted\n";
    assert_eq!(told(&[r]), "program: Error in fit(a) : no rows");
    let gromacs = "Fatal error:\n\n-----\nProgram:     gmx mdrun\nMPI rank:    2 (out of 4)\n\nFatal error:\nNo box\n";
    assert_eq!(told(&[gromacs]), "program: No box");
}

#[test]
fn a_cause_says_how_much_memory_was_needed_where_more_is_the_cure() {
    const GIB: u64 = 1 << 30;
    let need = |line: &str, limit| cause_given(&[line], JobFacts::default()).unwrap().memory_need(limit);
    let killed = |used_bytes| Some(LogMemory::Killed { used_bytes });
    let failed = |wanted_bytes| Some(LogMemory::AllocationFailed { wanted_bytes });
    let in_kib = "slurmstepd: error: Step 7.0 exceeded memory limit (41943040 > 16777216), being killed";
    let in_bytes = "slurmstepd: error: StepId=7.0 exceeded memory limit (9663676416 > 8589934592), being killed";
    assert_eq!(need(in_kib, Some(16 * GIB)), killed(Some(40 * GIB)));
    assert_eq!(need(in_bytes, Some(8 * GIB)), killed(Some(9 * GIB)));
    assert_eq!(need(in_kib, None), killed(None));
    assert_eq!(need("Error: cannot allocate vector of size 6.0 Gb", None), failed(Some(6 * GIB)));
    assert_eq!(need("MemoryError: Unable to allocate 1.5 GiB for an array", None), failed(Some(3 * GIB / 2)));
    assert_eq!(need("terminate called after throwing an instance of 'std::bad_alloc'", None), failed(None));
    for other in ["java.lang.OutOfMemoryError: Java heap space", "RuntimeError: CUDA out of memory", "Killed"] {
        assert_eq!(need(other, Some(GIB)), None, "{other}");
    }
}

#[test]
fn a_closing_remark_gives_way_to_what_it_closes() {
    let remark = "2026-05-02 09:40:00 [ERROR] The pipeline has failed.\n";
    let settings: String = (b'a'..=b'z').map(|name| format!("option {0}{0} is set\n", name as char)).collect();
    let quota = traceback("OSError: [Errno 122] Disk quota exceeded");
    assert_eq!(
        kind(&[&quota, &settings, "An unexpected error has occurred. See above.\n", remark]),
        Some(CauseKind::Disk)
    );
    assert_eq!(told(&["Error in rule align:\n", remark]), "probably program: Error in rule align:");
    assert_eq!(told(&[&epochs(5), remark]), format!("probably program: {}", remark.trim()));
    assert_eq!(told(&["ERROR: SCF convergence failed\n", TASK_EXIT]), "program: ERROR: SCF convergence failed");
}

#[test]
fn a_workflows_tidying_up_is_not_its_cause() {
    let removing = "Removing output files of failed job align since they might be corrupted:\nout/a.bam\n";
    let end = "Exiting because a job execution failed. Look above for error message\n";
    assert_eq!(told(&["Error in rule align:\n", removing, end]), "probably program: Error in rule align:");
    let step = "ERROR ~ Error executing process > 'ALIGN'\nCommand error:\n  ERROR: the index is empty\n";
    let handler = "ERROR ~ Failed to invoke `workflow.onComplete` event handler\n";
    assert_eq!(told(&[step, handler]), "program: ERROR: the index is empty");
    assert_eq!(told(&["Error in rule align:\n", end, "[INFO] Finished jobid: 0 (Rule: all)\n"]), "none");
}

#[test]
fn an_ignored_exception_is_ignored_to_the_end_of_its_chain() {
    let link = "\nDuring handling of the above exception, another exception occurred:\n\n";
    let chain = [&traceback("KeyError: 'lr'"), link, &traceback("OSError: the pool is closed")].concat();
    assert_eq!(told(&["exception calling callback for <Future at 0x7f>\n", &chain]), "none");
    assert_eq!(told(&[&chain]), "program: OSError: the pool is closed");
}

#[test]
fn a_programs_help_is_neither_progress_nor_an_error() {
    let help: String = (0..60).map(|number| format!("  --depth{number} N   cannot be negative\n")).collect();
    assert_eq!(told(&["Error: no reads given\nUsage: swim [options]\n", &help]), "program: Error: no reads given");
    assert_eq!(told(&[&epochs(5), "      0 tests ran and failed their checks\n"]), "none");
}

#[test]
fn simulation_codes_are_quoted_where_they_tell() {
    let gaussian = " Convergence failure -- run terminated.\n Error termination via Lnk1e in /opt/l502.exe\n";
    assert_eq!(told(&[gaussian]), "program: Convergence failure -- run terminated.");
    let lammps = "ERROR: Illegal fix command (src/fix.cpp:12)\nLast command: fix 1 all\n";
    assert_eq!(told(&[lammps]), "program: ERROR: Illegal fix command (src/fix.cpp:12)");
    assert_eq!(kind(&[" Error in routine readpp (1):\n file ./Na.UPF not found\n"]), Some(CauseKind::MissingFile));
    assert_eq!(
        told(&["KeyError in file Snakefile, line 9:\n'reads'\n"]),
        "program: KeyError in file Snakefile, line 9:\n'reads'"
    );
}

#[test]
fn matlabs_wrapped_message_is_quoted_whole() {
    let first = "The number of elements must not change, and the sizes that were given do";
    let log = format!("{{\u{8}Error using reshape\n{first}\nnot agree.\n\nError in fit (line 3)\n}}\u{8}\n");
    assert_eq!(told(&[&log]), format!("program: Error using reshape\n{first} not agree."));
    let unwrapped = format!("Error using reshape\n{first}\nError in fit (line 3)\n");
    assert_eq!(told(&[&unwrapped]), format!("program: Error using reshape\n{first}"));
}

#[test]
fn a_file_that_would_not_open_is_only_probably_missing() {
    assert!(told(&["ERROR: Cannot open dump file\n", TASK_EXIT]).starts_with("probably missing_file"));
    assert!(told(&["ERROR: The file a.dat does not exist\n", TASK_EXIT]).starts_with("missing_file"));
}

#[test]
fn advice_fits_the_error() {
    let advice = |line: &str| signature_of(line).map_or("", |signature| signature.advice);
    assert!(advice("LockException:").contains("--unlock"));
    assert!(!advice("ERROR ~ No such variable: reads").contains("--unlock"));
    assert!(advice("VERY BAD NEWS! internal error in subroutine SGRCON:").contains("SYMPREC"));
    assert!(!advice("./run.sh: line 4: ./reads.gz: cannot execute binary file").contains("module"));
    assert!(advice("gzip: a.gz: invalid compressed data--crc error").contains("checksum"));
}

#[test]
fn a_complaint_behind_a_time_marks_a_log() {
    assert!(LogErrors::scan("2026-05-02 09:40:00 [INFO] sh: line 1: swim: command not found\n").is_job_log);
}

#[test]
fn a_report_that_nextflow_redraws_is_not_an_error_lived_with() {
    let report = "ERROR ~ Error executing process > 'ALIGN'\nCommand error:\n  ERROR: the index is empty\n";
    let end = " -- Check '.nextflow.log' file for details\n";
    let once = [report, &epochs(2), end, &epochs(4)].concat();
    assert_eq!(told(&[&once, &once]), "program: ERROR: the index is empty");
}

/// The line of the cause that the JSON export gives for one file, or null. `None` if the file is taken for no job.
fn exported_line(name: &str, log: &str) -> Option<serde_json::Value> {
    let session = Session::new(|_| 0);
    pollster::block_on(session.add_file(0, name, log.as_bytes()));
    session.commit();
    let export = session.export(&ListView::default(), ListFormat::Json).unwrap();
    let export: serde_json::Value = serde_json::from_str(&export).unwrap();
    Some(export["jobs"].get(0)?["cause"]["line"].clone())
}

#[test]
fn a_file_named_as_a_jobs_output_needs_no_other_sign() {
    assert_eq!(exported_line("job.out", "hello\nThe solver failed\n"), Some(2.into()));
    assert_eq!(exported_line("notes.out", "hello\nThe solver failed\n"), None);
}

#[test]
fn a_progress_bars_redrawings_are_one_line() {
    let bar = "\r 14%|#    | 5/36 [8:17<65:44, 7s/it]".repeat(3000);
    assert_eq!(exported_line("fit.err", &format!("{bar}\n{}", traceback("KeyError: 'lr'"))), Some(5.into()));
}

#[test]
fn a_heading_is_not_quoted_for_the_banner_or_traceback_under_it() {
    let announced = ["CRITICAL: Unhandled exception occurred:\n", &traceback("KeyError: 'lr'")];
    assert_eq!(told(&announced), "program: KeyError: 'lr'");
    let other_rank = "Fatal error:\n\nProgram:     mdrun_mpi, version 2024.1\nThe box is too small\n";
    assert_eq!(told(&[other_rank]), "program: The box is too small");
    assert_eq!(told(&["   INPUT ERROR\n   UNKNOWN KEYWORD\n"]), "program: INPUT ERROR\nUNKNOWN KEYWORD");
}

#[test]
fn a_recurring_error_counts_if_the_log_ends_on_it() {
    let denied = "./run.sh: line 4: ./swim: Permission denied\n";
    assert_eq!(kind(&[denied, &epochs(9), denied]), Some(CauseKind::Permission));
    assert_eq!(kind(&[denied, &epochs(9), denied, &epochs(1)]), None);
}

#[test]
fn a_devices_memory_is_not_the_nodes() {
    assert_eq!(kind(&["Error allocating 512 bytes of device memory (out of memory)\n"]), Some(CauseKind::GpuMemory));
}

#[test]
fn a_memory_map_is_not_progress() {
    let map: String =
        (0..300).map(|page| format!("7f{page:04}000-7f{page:04}fff -w-s 00200000 00:05 71 /dev/net0\n")).collect();
    let crash = "*** Error in `./heat': malloc(): memory corruption: 0x0000000000a1b2c0 ***\n";
    assert_eq!(kind(&[crash, "======= Memory map: ========\n", &map, TASK_EXIT]), Some(CauseKind::Crash));
}

#[test]
fn a_place_in_the_source_is_not_a_measurement() {
    assert!(is_error_line("[n1:812] halo.c:77 FATAL"));
    assert!(!is_error_line("reads failed:77"));
}

#[test]
fn an_error_in_every_turn_of_a_loop_is_the_cause() {
    let turns: String = (0..40).map(|turn| format!("sample {turn} loaded\nError while counting reads\n")).collect();
    assert_eq!(told(&[&turns]), "probably program: Error while counting reads");
    assert_eq!(told(&[&turns, &epochs(5)]), "none");
    let death = "sample 40 loaded\nError: a child process ended in an error\nExecution halted\n";
    assert_eq!(told(&[&turns, death]), "program: Error while counting reads");
}

#[test]
fn a_killed_rank_explains_the_errors_of_its_peers() {
    let killed = "srun: error: n2: task 9: Killed\n";
    let peer = "Abort(15) on node 3 (rank 3 in comm 0): Fatal error in PMPI_Recv: Other MPI error\n";
    assert_eq!(kind(&[killed, peer]), Some(CauseKind::Memory));
    assert_eq!(kind(&[peer, killed]), Some(CauseKind::Communication));
}

#[test]
fn matlab_marks_an_error_that_has_no_telling_word() {
    let log = ">> >> {\u{8}Dot indexing is not supported for variables of this type.\n}\u{8} \n>> \n";
    assert_eq!(told(&[log]), "program: Dot indexing is not supported for variables of this type.");
}

#[test]
fn the_first_error_of_a_build_explains_the_rest() {
    let driver = "ifort: error #10236: File not found:  'grid.f90'\n";
    let compiler = "heat.f90(2): error #7002: Error in opening the compiled module file.   [GRID]\n";
    assert_eq!(cause_given(&[driver, compiler], JobFacts::default()).map(|cause| cause.line), Some(1));

    let javac = "Heat.java:3: error: cannot find symbol\n1 error\n";
    let java = "Error: Could not find or load main class Heat\nCaused by: java.lang.ClassNotFoundException: Heat\n";
    assert_eq!(told(&[javac, java]), "program: Heat.java:3: error: cannot find symbol");
}

#[test]
fn a_failed_cuda_call_explains_the_next_command() {
    let log = ["CUDA error = 9 at heat.cu:41\n", &traceback("ValueError: the image is empty")];
    assert_eq!(told(&log), "program: CUDA error = 9 at heat.cu:41");
}

#[test]
fn a_fatal_error_may_follow_its_place_in_brackets() {
    assert!(is_error_line("awk: cmd. line:1: (FILENAME=- FNR=4) fatal: division by zero attempted"));
}
