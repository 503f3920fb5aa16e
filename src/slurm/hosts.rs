//! Host lists: `a[01-03,07],b5`, `r[0-1]n[1-4]`. Zero padding counts, and bracket groups multiply.

use super::digits;

/// More hosts than any cluster has. A list is never expanded past this.
pub const MAX_HOSTS: u64 = 200_000;
/// The longest name that DNS allows.
const MAX_NAME_BYTES: usize = 253;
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

/// Names that differ only in their last number, which has the same count of digits in each: `cn001` and `cn064`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Series {
    prefix: String,
    suffix: String,
    /// 0 for a name without a number.
    digits: usize,
}

impl Series {
    pub fn name(&self, number: u64) -> String {
        match self.digits {
            0 => self.prefix.clone(),
            digits => format!("{}{number:0digits$}{}", self.prefix, self.suffix),
        }
    }
}

/// Hosts with consecutive numbers, `last` included.
#[derive(Debug, PartialEq)]
pub struct HostRange {
    pub series: Series,
    pub first: u64,
    pub last: u64,
}

impl HostRange {
    /// One host, by its whole name.
    pub fn named(name: &str) -> Self {
        let before_suffix = name.trim_end_matches(|c: char| !c.is_ascii_digit());
        let prefix = before_suffix.trim_end_matches(|c: char| c.is_ascii_digit());
        let figures = &before_suffix[prefix.len()..];
        let (series, number) = match digits(figures.as_bytes()) {
            Some(number) => {
                let suffix = name[before_suffix.len()..].into();
                (Series { prefix: prefix.into(), suffix, digits: figures.len() }, number)
            }
            None => (Series { prefix: name.into(), suffix: String::new(), digits: 0 }, 0),
        };
        Self { series, first: number, last: number }
    }
}

/// The hosts of a list. `None` if it is malformed, or has more than `most`.
pub fn ranges(list: &str, most: u64) -> Option<Vec<HostRange>> {
    let (mut found, mut room) = (Vec::new(), most);
    for pattern in split_list(list) {
        let bytes_outside_groups: usize = pattern.split(['[', ']']).step_by(2).map(str::len).sum();
        if bytes_outside_groups > MAX_NAME_BYTES || pattern.matches('[').count() > MAX_GROUPS {
            return None;
        }
        add_ranges("", pattern, &mut room, &mut found)?;
    }
    Some(found)
}

/// Adds the hosts of `pattern`, each with `start` before it. `room` is how many more there may be.
fn add_ranges(start: &str, pattern: &str, room: &mut u64, found: &mut Vec<HostRange>) -> Option<()> {
    let Some((prefix, ranges, rest)) = first_group(pattern) else {
        *room = room.checked_sub(1)?;
        found.push(HostRange::named(&format!("{start}{pattern}")));
        return Some(());
    };
    let room_before = *room;
    let is_last_number = !rest.contains(|c: char| c.is_ascii_digit());
    for (mut number, last, width) in ranges {
        while number <= last {
            let head = format!("{start}{prefix}{number:0width$}");
            let mut count = 1;
            add_ranges(&head, rest, room, found)?;
            if let Some(range) = found.last_mut().filter(|range| is_last_number && range.series.digits > 0) {
                // The series lasts until the number gains a digit: n[8-12] is n[8-9] and n[10-12].
                let figures = (head.len() - start.len() - prefix.len()) as u32;
                count = last.min(10_u64.checked_pow(figures)? - 1) - number + 1;
                *room = room.checked_sub(count - 1)?;
                range.last += count - 1;
            }
            number += count;
        }
    }
    // A group that gives no host, such as `[5-1]` or `[a-c]`, is malformed.
    if *room < room_before { Some(()) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(list: &str) -> Option<Vec<String>> {
        let ranges = ranges(list, MAX_HOSTS)?;
        Some(ranges.iter().flat_map(|range| (range.first..=range.last).map(|n| range.series.name(n))).collect())
    }

    #[test]
    fn numbers_that_gain_a_digit_or_stand_before_another() {
        assert_eq!(
            expand("n[99-101]-ib,c1[8-10],r[1-2]n5").unwrap().join(" "),
            "n99-ib n100-ib n101-ib c18 c19 c110 r1n5 r2n5"
        );
        assert_eq!([expand("n[5-1]"), expand("n[a-c]")], [None, None]);
    }

    #[test]
    fn padding_and_groups() {
        assert_eq!(expand("a[08-10],r[0-1]n[1,3]").unwrap(), ["a08", "a09", "a10", "r0n1", "r0n3", "r1n1", "r1n3"]);
        assert!(contains("b5,gpu[01-09]", "gpu07") && contains("n[8-12]", "n11"));
        assert!(!contains("gpu[01-09]", "gpu7") && !contains("gpu070", "gpu07") && !contains("n[1-9]", "n07"));
    }

    #[test]
    fn a_vast_list_is_searched_but_not_expanded() {
        assert!(contains("node[0-99999999999]", "node12345"));
        assert_eq!(expand("node[0-99999999999]"), None);
    }
}
