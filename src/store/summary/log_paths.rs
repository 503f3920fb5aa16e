//! Where a job's logs are.

use super::{Label, Measure, Summary};
use crate::slurm::id::Part;
use crate::slurm::pool::Pool;
use crate::slurm::split_digits;
use crate::text::UserText;

/// What Slurm writes for `%a` in a job that is not an array task.
const NO_TASK: i64 = 4_294_967_294;
/// Slurm pads a number to this many digits at most.
const MAX_PADDING: usize = 10;

impl Summary {
    /// StdOut and then StdErr, each once, with `%` patterns filled in and WorkDir before a relative path.
    pub fn log_paths(&self, pool: &Pool) -> Vec<UserText<'static>> {
        let mut paths = Vec::new();
        for pattern in self.std_out.into_iter().chain(self.std_err) {
            let path = self.fill_in(pool.raw(pattern), pool);
            match self.work_dir {
                _ if path == "/dev/null" => {}
                Some(folder) if !path.starts_with('/') => {
                    paths.push(format!("{}/{path}", pool.raw(folder).trim_end_matches('/')).into());
                }
                _ => paths.push(path.into()),
            }
        }
        paths.dedup();
        paths
    }

    /// `%x-%A_%3a.out` becomes `fold-7000_004.out`. A pattern whose value is not known stays as it is.
    fn fill_in(&self, pattern: &str, pool: &Pool) -> String {
        let Some((start, mut rest)) = pattern.split_once('%') else { return pattern.into() };
        let mut path = start.to_owned();
        loop {
            let (width, after_width) = split_digits(rest);
            let width = width.parse().unwrap_or(0).min(MAX_PADDING);
            match after_width.bytes().next().and_then(|letter| self.filling(letter, width, pool)) {
                Some(filling) => {
                    path += &filling;
                    rest = &after_width[1..];
                }
                None => path.push('%'),
            }
            let Some((text, next)) = rest.split_once('%') else { return path + rest };
            path += text;
            rest = next;
        }
    }

    fn filling(&self, letter: u8, width: usize, pool: &Pool) -> Option<String> {
        let number = match (letter, self.id.part) {
            (b'%', _) => return Some("%".into()),
            (b'x', _) => return Some(pool.raw(self.label(Label::Name)?).into()),
            (b'u', _) => return Some(pool.raw(self.user?).into()),
            (b'A', _) | (b'j', Part::Whole) => self.id.number.into(),
            (b'j', _) => self.get(Measure::OwnNumber)?,
            (b'a', Part::Task(task)) => task.into(),
            (b'a', Part::Whole | Part::Component(_)) => NO_TASK,
            _ => return None,
        };
        Some(format!("{number:0width$}"))
    }
}
