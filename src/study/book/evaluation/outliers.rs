//! Finds the spells whose chance of success is far from the median of their level.

use std::collections::HashMap;

use itertools::Itertools;

use crate::study::measure::ROUNDING_TOLERANCE;

/// A spell is an outlier if its chance of success differs from its level's median by more than this.
pub const OUTLIER_THRESHOLD: f64 = 0.15;

/// The direction in which a spell differs from the median of its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum Outlier {
    /// It succeeds much more often.
    Easy,
    /// It succeeds much less often.
    Hard,
}

/// Classifies each `(level, chance of success)`. A spell that lacks either is `None`, and is no outlier.
pub fn find_outliers(spells: &[Option<(&str, f64)>]) -> Vec<Option<Outlier>> {
    let chances_by_level = spells.iter().flatten().copied().into_group_map();
    let medians: HashMap<&str, f64> =
        chances_by_level.into_iter().map(|(level, chances)| (level, compute_median(chances))).collect();
    let classify = |&(level, chance): &(&str, f64)| match chance - medians[level] {
        difference if difference.abs() <= OUTLIER_THRESHOLD + ROUNDING_TOLERANCE => None,
        difference if difference > 0.0 => Some(Outlier::Easy),
        _ => Some(Outlier::Hard),
    };
    spells.iter().map(|spell| spell.as_ref().and_then(classify)).collect()
}

/// `values` must not be empty.
fn compute_median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2].midpoint(values[(values.len() - 1) / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_level_has_its_own_median() {
        let level_1 = [0.2, 0.5, 0.65, 0.5, 0.66].map(|chance| Some(("1", chance)));
        let outliers = find_outliers(&[&level_1[..], &[Some(("2", 0.1)), None]].concat());
        assert_eq!(outliers, [Some(Outlier::Hard), None, None, None, Some(Outlier::Easy), None, None]);
    }
}
