//! Flattens a job's JSON to dotted paths, each with a value in the spelling that Slurm's text output would use.

use crate::slurm::amount::MIB;
use crate::slurm::duration;
use crate::slurm::exit::Exit;
use crate::sort::Arrange;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// Slurm's own paths are four deep. Anything below this is kept as one value.
const MAX_DEPTH: usize = 6;

pub struct Leaf {
    pub path: String,
    pub text: String,
    /// Counted from the object's first line.
    pub line: i32,
}

pub struct Leaves<'a> {
    pub list: Vec<Leaf>,
    pub steps: Vec<&'a RawValue>,
}

type Members<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

/// Counts lines while moving forward through a text.
pub struct LineCounter<'a> {
    rest: &'a str,
    lines: i32,
}

impl<'a> LineCounter<'a> {
    pub fn new(whole: &'a RawValue) -> Self {
        Self { rest: whole.get(), lines: 0 }
    }

    pub fn line_of(&mut self, part: &RawValue) -> i32 {
        let offset = part.get().as_ptr().addr().saturating_sub(self.rest.as_ptr().addr());
        if let Some((before, rest)) = self.rest.split_at_checked(offset) {
            self.lines += memchr::memchr_iter(b'\n', before.as_bytes()).count() as i32;
            self.rest = rest;
        }
        self.lines
    }
}

impl<'a> Leaves<'a> {
    pub fn of(object: &'a RawValue, is_step: bool) -> Self {
        let mut leaves = Self { list: Vec::new(), steps: Vec::new() };
        leaves.add(String::new(), object, is_step, 0, &mut LineCounter::new(object));
        leaves
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.list.iter().find(|leaf| leaf.path == path).map(|leaf| leaf.text.as_str())
    }

    fn add(&mut self, path: String, value: &'a RawValue, is_step: bool, depth: usize, lines: &mut LineCounter) {
        let (raw, line) = (value.get(), lines.line_of(value));
        let parsed = || serde_json::from_str(raw).unwrap_or(Json::Null);
        let is_object = raw.starts_with('{') && depth < MAX_DEPTH;
        let text = match path.as_str() {
            "steps" => return self.steps = serde_json::from_str(raw).unwrap_or_default(),
            "exit_code" | "derived_exit_code" => exit(&parsed()).map(|exit| exit.to_string()).unwrap_or_default(),
            "time.total" | "time.user" | "time.system" if is_object => {
                let (time, part) = (parsed(), |time: &Json, key| time[key].as_i64().unwrap_or(0).clamp(0, 1 << 40));
                cpu_time(part(&time, "seconds") * 1000 + part(&time, "microseconds") / 1000)
            }
            _ if is_object => {
                let members: Members = serde_json::from_str(raw).unwrap_or_default();
                let is = |key| members.get(key).is_some_and(|flag| flag.get() == "true");
                match members.get("number").filter(|_| members.contains_key("set")) {
                    Some(_) if is("infinite") => "UNLIMITED".into(),
                    Some(number) if is("set") => number.get().into(),
                    Some(_) => String::new(),
                    None => {
                        let mut members: Vec<_> = members.into_iter().collect();
                        members.arrange_by(|(_, member)| member.get().as_ptr());
                        for (key, member) in members {
                            let path = if path.is_empty() { key.into() } else { format!("{path}.{key}") };
                            self.add(path, member, is_step, depth + 1, lines);
                        }
                        return;
                    }
                }
            }
            _ => match parsed() {
                Json::Array(items)
                    if items.iter().any(|item| item.get("count").is_some() && item.get("type").is_some()) =>
                {
                    resources(&items, is_step && path != "tres.allocated")
                }
                Json::Array(items) => items.iter().map(scalar).collect::<Vec<_>>().join(","),
                other => scalar(&other),
            },
        };
        self.list.push(Leaf { path, text, line });
    }
}

fn scalar(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) if text == "Infinity" => "UNLIMITED".into(),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A plain number, or a wrapped one that is set.
fn number(value: &Json) -> Option<u64> {
    value.as_u64().or_else(|| value["number"].as_u64().filter(|_| value["set"] == true))
}

fn exit(code: &Json) -> Option<Exit> {
    if code.get("status").is_none() {
        return number(code).map(Exit::from_wait_status);
    }
    let has_status = |status: &str| code["status"] == status || code["status"][0] == status;
    let signal = number(&code["signal"]["id"]).or(number(&code["signal"]["signal_id"])).filter(|signal| *signal > 0);
    match signal {
        _ if has_status("PENDING") || has_status("INVALID") => None,
        Some(signal) => Some(Exit { status: 0, signal: signal.try_into().ok()? }),
        None => number(&code["return_code"]).map(|code| match u8::try_from(code) {
            Ok(status) => Exit { status, signal: 0 },
            Err(_) => Exit::from_wait_status(code),
        }),
    }
}

fn cpu_time(millis: i64) -> String {
    match millis {
        ..3_600_000 => duration::with_fraction(millis),
        _ => format!("{}.{:03}", duration::standard(millis / 1000), millis % 1000),
    }
}

/// A TRES list. Measured use counts bytes and milliseconds, where an allocation counts MiB and CPUs.
fn resources(items: &[Json], is_use: bool) -> String {
    let entry = |item: &Json| {
        // A count that is not set is negative, or the same bits unsigned.
        let count = item["count"].as_i64().filter(|count| (0..1 << 60).contains(count))?;
        let kind = item["type"].as_str()?;
        let name =
            item["name"].as_str().filter(|name| !name.is_empty()).map_or(kind.into(), |name| format!("{kind}/{name}"));
        Some(match kind {
            "cpu" if is_use => format!("{name}={}", cpu_time(count)),
            "mem" if !is_use && count.checked_mul(MIB as i64).is_some() => format!("{name}={count}M"),
            _ => format!("{name}={count}"),
        })
    };
    items.iter().filter_map(entry).collect::<Vec<_>>().join(",")
}
