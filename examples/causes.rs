//! Prints the cause that each log shows when taken alone: `cargo run --example causes -- FILE...`
//!
//! The columns, between tabs, are the file, the line, the kind, the signature, the certainty and the quote.

use jobscope::analysis::log_cause::{JobFacts, find_cause};
use jobscope::read::errors::LogErrors;

fn main() -> std::io::Result<()> {
    for path in std::env::args().skip(1) {
        let bytes = std::fs::read(&path)?;
        let errors = LogErrors::scan(&String::from_utf8_lossy(&bytes));
        match find_cause(&[&errors], &JobFacts::default()) {
            Some(cause) => {
                let certainty = if cause.is_certain { "certain" } else { "probably" };
                let quote = cause.quote.as_written().replace('\n', " ");
                println!(
                    "{path}\t{}\t{}\t{}\t{certainty}\t{quote}",
                    cause.line,
                    cause.kind.key(),
                    cause.signature.name
                );
            }
            None if errors.is_job_log => println!("{path}\tno error found"),
            None => println!("{path}\tno sign of a job's log"),
        }
    }
    Ok(())
}
