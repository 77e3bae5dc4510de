//! Medians of contenders that take turns, so that a busy moment falls on all of them alike.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::kit::Kit;

const FEWEST_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 201;
const BUDGET: Duration = Duration::from_secs(6);
/// After this, no round starts even to reach the fewest: the sandbox ends a task after five minutes.
const LIMIT: Duration = Duration::from_secs(60);

/// Gives one sample each time it is called.
pub type Contender<'a> = &'a dyn Fn() -> Result<f64>;

impl Kit {
    /// The median of each contender. Rounds go on until the time is spent, and each starts with the next contender.
    pub fn medians<const N: usize>(&self, contenders: [Contender<'_>; N]) -> Result<[f64; N]> {
        let start = Instant::now();
        let mut samples = [const { Vec::new() }; N];
        for round in 0..MOST_ROUNDS {
            for turn in (0..N).map(|turn| (turn + round) % N) {
                samples[turn].push(contenders[turn]()?);
            }
            let allowed = if round + 1 < FEWEST_ROUNDS { LIMIT } else { BUDGET };
            if self.is_quick || start.elapsed() >= allowed {
                break;
            }
        }
        Ok(samples.map(median))
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    f64::midpoint(samples[(samples.len() - 1) / 2], samples[samples.len() / 2])
}

#[test]
fn a_median_ignores_an_outlier() {
    assert_eq!(median(vec![900.0, 1.0, 2.0]), 2.0);
    assert_eq!(median(vec![4.0, 900.0, 1.0, 2.0]), 3.0);
}
