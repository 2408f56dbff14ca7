//! An accumulator of a tally's full pmf, stored densely over its support.

use smallvec::SmallVec;

use super::accumulator::Accumulator;

/// The maximum number of values that a pmf may span.
const MAX_SUPPORT_LEN: usize = 1 << 20;
/// A pmf of at least this length drops its tails below [`TRIM_PROBABILITY`], or it would grow with the plan.
pub const MIN_TRIM_LEN: usize = 512;
pub const TRIM_PROBABILITY: f64 = 1e-40;
/// A cost above every budget.
const PROHIBITIVE_COST: u64 = 1 << 40;

#[derive(Clone, Default)]
pub struct TallyPmf {
    /// The value of the first entry of `probabilities`.
    min_value: i64,
    probabilities: SmallVec<f64, 4>,
}

impl TallyPmf {
    /// Returns each value, multiplied by `unit`, with its normalized probability if that is above 0.
    pub fn list_values(&self, unit: u64) -> Vec<(u64, f64)> {
        let mass = self.mass();
        let entries = (self.min_value as u64..).zip(&self.probabilities).filter(|(_, probability)| **probability > 0.0);
        entries.map(|(value, probability)| (value * unit, probability / mass)).collect()
    }

    /// Returns the minimum value and the probabilities, without negligible tails.
    fn trim_tails(&self) -> (i64, &[f64]) {
        if self.probabilities.len() < MIN_TRIM_LEN {
            return (self.min_value, &self.probabilities);
        }
        let first = self.probabilities.iter().position(|&probability| probability > TRIM_PROBABILITY).unwrap_or(0);
        let last = self.probabilities.iter().rposition(|&probability| probability > TRIM_PROBABILITY).unwrap_or(0);
        (self.min_value + first as i64, &self.probabilities[first..=last])
    }
}

impl Accumulator for TallyPmf {
    /// Each amount with its probability, ascending.
    type EdgeSummary = SmallVec<(i64, f64), 1>;

    fn initial() -> Self {
        TallyPmf { min_value: 0, probabilities: SmallVec::from(&[1.0]) }
    }

    fn summarize_edge(outcomes: impl Iterator<Item = (f64, i64)>) -> Self::EdgeSummary {
        let mut entries: Self::EdgeSummary = outcomes.map(|(probability, amount)| (amount, probability)).collect();
        entries.sort_by_key(|&(amount, _)| amount);
        entries
            .chunk_by(|a, b| a.0 == b.0)
            .map(|equal| (equal[0].0, equal.iter().map(|(_, probability)| probability).sum()))
            .collect()
    }

    fn is_empty(&self) -> bool {
        self.probabilities.is_empty()
    }

    fn mass(&self) -> f64 {
        self.probabilities.iter().sum()
    }

    /// Adds the convolution of `source` and `edge`.
    fn add_inflow(&mut self, source: &Self, edge: &Self::EdgeSummary) -> u64 {
        let (source_min, source_probabilities) = source.trim_tails();
        let inflow_min = source_min + edge[0].0;
        let inflow_end = source_min + source_probabilities.len() as i64 + edge[edge.len() - 1].0;
        if self.is_empty() {
            self.min_value = inflow_min;
        }
        let front_padding = (self.min_value - inflow_min).max(0) as usize;
        let new_len = front_padding + self.probabilities.len().max((inflow_end - self.min_value).max(0) as usize);
        if new_len > MAX_SUPPORT_LEN {
            return PROHIBITIVE_COST;
        }
        let growth = new_len - self.probabilities.len();
        self.probabilities.resize(new_len, 0.0);
        self.probabilities.rotate_right(front_padding);
        self.min_value -= front_padding as i64;
        for &(amount, probability) in edge {
            let sums = &mut self.probabilities[(source_min + amount - self.min_value) as usize..];
            sums.iter_mut().zip(source_probabilities).for_each(|(sum, source)| *sum += source * probability);
        }
        // Growth costs far more than arithmetic, so that the budget also bounds memory.
        let shift_cost = if front_padding > 0 { new_len / 8 } else { 0 };
        (4 + edge.len() * source_probabilities.len() / 8 + growth / 2 + shift_cost) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_constant_edge(probability: f64, amount: i64) -> <TallyPmf as Accumulator>::EdgeSummary {
        TallyPmf::summarize_edge([(probability, amount)].into_iter())
    }

    #[test]
    fn support_grows_in_both_directions() {
        let mut pmf = TallyPmf::default();
        for (probability, amount) in [(0.5, 5), (0.125, 2), (0.375, 7)] {
            pmf.add_inflow(&TallyPmf::initial(), &create_constant_edge(probability, amount));
        }
        assert_eq!(pmf.list_values(10), [(20, 0.125), (50, 0.5), (70, 0.375)]);
    }

    #[test]
    fn support_limit_is_1_048_576_values() {
        let compute_cost =
            |amount| TallyPmf::initial().add_inflow(&TallyPmf::initial(), &create_constant_edge(1.0, amount));
        assert!(compute_cost(1_048_575) < PROHIBITIVE_COST);
        assert_eq!(compute_cost(1_048_576), PROHIBITIVE_COST);
    }
}
