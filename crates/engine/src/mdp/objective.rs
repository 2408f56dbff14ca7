//! The two objectives of best play.

use spellodds_core::rules::Tally;

use crate::question::Question;

/// A quantity to optimize: the mean of a tally, or the probability that it is raised at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RewardMetric {
    /// The tally measured.
    pub tally: Tally,
    /// Whether only its first occurrence counts.
    pub is_chance: bool,
}

/// The goal and the risk of the MDP.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MdpObjective {
    /// The quantity to maximize.
    pub goal: RewardMetric,
    /// Whether to minimize `goal` instead.
    pub minimizes_goal: bool,
    /// The quantity to minimize in exchange for the goal.
    pub risk: Option<RewardMetric>,
    /// The questions whose values are [`Tally::QUESTION_VALUES`]. None may have a `given` condition.
    pub questions: Vec<Question>,
}

impl MdpObjective {
    /// The goal and the risk.
    pub(super) fn metrics(&self) -> [Option<RewardMetric>; 2] {
        [Some(self.goal), self.risk]
    }

    /// The tally of the goal and of the risk, for each that is a probability.
    pub(super) fn chance_tallies(&self) -> [Option<Tally>; 2] {
        self.metrics().map(|metric| metric.filter(|metric| metric.is_chance).map(|metric| metric.tally))
    }

    /// The [`Self::chance_tallies`] that need a first-occurrence tally. A question that is a chance is 0 or 1 already.
    pub(super) fn first_hit_sources(&self) -> [Option<Tally>; 2] {
        self.chance_tallies().map(|tally| tally.filter(|tally| !Tally::QUESTION_VALUES.contains(tally)))
    }

    /// The tallies whose means are the goal and the risk. A probability is the mean of a first-occurrence tally.
    pub(super) fn reward_tallies(&self) -> [Option<Tally>; 2] {
        std::array::from_fn(|index| {
            let metric = self.metrics()[index]?;
            Some(if self.first_hit_sources()[index].is_some() { Tally::FIRST_HITS[index] } else { metric.tally })
        })
    }

    /// Negates `goal` if it is minimized. The function is its own inverse.
    pub(super) fn orient_goal(&self, goal: f64) -> f64 {
        if self.minimizes_goal { -goal } else { goal }
    }
}
