//! Fisher's exact test, one-sided.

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

/// The logarithm of the chance that, were outcomes dealt at random, at least `hits` of the `failed` jobs would be among
/// those with some value, where `others` of the `completed` have it too.
pub fn ln_chance(hits: u32, failed: u32, others: u32, completed: u32) -> f64 {
    let with_value = hits + others;
    let first = ln_choose(failed, hits) + ln_choose(completed, others) - ln_choose(failed + completed, with_value);
    // Each further term follows from the one before.
    let (mut term, mut sum) = (1.0, 1.0);
    for k in hits..failed.min(with_value) {
        term *= f64::from(failed - k) * f64::from(with_value - k)
            / (f64::from(k + 1) * f64::from(completed - (with_value - k) + 1));
        sum += term;
        if term < sum * 1e-12 {
            break;
        }
    }
    first + f64::ln(sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_counting_by_hand() {
        // Fisher's tea: all four right is 1 in 70, and at least three is 17 in 70.
        assert!((ln_chance(4, 4, 0, 4).exp() - 1.0 / 70.0).abs() < 1e-9);
        assert!((ln_chance(3, 4, 1, 4).exp() - 17.0 / 70.0).abs() < 1e-9);
        assert!((ln_chance(10, 10, 0, 10).exp() * 184_756.0 - 1.0).abs() < 1e-6);
    }
}
