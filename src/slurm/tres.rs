//! Lists of trackable resources.
//!
//! ```text
//! held    cpu=16,mem=160000M,node=1,gres/gpu=1,gres/gpu:l40s=1
//! used    cpu=00:01:02,fs/disk=48438,mem=13108K,gres/gpuutil=93
//! GRES    gpu:2   gres:gpu:a100:2   gres/gpu=2   gpu:l40s:2(IDX:0,2)
//! ```

use super::amount::{self, MIB};
use super::hosts::split_list;
use super::{duration, small_number};

pub fn entries(list: &str) -> impl Iterator<Item = (&str, &str)> {
    // Entries are a few bytes long, and the standard searches take longer than that to set up.
    let mut rest = list;
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let (entry, after) = split_at_byte(rest, b',').unwrap_or((rest, ""));
            rest = after;
            if let Some(pair) = split_at_byte(entry, b'=') {
                return Some(pair);
            }
        }
        None
    })
}

fn split_at_byte(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

/// What a job holds or asks for, over all its nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Resources {
    pub nodes: Option<u64>,
    pub cpus: Option<u64>,
    pub gpus: Option<u64>,
    pub memory_bytes: Option<u64>,
    /// The site's weighted sum of the rest.
    pub billing: Option<u64>,
}

impl Resources {
    pub fn parse(list: &str) -> Self {
        let (mut found, mut typed_gpus) = (Self::default(), None);
        for (name, count) in entries(list) {
            let number = amount::parse(count, if name == "mem" { MIB } else { 1 });
            match name {
                "node" => found.nodes = number,
                "cpu" => found.cpus = number,
                "billing" => found.billing = number,
                "mem" => found.memory_bytes = number.filter(|bytes| *bytes > 0),
                "gres/gpu" => found.gpus = number,
                _ if name.starts_with("gres/gpu:") => {
                    typed_gpus = number.map(|n| n.saturating_add(typed_gpus.unwrap_or(0)))
                }
                _ => {}
            }
        }
        // The typed entries count the same GPUs again.
        Self { gpus: found.gpus.or(typed_gpus), ..found }
    }
}

/// Measured use, from one of the TRESUsage lists.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Used {
    pub cpu_millis: Option<i64>,
    pub memory_bytes: Option<u64>,
    pub disk_bytes: Option<u64>,
    /// Summed over GPUs, so it can pass 100.
    pub gpu_percent: Option<u64>,
    pub gpu_memory_bytes: Option<u64>,
}

impl Used {
    pub fn parse(list: &str) -> Self {
        let mut used = Self::default();
        for (name, count) in entries(list) {
            match name {
                "cpu" => used.cpu_millis = duration::parse(count),
                "mem" => used.memory_bytes = amount::parse(count, 1),
                "fs/disk" => used.disk_bytes = amount::parse(count, 1),
                "gres/gpuutil" => used.gpu_percent = gpu_percent(count),
                "gres/gpumem" => used.gpu_memory_bytes = amount::parse(count, 1),
                _ => {}
            }
        }
        used
    }
}

/// `sacct --units=G` scales this percentage as if it were bytes, so 93 becomes `0.00G`, which says nothing.
fn gpu_percent(text: &str) -> Option<u64> {
    let is_scaled_away = text.starts_with("0.") && text.ends_with(|last: char| last.is_ascii_alphabetic());
    if is_scaled_away { None } else { amount::parse(text, 1) }
}

/// The type and count of each GPU entry, in either a GRES or a TRES list.
pub fn gpu_entries(list: &str) -> impl Iterator<Item = (Option<&str>, u64)> {
    split_list(list).filter_map(gpu_entry)
}

/// Reads `gpu`, `gpu:2`, `gres/gpu:a100=2` or `gpu:l40s:2(IDX:0,2)`.
fn gpu_entry(entry: &str) -> Option<(Option<&str>, u64)> {
    let entry = entry.split('(').next()?;
    let entry = entry.strip_prefix("gres/").or(entry.strip_prefix("gres:")).unwrap_or(entry);
    let mut words = entry.split([':', '=']);
    if words.next() != Some("gpu") {
        return None;
    }
    let (first, second) = (words.next(), words.next());
    // A type can be a number too, as in `gpu:2080:2`.
    match (first.and_then(small_number), second) {
        (Some(count), None) => Some((None, count.into())),
        _ => Some((first, second.and_then(small_number).unwrap_or(1).into())),
    }
}

/// The GPUs in a GRES list.
pub fn gres_gpus(list: &str) -> Option<u64> {
    gpu_entries(list).map(|(_, count)| count).reduce(|a, b| a + b)
}

pub fn gpu_type(list: &str) -> Option<&str> {
    gpu_entries(list).find_map(|(kind, _)| kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_and_untyped_gpus_are_the_same_gpus() {
        let gpus = |list| Resources::parse(list).gpus;
        assert_eq!(gpus("gres/gpu:a40=2,gres/gpu=2"), Some(2));
        assert_eq!(gpus("gres/gpu:a40=2,gres/gpu:v100=1"), Some(3));
        assert_eq!(gpus("cpu=4,gres/gpumem=80G,gres/gpuutil=90"), None);
    }

    #[test]
    fn gpu_use_that_units_scaled_away_is_unknown() {
        let percent = |text| Used::parse(&format!("gres/gpuutil={text}")).gpu_percent;
        assert_eq!(["0.00G", "0.09K", "0", "93", "1.50K"].map(percent), [None, None, Some(0), Some(93), Some(1536)]);
    }

    #[test]
    fn gres_in_each_release_s_spelling() {
        for list in ["gpu:2", "gres:gpu:2", "gres/gpu=2", "gres/gpu:a100:2", "gpu:2080:2(IDX:0,2),mps:5", "gpu:k80,gpu"]
        {
            assert_eq!(gres_gpus(list), Some(2), "{list}");
        }
        assert_eq!(gres_gpus("cpu:8"), None);
    }
}
