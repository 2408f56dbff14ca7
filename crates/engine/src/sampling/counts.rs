//! A histogram of each tally over trials. Memory does not grow with the number of trials.

use rustc_hash::FxHashMap;
use spellodds_core::rules::Tally;

/// Values below this are counted in an array.
const DENSE_LEN: u64 = 1 << 16;
/// With more distinct larger values than this, only their sums are kept.
const MAX_SPARSE_LEN: usize = 1 << 18;

/// The count, sum, sum of squares and range of a sample.
#[derive(Clone, Copy)]
pub struct SampleSums {
    pub count: u64,
    pub sum: u128,
    pub sum_of_squares: u128,
    pub min: u64,
    pub max: u64,
}

impl Default for SampleSums {
    fn default() -> Self {
        SampleSums { count: 0, sum: 0, sum_of_squares: 0, min: u64::MAX, max: 0 }
    }
}

impl SampleSums {
    fn from_repeated(value: u64, count: u64) -> Self {
        let sum = u128::from(value) * u128::from(count);
        SampleSums { count, sum, sum_of_squares: sum * u128::from(value), min: value, max: value }
    }

    fn combine(self, other: SampleSums) -> Self {
        SampleSums {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            sum_of_squares: self.sum_of_squares + other.sum_of_squares,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }
}

/// The number of trials that ended with each value of one tally.
#[derive(Clone, Default)]
pub struct TallyHistogram {
    dense: Vec<u64>,
    sparse: FxHashMap<u64, u64>,
    /// The sums of all values from [`DENSE_LEN`] up, including those that `sparse` had no room for.
    sparse_sums: SampleSums,
}

impl TallyHistogram {
    #[inline]
    pub fn add(&mut self, value: u64, count: u64) {
        match usize::try_from(value).ok().and_then(|value| self.dense.get_mut(value)) {
            Some(bin) => *bin += count,
            None => self.add_out_of_range(value, count),
        }
    }

    #[cold]
    fn add_out_of_range(&mut self, value: u64, count: u64) {
        if value < DENSE_LEN {
            self.dense.resize(value as usize + 1, 0);
            self.dense[value as usize] += count;
        } else {
            self.sparse_sums = self.sparse_sums.combine(SampleSums::from_repeated(value, count));
            self.insert_sparse(value, count);
        }
    }

    /// One entry beyond the limit marks the map as overflowed, in whatever order the threads are merged.
    fn insert_sparse(&mut self, value: u64, count: u64) {
        if self.sparse.len() <= MAX_SPARSE_LEN {
            *self.sparse.entry(value).or_default() += count;
        }
    }

    fn merge(&mut self, other: TallyHistogram) {
        other.dense_entries().for_each(|(value, count)| self.add(value, count));
        other.sparse.into_iter().for_each(|(value, count)| self.insert_sparse(value, count));
        self.sparse_sums = self.sparse_sums.combine(other.sparse_sums);
    }

    fn dense_entries(&self) -> impl Iterator<Item = (u64, u64)> {
        (0..).zip(self.dense.iter().copied()).filter(|&(_, count)| count > 0)
    }

    pub fn zero_count(&self) -> u64 {
        self.dense.first().copied().unwrap_or(0)
    }

    pub fn compute_sums(&self) -> SampleSums {
        let dense_sums = self.dense_entries().map(|(value, count)| SampleSums::from_repeated(value, count));
        dense_sums.fold(self.sparse_sums, SampleSums::combine)
    }

    /// Returns each observed value with its count, ascending, or `None` if there were too many distinct values.
    pub fn list_entries(&self) -> Option<Vec<(u64, u64)>> {
        if self.sparse.len() > MAX_SPARSE_LEN {
            return None;
        }
        let mut entries: Vec<(u64, u64)> =
            self.dense_entries().chain(self.sparse.iter().map(|(&value, &count)| (value, count))).collect();
        entries.sort_unstable();
        Some(entries)
    }
}

/// The sufficient statistics of a set of trials. The arrays are indexed by tally.
#[derive(Clone)]
pub struct TrialCounts {
    pub trial_count: u64,
    /// The further trials that did not meet a question's `given` condition, and are in no other field.
    pub rejected_count: u64,
    pub histograms: [TallyHistogram; Tally::SLOT_COUNT],
    /// The sum over trials of the tally times the number of planned castings that were not made. That gives the
    /// tally's covariance with `attempts`, and is 0 if every casting is made.
    pub missed_products: [u128; Tally::SLOT_COUNT],
}

impl Default for TrialCounts {
    fn default() -> Self {
        TrialCounts {
            trial_count: 0,
            rejected_count: 0,
            histograms: std::array::from_fn(|_| TallyHistogram::default()),
            missed_products: [0; Tally::SLOT_COUNT],
        }
    }
}

impl TrialCounts {
    /// Records the `requested` tallies of one trial from `totals`, and resets those totals to 0.
    #[inline]
    pub fn record_trial(&mut self, missed_castings: u64, requested: &[Tally], totals: &mut [u64; Tally::SLOT_COUNT]) {
        for index in requested.iter().map(|tally| tally.index()) {
            let value = std::mem::take(&mut totals[index]);
            self.histograms[index].add(value, 1);
            self.missed_products[index] += u128::from(missed_castings) * u128::from(value);
        }
        self.trial_count += 1;
    }

    pub fn merge(&mut self, other: TrialCounts) {
        self.trial_count += other.trial_count;
        self.rejected_count += other.rejected_count;
        self.histograms.iter_mut().zip(other.histograms).for_each(|(histogram, other)| histogram.merge(other));
        self.missed_products.iter_mut().zip(other.missed_products).for_each(|(sum, other)| *sum += other);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn histogram_lists_262_144_values_above_65_535_and_then_only_sums() {
        let mut histogram = TallyHistogram::default();
        (65_535..=65_535 + 262_144).for_each(|value| histogram.add(value, 1));
        assert_eq!(histogram.list_entries().unwrap().len(), 1 + 262_144);
        histogram.add(1 << 40, 2);
        assert_eq!(histogram.list_entries(), None);
        let sums = histogram.compute_sums();
        assert_eq!((sums.count, sums.min, sums.max), (262_147, 65_535, 1 << 40));
    }
}
