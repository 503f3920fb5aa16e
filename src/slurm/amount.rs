//! Numbers with an optional unit: `16`, `10000M`, `1.50G`, `9456.35M`. Units are powers of 1024.

use super::{MAX_DIGITS, leading_digits};

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;
const UNITS: [&str; 6] = ["", "K", "M", "G", "T", "P"];

/// `mantissa / 10^decimals`, times 1024 to the power of `unit`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amount {
    pub mantissa: u64,
    pub decimals: u32,
    pub unit: u32,
}

impl Amount {
    /// Reads the whole of `text`, and says whether `to_string` gives it back: no leading zero and no decimal comma.
    #[inline]
    pub fn parse(text: &str) -> Option<(Self, bool)> {
        let (whole, width) = leading_digits(text.as_bytes());
        if !(1..=MAX_DIGITS).contains(&width) {
            return None;
        }
        let mut rest = &text.as_bytes()[width..];
        let mut amount = Self { mantissa: whole, decimals: 0, unit: 0 };
        let mut is_standard = width == 1 || text.as_bytes()[0] != b'0';
        if let [point @ (b'.' | b','), after @ ..] = rest {
            let (fraction, decimals) = leading_digits(after);
            rest = &after[decimals..];
            // `1,234` may be a thousand or so; `0,05M` can only be a decimal comma.
            if !(1..=6).contains(&decimals) || (*point == b',' && rest.is_empty()) {
                return None;
            }
            is_standard &= *point == b'.';
            amount.decimals = decimals as u32;
            amount.mantissa = whole.checked_mul(10_u64.pow(amount.decimals))?.checked_add(fraction)?;
        }
        amount.unit = match rest {
            [] => 0,
            [b'K'] => 1,
            [b'M'] => 2,
            [b'G'] => 3,
            [b'T'] => 4,
            [b'P'] => 5,
            _ => return None,
        };
        Some((amount, is_standard))
    }

    /// `bare_unit` is what a number without a unit counts.
    pub fn scaled(self, bare_unit: u64) -> Option<u64> {
        let unit = if self.unit == 0 { bare_unit } else { 1 << (10 * self.unit) };
        // WebAssembly has no wide multiplication, not even to check for overflow.
        if self.decimals == 0 && self.mantissa.leading_zeros() + unit.leading_zeros() >= 64 {
            return Some(self.mantissa * unit);
        }
        (u128::from(self.mantissa) * u128::from(unit) / 10_u128.pow(self.decimals)).try_into().ok()
    }

    /// The capture format's `G` is a million KiB, not 1024 × 1024.
    pub fn capture_bytes(self) -> Option<u64> {
        let kib = self.mantissa.checked_mul(1000_u64.pow(self.unit.checked_sub(1)?))? / 10_u64.pow(self.decimals);
        kib.checked_mul(KIB)
    }
}

impl std::fmt::Display for Amount {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (scale, unit) = (10_u64.pow(self.decimals), UNITS[self.unit as usize]);
        match self.decimals as usize {
            0 => write!(f, "{}{unit}", self.mantissa),
            width => write!(f, "{}.{:0width$}{unit}", self.mantissa / scale, self.mantissa % scale),
        }
    }
}

/// `bare_unit` is what a number without a unit counts.
pub fn parse(text: &str, bare_unit: u64) -> Option<u64> {
    let (amount, _) = Amount::parse(text)?;
    amount.scaled(bare_unit)
}

/// What a request for memory is counted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Per {
    Job,
    Node,
    Cpu,
    Gpu,
}

/// sacct's ReqMem: the job's total, or through Slurm 20.11 per CPU (`4Gc`) or per node (`4Gn`).
pub fn parse_request(text: &str) -> Option<(u64, Per)> {
    if let Some(size) = text.strip_suffix('c') {
        Some((parse(size, MIB)?, Per::Cpu))
    } else if let Some(size) = text.strip_suffix('n') {
        Some((parse(size, MIB)?, Per::Node))
    } else {
        Some((parse(text, MIB)?, Per::Job))
    }
}

/// The low end of a count, a range (`2-4`) or a list of permitted sizes (`2,4`).
pub fn lowest_count(text: &str) -> Option<u64> {
    let mut parts = text.split(['-', ',']);
    let lowest = parse(parts.next()?, 1)?;
    // `1,024` is a spreadsheet's thousands separator, and no list of Slurm's.
    parts.all(|part| !part.starts_with('0') && parse(part, 1).is_some_and(|count| count >= lowest)).then_some(lowest)
}

/// As `--mem` takes it.
pub fn request(bytes: u64) -> String {
    if bytes.is_multiple_of(GIB) { format!("{}G", bytes / GIB) } else { format!("{}M", bytes.div_ceil(MIB)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_powers_of_1024() {
        assert_eq!(parse("1.50G", 1), Some(1536 * MIB));
        assert_eq!(parse("16384", MIB), Some(16 * GIB));
        assert_eq!(parse("0,50M", 1), Some(512 * KIB));
        assert_eq!(parse_request("4Gc"), Some((4 * GIB, Per::Cpu)));
    }

    #[test]
    fn a_capture_counts_g_as_a_million_kib() {
        assert_eq!(Amount::parse("10.2G").unwrap().0.capture_bytes(), Some(10_200_000 * KIB));
    }

    #[test]
    fn doubtful_numbers_are_unknown() {
        for text in ["1,234", "123456+", "99999999999999999P", "-1", "1.2E+11"] {
            assert_eq!(parse(text, 1), None, "{text}");
        }
        assert_eq!([lowest_count("2-4"), lowest_count("1,024")], [Some(2), None]);
    }
}
