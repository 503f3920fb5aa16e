//! Spells JSON's compound values as Slurm's text output would.

use super::leaves::Branch;
use crate::slurm::exit::Exit;
use crate::slurm::id::task_list;
use crate::slurm::{digits, duration};

fn number(value: Branch, path: &str) -> Option<u64> {
    digits(value.text(path)?.as_bytes())
}

/// The one text that stands for all of the member at `path`, if it is such a value.
pub fn spell_member(path: &str, value: Branch) -> Option<String> {
    let is_plain = value.iter().nth(1).is_none();
    match path {
        "exit_code" | "derived_exit_code" => Some(exit(value).map(|exit| exit.to_string()).unwrap_or_default()),
        "array.task" => Some(tasks_in_mask(value.text("")?.strip_prefix("0x")?)),
        _ if is_plain => None,
        "time.total" | "time.user" | "time.system" => {
            let part = |key| number(value, key).unwrap_or(0).min(1 << 40);
            Some(cpu_time(part("seconds") * 1000 + part("microseconds") / 1000))
        }
        _ => unwrapped(value).map(String::from),
    }
}

/// `{ "set": true, "infinite": false, "number": 5 }`
fn unwrapped<'a>(value: Branch<'a>) -> Option<&'a str> {
    Some(match (value.text("set")?, value.text("number")?) {
        _ if value.text("infinite") == Some("true") => "UNLIMITED",
        ("true", number) => number,
        _ => "",
    })
}

/// Accounting keeps an array's waiting tasks as a mask in hexadecimal: `F0` is tasks 4 to 7.
fn tasks_in_mask(mask: &str) -> String {
    let mut tasks = Vec::new();
    for (digit, place) in mask.chars().rev().zip(0..) {
        let bits = digit.to_digit(16).unwrap_or(0);
        tasks.extend((0..4).filter(|bit| bits & (1 << bit) != 0).map(|bit| place * 4 + bit));
    }
    task_list(&tasks)
}

fn exit(code: Branch) -> Option<Exit> {
    let Some(status) = code.text("status") else {
        return digits(code.text("").or(unwrapped(code))?.as_bytes()).map(Exit::from_wait_status);
    };
    match number(code, "signal.id").or(number(code, "signal.signal_id")).filter(|signal| *signal > 0) {
        _ if status.starts_with("PENDING") || status.starts_with("INVALID") => None,
        Some(signal) => Some(Exit { status: 0, signal: signal.try_into().ok()? }),
        None => number(code, "return_code").map(|code| match u8::try_from(code) {
            Ok(status) => Exit { status, signal: 0 },
            Err(_) => Exit::from_wait_status(code),
        }),
    }
}

fn cpu_time(millis: u64) -> String {
    match millis as i64 {
        millis @ ..3_600_000 => duration::with_fraction(millis),
        millis => format!("{}.{:03}", duration::standard(millis / 1000), millis % 1000),
    }
}

/// Adds to a list with commas. Measured use counts bytes and milliseconds, where an allocation counts MiB and CPUs.
pub fn add_item(item: Branch, is_use: bool, list: &mut String) {
    let comma = if list.is_empty() { "" } else { "," };
    let Some((kind, count)) = item.text("type").zip(item.text("count")) else {
        for (index, leaf) in item.iter().enumerate() {
            *list += if index == 0 { comma } else { " " };
            if !leaf.path.is_empty() {
                list.extend([leaf.path, "="]);
            }
            *list += leaf.text;
        }
        return;
    };
    // A count that is not set is negative, or the same bits unsigned.
    let Some(figure) = digits(count.as_bytes()).filter(|count| *count < 1 << 60) else { return };
    let name = item.text("name").unwrap_or("");
    list.extend([comma, kind, if name.is_empty() { "" } else { "/" }, name, "="]);
    match kind {
        "cpu" if is_use => *list += &cpu_time(figure),
        "mem" if !is_use => list.extend([count, "M"]),
        _ => *list += count,
    }
}
