//! What could not be read, in words.

use super::format::with_commas;
use crate::privacy::Redactor;
use crate::read::problem::{Counted, MAX_PROBLEMS, NothingRead, ProblemKind, Stop};
use crate::read::unpack::MAX_DEPTH;
use crate::slurm::field::Kind;
use crate::store::record::Place;
use crate::store::source::Source;
use serde::{Deserialize, Serialize};

/// A problem as the page and the export show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileProblem {
    pub file: String,
    pub place: Place,
    pub message: String,
}

pub fn list_problems(source: &Source, redactor: Redactor) -> impl Iterator<Item = FileProblem> {
    source.problems().map(move |problem| FileProblem {
        file: redactor.show(&source.name),
        place: Place { source: source.id, line: problem.line },
        message: describe(&problem.kind, redactor),
    })
}

fn describe(problem: &ProblemKind, redactor: Redactor) -> String {
    use ProblemKind::*;
    match problem {
        BadValue { name, kind, text } => format!(
            "{name} is “{}”, which is not {}. Such values are shown but not used.",
            redactor.show(text),
            expected_value(*kind)
        ),
        UnknownTimeFormat(text) => format!(
            "Times such as “{}” can't be placed, so they are shown but not used. Run the command again with \
             SLURM_TIME_FORMAT=standard.",
            redactor.show(text)
        ),
        UnknownDate(text) => format!(
            "The date “{}” is in a form that isn't known, so what follows has no capture time. Use LC_ALL=C date.",
            redactor.show(text)
        ),
        NotUtf8 => "Some text here is not UTF-8, and shows as �. Save the file as UTF-8.".into(),

        CaptureWithoutId => "This capture's header has no job id that can be read.".into(),
        CaptureWithoutRecord(job) => {
            format!("This capture of job {job} has no record after it. It may have been cut off.")
        }
        RecordCutOff { job, last_key, has_state } => {
            let outcome = if *has_state { "The fields before that were read" } else { "It has no state, and was left out" };
            format!("The record of job {job} is cut off at “{}”. {outcome}.", redactor.show(last_key))
        }
        RecordWithoutStart => {
            "These are fields of a job, but the line that starts its record (JobId=… JobName=…) is missing.".into()
        }
        RecordStartUnreadable => "This record's first line is cut off, or its job id can't be read.".into(),
        QuotedPrintable => {
            "This is a mail's raw source, in which = is written =3D. Copy the text from the mail as it is shown.".into()
        }

        TableWithoutId => {
            "This table has no JobID column, so its rows belong to no job. Add JobID to the -o list.".into()
        }
        TableWithoutDashes => {
            "This table has no line of dashes under its header, so its columns can't be told apart. Use sacct -P.".into()
        }
        TableWrapped => "A terminal or a mail program wrapped this table's lines, so its rows were not read. Save it \
                         to a file instead: sacct -P … > jobs.txt"
            .into(),
        RowsWithoutHeader => "These rows have no header with Slurm's own column names, such as JobID and State. \
                              Restore it, or run sacct or sstat again without -n."
            .into(),
        RowWithoutId => "This row has no job id that can be read.".into(),
        RowIdCutOff(id) => {
            format!("The job id “{}” is cut off. Use sacct -P, or widen it with JobID%30.", redactor.show(id))
        }
        RowMisaligned => "This row does not line up with the table's columns.".into(),
        RowCellCount { found, expected } => {
            format!("This row has {found} cells where the header has {expected}. It may be cut off.")
        }
        RowTooLong => "This row is over the limit of 1 MiB, and was left out. Run sacct again without its longest \
                       column, which is usually SubmitLine or a comment."
            .into(),
        LastRowCutOff => "The last row is cut off, and was left out.".into(),
        AmbiguousSeparator => "A name or comment in this row holds the separator, and could belong to more than one \
                               column. It was given to the likeliest. Use sacct --delimiter to choose another separator."
            .into(),
        SeffCutOff(job) => format!("seff's report on job {job} has no state, and was left out. It may be cut off."),

        JsonCutOff => "The JSON is cut off. The jobs before this point were read.".into(),
        JsonMalformed => "The JSON is malformed here. The jobs before this point were read.".into(),
        JsonJobTooLarge => {
            "The JSON has a job over the limit of 128 MiB here. The jobs before this point were read.".into()
        }
        JsonEntryWithoutId => "This entry of the JSON is not a Slurm job: it has no job_id.".into(),
        QuotedJsonTooLarge => {
            "Quoted or coloured JSON is read only up to the limit of 1 MiB. Use the file as Slurm wrote it.".into()
        }

        TooMany => format!("More problems follow. The limit is {MAX_PROBLEMS} for each file."),
        Stopped { why, has_jobs } => {
            let kept = if *has_jobs { " The jobs read up to here are kept, and may be incomplete." } else { "" };
            describe_stop(why, redactor) + kept
        }
        NothingRead(why) => describe_nothing(*why),
    }
}

fn expected_value(kind: Kind) -> &'static str {
    match kind {
        Kind::Time => {
            "a time that can be placed. That needs seconds and a clear order of day and month, as in \
             2026-05-02T16:14:30; spreadsheets and SLURM_TIME_FORMAT often lose them"
        }
        Kind::Duration => "a duration such as 1-02:03:04",
        Kind::State => "a job state",
        Kind::Exit => "an exit code such as 1:0",
        _ => "a number as Slurm writes it",
    }
}

fn describe_stop(why: &Stop, redactor: Redactor) -> String {
    match why {
        Stop::Cancelled => "Loading was cancelled.".into(),
        Stop::OverLimit { limit, of } => {
            let counted = match of {
                Counted::Jobs => "jobs",
                Counted::Records => "records",
                Counted::RecordsOfOneJob => "records of one job",
                Counted::Files => "files",
            };
            format!("Reading stopped at the limit of {} {counted}.", with_commas(*limit))
        }
        Stop::Gone => "The file could not be read: it has been changed, moved or deleted since it was chosen, or may \
                       not be read."
            .into(),
        Stop::Failed(error) => format!("The file could not be read: {}.", redactor.show(error).trim_end_matches('.')),
        Stop::ArchiveCutOff => "The archive is cut off.".into(),
        Stop::ArchiveEmpty => "The archive holds no files.".into(),
        Stop::ArchiveTooDeep => format!("Archives are nested past the limit of {MAX_DEPTH}."),
        Stop::ArchiveTooLarge => "The archive inflates past the limit of 16 GiB.".into(),
        Stop::InnerZipTooLarge => "This zip inside an archive is past the limit of 512 MiB. Open it by itself.".into(),
        Stop::ZipDamaged => "The zip is damaged or cut off.".into(),
        Stop::ZipEncrypted => "This file is encrypted. Unpack the zip first.".into(),
        Stop::ZipMethod => "This file is packed with a method other than deflate. Unpack the zip first.".into(),
        Stop::OfficeDocument => "This is an office document. Save it as CSV or plain text.".into(),
        Stop::Unsupported(packer) => {
            format!("This file is compressed with {packer}. Unpack it first, or use gzip, zip or tar.")
        }
    }
}

fn describe_nothing(why: NothingRead) -> String {
    match why {
        NothingRead::Empty => "The file is empty.".into(),
        NothingRead::Blank => "The file has only blank lines.".into(),
        NothingRead::Binary => {
            "This is binary data, not text. Jobscope reads UTF-8 text, also inside gzip, zip and tar.".into()
        }
        NothingRead::PageTooLarge => "This is a web page over the limit of 64 MiB. Save it as text instead.".into(),
        NothingRead::Forgotten => {
            "Slurm had already forgotten the job (“Invalid job id specified”). For a job that has ended, use sacct."
                .into()
        }
        NothingRead::JsonWithoutJobs => "This is Slurm's JSON, but its list of jobs is empty.".into(),
        NothingRead::GpuSamplesWithoutJob => "These are GPU samples, but nothing shows which loaded job they are of. Open \
                                              that job's record too, and put its id in this file's name, as in gpu-1234.csv."
            .into(),
NothingRead::TableWithoutRows => "The table has a header but no rows.".into(),
        NothingRead::ScriptNotStored => {
            "Slurm did not store this job's script. Open the script's own file instead.".into()
        }
        NothingRead::LogOfUnknownJob(id) => format!(
            "This looks like the log of job {id}, but no file has a record of that job. Add the output of: \
             sacct -P -D -o ALL -j {id}"
        ),
        NothingRead::UnknownFormat => "No Slurm job was found: this is not output of scontrol show job, sacct, sstat, \
                                       squeue or seff, a batch script, or the log of a job that is loaded."
            .into(),
    }
}
