//! Values that sbatch refuses, doesn't expand, or reads in another unit than was meant.

use super::draft::time_value;
use super::syntax::Slip;
use super::{Fault, FaultKind, ScriptContext, Severity};
use crate::slurm::amount::{self, GIB, MIB};
use crate::slurm::sbatch::arguments::Setting;
use crate::slurm::sbatch::values::{self, ValueKind};
use crate::slurm::time::{DAY, HOUR, MINUTE};

/// Limits that people choose in hours, and hardly ever in minutes.
const USUAL_HOURS: [i64; 7] = [24, 36, 48, 72, 96, 144, 168];
/// Sizes that are as likely in gigabytes as in megabytes. Round ones such as 100 and 500 are usual in megabytes.
const DOUBTFUL_SIZES: [u64; 5] = [120, 128, 180, 192, 256];
const PATH_OPTIONS: [&str; 4] = ["output", "error", "input", "chdir"];
/// Variables that a log's name has a pattern for. Of two that start alike, the longer comes first.
const LOG_PATTERNS: [(&str, &str); 6] = [
    ("SLURM_ARRAY_TASK_ID", "%a"),
    ("SLURM_ARRAY_JOB_ID", "%A"),
    ("SLURM_JOB_NAME", "%x"),
    ("SLURM_JOB_ID", "%j"),
    ("SLURM_JOBID", "%j"),
    ("USER", "%u"),
];

/// A fault in a value, and the value to write instead.
struct Finding {
    severity: Severity,
    kind: FaultKind,
    value: Option<String>,
}

pub fn slip(setting: &Setting, context: &ScriptContext) -> Option<Slip> {
    let value = setting.value.as_deref()?;
    let kind = values::kind(setting.name());
    let finding = if has_variable(value) && setting.name() != "wrap" {
        variable(setting)
    } else if !setting.is_valid() {
        Finding { severity: Severity::Refused, kind: FaultKind::BadValue(kind), value: respelled(kind, value) }
    } else if value.starts_with('~') && PATH_OPTIONS.contains(&setting.name()) {
        Finding { severity: Severity::Warning, kind: FaultKind::Tilde, value: None }
    } else {
        match setting.name() {
            "time" => time_unit(value, context)?,
            "mem" | "mem-per-cpu" | "mem-per-gpu" => memory_unit(setting, context)?,
            _ => return None,
        }
    };
    let mut fault = Fault::new(setting.word.line, finding.severity, finding.kind, setting);
    fault.replacement = finding.value.map(|value| setting.with_value(&value).into());
    fault.is_mended = fault.replacement.is_some() && fault.severity > Severity::Note;
    Some(Slip { fault, span: setting.span() })
}

fn has_variable(value: &str) -> bool {
    let starts_name = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || "_{(".contains(c));
    value.contains('`') || value.split('$').skip(1).any(starts_name)
}

fn variable(setting: &Setting) -> Finding {
    let severity = match setting.name() {
        _ if !setting.is_valid() => Severity::Refused,
        // Some sites' mail programs expand it.
        "mail-user" | "comment" => Severity::Note,
        _ => Severity::Warning,
    };
    let mut value = setting.text().to_owned();
    if matches!(setting.name(), "output" | "error") {
        for (name, pattern) in LOG_PATTERNS {
            value = value.replace(&format!("${{{name}}}"), pattern);
            let plain = format!("${name}");
            // `$USERNAME` is another variable.
            if !value.split(&plain).skip(1).any(|rest| rest.starts_with(char::is_alphanumeric)) {
                value = value.replace(&plain, pattern);
            }
        }
    }
    Finding { severity, kind: FaultKind::Variable, value: Some(value).filter(|value| !has_variable(value)) }
}

/// `--mem=64` is 64 MiB.
fn memory_unit(setting: &Setting, context: &ScriptContext) -> Option<Finding> {
    let number = values::count(setting.text())?;
    // Above these, the figure would be an unusual request in gigabytes.
    let surely_gigabytes = if setting.name() == "mem-per-cpu" { 1..=32 } else { 1..=99 };
    let is_doubtful = setting.name() == "mem" && DOUBTFUL_SIZES.contains(&number);
    if !surely_gigabytes.contains(&number) && !is_doubtful {
        return None;
    }
    let is_harmless = is_doubtful || context.is_completed();
    let severity = if is_harmless && !context.lacked_memory() { Severity::Note } else { Severity::Warning };
    Some(Finding { severity, kind: FaultKind::MemoryUnit { bytes: number * MIB }, value: Some(format!("{number}G")) })
}

/// `--time=0:30` is 30 seconds, `2:00` is two minutes, and `24` is 24 minutes.
fn time_unit(value: &str, context: &ScriptContext) -> Option<Finding> {
    let (first, second) = value.split_once(':').unwrap_or((value, "0"));
    let (first, second) = (values::count(first)? as i64, values::count(second)? as i64);
    let seconds = first * MINUTE + second;
    let is_suspect = (first == 0 && second > 0) || USUAL_HOURS.contains(&first);
    // Tutorials write `10:00` for ten minutes, and mean it.
    let is_doubtful = value.contains(':') && (1..=12).contains(&first);
    let severity = match (is_suspect, is_doubtful) {
        (false, false) => return None,
        _ if context.lacked_time() => Severity::Warning,
        (true, _) if !context.is_completed() => Severity::Warning,
        _ => Severity::Note,
    };
    let meant_seconds = seconds * 60;
    let kind = FaultKind::TimeUnit { seconds, meant_seconds };
    Some(Finding { severity, kind, value: Some(time_value(meant_seconds)) })
}

/// A value whose meaning is plain, in sbatch's spelling: `1.5G`, `4GiB`, `2h`, `1:00:00:00` or `1..10`.
pub fn respelled(kind: ValueKind, value: &str) -> Option<String> {
    let value = value.to_ascii_lowercase();
    let number = value.trim_end_matches(char::is_alphabetic);
    let scaled = |unit: f64| Some(number.parse::<f64>().ok()? * unit).filter(|it| (1.0..1e15).contains(it));
    match (kind, &value[number.len()..]) {
        (ValueKind::Memory, "m" | "mb" | "mib" | "mi") => Some(amount::request(scaled(MIB as f64)? as u64)),
        (ValueKind::Memory, "g" | "gb" | "gib" | "gi" | "go") => Some(amount::request(scaled(GIB as f64)? as u64)),
        (ValueKind::Memory, "t" | "tb" | "tib") => Some(amount::request(scaled(1024.0 * GIB as f64)? as u64)),
        (ValueKind::Time, "m" | "min" | "mins" | "minutes") => Some(time_value(scaled(MINUTE as f64)? as i64)),
        (ValueKind::Time, "h" | "hr" | "hrs" | "hour" | "hours") => Some(time_value(scaled(HOUR as f64)? as i64)),
        (ValueKind::Time, "d" | "day" | "days") => Some(time_value(scaled(DAY as f64)? as i64)),
        // With two digits first, as in `24:00:00:00`, those may be hours and not days.
        (ValueKind::Time, "")
            if value.matches(':').count() == 3 && (value.starts_with('0') || value.find(':') == Some(1)) =>
        {
            Some(value.replacen(':', "-", 1)).filter(|time| values::time_limit(time).is_some())
        }
        (ValueKind::Array, "") => Some(value.replace("..", "-")).filter(|array| values::array_size(array).is_some()),
        (ValueKind::Gres, "") => value.strip_prefix("gpu=").map(|count| format!("gpu:{count}")),
        _ => None,
    }
}
