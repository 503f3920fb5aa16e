//! Host lists: `a[01-03,07],b5`, `r[0-1]n[1-4]`. Zero padding counts, and bracket groups multiply.

use super::digits;

/// More hosts than any cluster has. A list is never expanded past this.
const MAX_HOSTS: usize = 200_000;
const MAX_HOSTS_IN_ALL: usize = 5_000_000;
/// Slurm allows five bracket groups in a name.
const MAX_GROUPS: usize = 5;

/// Splits on the commas that stand outside brackets and parentheses.
pub fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_i32;
    let outer_comma = move |c| {
        depth += i32::from(matches!(c, '[' | '(')) - i32::from(matches!(c, ']' | ')'));
        c == ',' && depth == 0
    };
    list.split(outer_comma).filter(|item| !item.is_empty())
}

/// The text before the first bracket group, the group's ranges as first, last and width, and the text after.
fn first_group(pattern: &str) -> Option<(&str, impl Iterator<Item = (u64, u64, usize)> + Clone, &str)> {
    let (prefix, rest) = pattern.split_once('[')?;
    let (group, rest) = rest.split_once(']')?;
    let ranges = group.split(',').filter_map(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some((digits(first.as_bytes())?, digits(last.as_bytes())?, first.len()))
    });
    Some((prefix, ranges, rest))
}

pub fn contains(list: &str, host: &str) -> bool {
    split_list(list).any(|pattern| pattern.matches('[').count() <= MAX_GROUPS && matches(pattern, host))
}

fn matches(pattern: &str, host: &str) -> bool {
    let Some((prefix, mut ranges, rest)) = first_group(pattern) else { return pattern.eq_ignore_ascii_case(host) };
    let Some((_, tail)) = host.split_at_checked(prefix.len()).filter(|(head, _)| head.eq_ignore_ascii_case(prefix))
    else {
        return false;
    };
    let figures = super::split_digits(tail).0;
    ranges.any(|(first, last, width)| {
        (width..=figures.len()).any(|length| {
            let padded_alike = length == width || !figures.starts_with('0');
            let in_range = digits(&figures.as_bytes()[..length]).is_some_and(|n| (first..=last).contains(&n));
            padded_alike && in_range && matches(rest, &tail[length..])
        })
    })
}

/// Bounds the expanding of many lists, since each is a few bytes that can stand for a whole cluster.
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(MAX_HOSTS_IN_ALL)
    }
}

impl Budget {
    /// Every host, or `None` if there are too many.
    pub fn expand(&mut self, list: &str) -> Option<Vec<String>> {
        let mut hosts = Vec::new();
        for mut pattern in split_list(list) {
            let mut starts = vec![String::new()];
            for _ in 0..MAX_GROUPS {
                let Some((prefix, ranges, rest)) = first_group(pattern) else { break };
                let count = ranges
                    .clone()
                    .map(|(first, last, _)| last.saturating_sub(first).saturating_add(1))
                    .fold(0, u64::saturating_add);
                if count.saturating_mul(starts.len() as u64) > MAX_HOSTS.min(self.0).saturating_sub(hosts.len()) as u64
                {
                    return None;
                }
                let numbers = ranges.flat_map(|(first, last, width)| (first..=last).map(move |n| (n, width)));
                starts = starts
                    .iter()
                    .flat_map(|start| numbers.clone().map(move |(n, width)| format!("{start}{prefix}{n:0width$}")))
                    .collect();
                pattern = rest;
            }
            hosts.extend(starts.into_iter().map(|start| start + pattern));
        }
        self.0 = self.0.saturating_sub(hosts.len());
        Some(hosts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_and_groups() {
        assert_eq!(
            Budget::default().expand("a[08-10],r[0-1]n[1,3]").unwrap(),
            ["a08", "a09", "a10", "r0n1", "r0n3", "r1n1", "r1n3"]
        );
        assert!(contains("b5,gpu[01-09]", "gpu07") && contains("n[8-12]", "n11"));
        assert!(!contains("gpu[01-09]", "gpu7") && !contains("gpu070", "gpu07") && !contains("n[1-9]", "n07"));
    }

    #[test]
    fn a_vast_list_is_searched_but_not_expanded() {
        assert!(contains("node[0-99999999999]", "node12345"));
        assert_eq!(Budget::default().expand("node[0-99999999999]"), None);
    }
}
