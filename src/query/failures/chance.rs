//! How likely it is that failures gather on one value by chance. Chances are natural logarithms, since they get tiny.

/// `ln n!`, by Stirling's series, which is within 1e-8 from ten up.
fn ln_factorial(n: u32) -> f64 {
    if n < 10 {
        return (2..=n).map(|factor| f64::from(factor).ln()).sum();
    }
    let n = f64::from(n);
    n * n.ln() - n + 0.5 * (std::f64::consts::TAU * n).ln() + 1.0 / (12.0 * n) - 1.0 / (360.0 * n * n * n)
}

fn ln_choose(n: u32, k: u32) -> f64 {
    ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k)
}

/// Like jobs that failed or completed, split by whether they have some value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Table {
    pub failed_with: u32,
    pub completed_with: u32,
    pub failed_without: u32,
    pub completed_without: u32,
}

impl Table {
    fn with(self) -> u32 {
        self.failed_with + self.completed_with
    }

    fn without(self) -> u32 {
        self.failed_without + self.completed_without
    }

    fn failed(self) -> u32 {
        self.failed_with + self.failed_without
    }

    fn completed(self) -> u32 {
        self.completed_with + self.completed_without
    }

    /// Fisher's exact test, one-sided: the chance of at least as many failures with the value, were outcomes dealt at
    /// random.
    fn ln_chance(self) -> f64 {
        let (failed, completed, with) = (self.failed(), self.completed(), self.with());
        let first = ln_choose(failed, self.failed_with) + ln_choose(completed, self.completed_with)
            - ln_choose(failed + completed, with);
        let ratios = (self.failed_with..failed.min(with)).map(|k| {
            f64::from(failed - k) * f64::from(with - k) / (f64::from(k + 1) * f64::from(completed - (with - k) + 1))
        });
        ln_tail(first, ratios)
    }
}

/// Sums a tail of falling terms, from its first term and the ratio of each further one to the one before.
fn ln_tail(ln_first: f64, ratios: impl Iterator<Item = f64>) -> f64 {
    let (mut term, mut sum) = (1.0, 1.0_f64);
    for ratio in ratios {
        term *= ratio;
        sum += term;
        if term < sum * 1e-12 {
            break;
        }
    }
    ln_first + sum.ln()
}

pub fn shift(count: &mut u32, by: u32, sign: i32) {
    *count = count.wrapping_add_signed(by as i32 * sign);
}

/// The tables of several sets of like jobs, for one value. Jobs are only ever compared within their own set.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    tables: u32,
    sum: Table,
    /// How many failures would have the value by chance: on average, and at most.
    expected: f64,
    most: u32,
}

impl Evidence {
    pub fn add(&mut self, table: Table) {
        // A set that all failed, or all has the value, is no control.
        if [table.with(), table.without(), table.failed(), table.completed()].contains(&0) {
            return;
        }
        self.tables += 1;
        self.sum.failed_with += table.failed_with;
        self.sum.completed_with += table.completed_with;
        self.sum.failed_without += table.failed_without;
        self.sum.completed_without += table.completed_without;
        self.expected +=
            f64::from(table.failed()) * f64::from(table.with()) / f64::from(table.with() + table.without());
        self.most += table.failed().min(table.with());
    }

    /// Adds `other` if `sign` is 1, and takes it away if it is -1. Counts may pass below zero on the way.
    pub fn merge(&mut self, other: &Self, sign: i32) {
        shift(&mut self.tables, other.tables, sign);
        shift(&mut self.sum.failed_with, other.sum.failed_with, sign);
        shift(&mut self.sum.completed_with, other.sum.completed_with, sign);
        shift(&mut self.sum.failed_without, other.sum.failed_without, sign);
        shift(&mut self.sum.completed_without, other.sum.completed_without, sign);
        shift(&mut self.most, other.most, sign);
        self.expected += other.expected * f64::from(sign);
    }

    pub fn has_control(&self) -> bool {
        self.tables > 0
    }

    /// `None` unless jobs with the value failed at least `least_ratio` times as often as those without.
    pub fn ln_chance(&self, least_ratio: f64) -> Option<f64> {
        let (sum, hits) = (self.sum, self.sum.failed_with);
        let rate_with = f64::from(hits) / f64::from(sum.with());
        let rate_without = f64::from(sum.failed_without) / f64::from(sum.without());
        if f64::from(hits) < self.expected + 1.0 || rate_with < least_ratio * rate_without {
            return None;
        }
        if self.tables == 1 {
            return Some(sum.ln_chance());
        }
        // The hits are a sum of independent coin tosses. From one above its mean, such a sum's tail is no heavier than
        // the binomial's with the same mean (Hoeffding, 1956), so this errs towards finding nothing.
        let (tosses, p) = (self.most, self.expected / f64::from(self.most));
        let first = ln_choose(tosses, hits) + f64::from(hits) * p.ln() + f64::from(tosses - hits) * (1.0 - p).ln();
        Some(ln_tail(first, (hits..tosses).map(|k| f64::from(tosses - k) / f64::from(k + 1) * p / (1.0 - p))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `size` jobs have the value and as many don't. `size` of them all failed, and `hits` of those have it.
    fn even(hits: u32, size: u32) -> Table {
        Table { failed_with: hits, completed_with: size - hits, failed_without: size - hits, completed_without: hits }
    }

    #[test]
    fn agrees_with_counting_by_hand() {
        // Fisher's tea: all four right is 1 in 70, and at least three is 17 in 70.
        assert!((even(4, 4).ln_chance().exp() - 1.0 / 70.0).abs() < 1e-9);
        assert!((even(3, 4).ln_chance().exp() - 17.0 / 70.0).abs() < 1e-9);
        assert!((even(10, 10).ln_chance().exp() * 184_756.0 - 1.0).abs() < 1e-6);
    }

    #[test]
    fn ten_pairs_that_all_point_one_way_are_ten_heads_in_a_row() {
        let mut evidence = Evidence::default();
        (0..10).for_each(|_| evidence.add(even(1, 1)));
        evidence.add(Table { failed_with: 50, ..Table::default() });
        assert!((evidence.ln_chance(2.0).unwrap().exp() * 1024.0 - 1.0).abs() < 1e-6);
    }
}
