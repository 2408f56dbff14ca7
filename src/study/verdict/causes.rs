//! The chance of each cause of a scenario's first Doom.

use itertools::Itertools;
use rayon::prelude::*;

use crate::Result;
use crate::engine::{Estimate, Options};
use crate::rules::{CauseInfo, DOOM, RUIN};
use crate::study::budget::StudyBudget;
use crate::study::supplements::{ignore_input_error, to_supplement_options};
use crate::study::{Comparison, ComparisonEntry, Measure, ScenarioResult, StudyQuery};

/// The causes of one scenario's Doom.
pub struct DoomCauses {
    causes: Vec<CauseInfo>,
    /// One estimate for each cause.
    pub result: ScenarioResult,
    /// One estimate for each cause, conditional on ruin. It has none unless the verdict needs them.
    pub ruin_result: ScenarioResult,
}

/// One cause that is possible (exact) or was observed (simulated).
pub struct CauseShare<'a> {
    pub cause: &'a CauseInfo,
    /// The chance that there is a Doom, and that the first has this cause.
    pub chance: Estimate,
    /// That chance, conditional on a Doom.
    pub share: Estimate,
}

impl DoomCauses {
    /// Lists each cause with its chance, conditional on ruin, if that is above 0. They are in descending order.
    pub fn list_ruin_shares(&self) -> Vec<(&CauseInfo, Estimate)> {
        self.sort_causes(&self.ruin_result)
    }

    fn sort_causes(&self, result: &ScenarioResult) -> Vec<(&CauseInfo, Estimate)> {
        let estimates = self.causes.iter().zip(&result.estimates);
        let possible =
            estimates.filter_map(|(cause, chance)| Some((cause, chance.filter(|chance| chance.value > 0.0)?)));
        possible.sorted_by(|(_, a), (_, b)| b.value.total_cmp(&a.value)).collect()
    }

    /// Lists the causes with a chance above 0, by descending chance.
    pub fn list_shares(&self) -> Vec<CauseShare<'_>> {
        let chances = self.sort_causes(&self.result);
        let total: f64 = chances.iter().map(|(_, chance)| chance.value).sum();
        // Rounding must not make one of several causes certain.
        let max_share = if chances.len() == 1 { 1.0 } else { 1.0_f64.next_down() };
        let trial_count = self.result.questions.iter().find_map(|question| question.trials);
        let shares = chances.into_iter().map(|(cause, chance)| {
            let share = match trial_count {
                Some(trial_count) => {
                    let [hit_count, doom_count] =
                        [chance.value, total].map(|probability| (probability * trial_count as f64).round() as u64);
                    crate::engine::wilson(hit_count, doom_count)
                }
                None => Estimate::exactly((chance.value / total).min(max_share)),
            };
            CauseShare { cause, chance, share }
        });
        shares.collect()
    }
}

impl Comparison {
    /// Evaluates the causes of the first Doom among the trials that end in ruin, which may differ from those among all.
    /// Call it after [`Comparison::add_causes`].
    pub(crate) fn add_ruin_causes(&mut self, options: &Options) -> Result<()> {
        let mut entries = self.select_entries_with(&[DOOM, RUIN]);
        entries.retain(|entry| !entry.scenario.is_party() && entry.get_chance(RUIN) != Some(Estimate::exactly(0.0)));
        let options = to_supplement_options(&StudyBudget::EXTRA.divide_among(options, entries.len()));
        entries.into_par_iter().try_for_each(|ComparisonEntry { scenario, supplements, .. }| {
            let all_causes = Measure::list_causes(scenario.manual()).into_iter();
            let measures = all_causes
                .map(|(cause, _)| Measure::new(scenario.manual(), &format!("doom.by.{} given ruin", cause.name)));
            let Ok(measures) = measures.collect::<Result<_>>() else { return Ok(()) };
            let query = StudyQuery::from_measures(measures);
            options.add_progress_total(1);
            let result = options.run_job(("ruin causes", &scenario.name), |options| {
                ignore_input_error(query.evaluate(scenario, options))
            })?;
            if let Some(causes) = &mut supplements.causes {
                causes.ruin_result = result.unwrap_or_default();
            }
            Ok(())
        })
    }

    /// Evaluates the causes of Doom in each scenario that can have one. A party has none, since its members do.
    pub(crate) fn add_causes(&mut self, options: &Options) -> Result<()> {
        let mut entries = self.select_entries_with(&[DOOM]);
        entries.retain(|entry| !entry.scenario.is_party() && entry.get_chance(DOOM) != Some(Estimate::exactly(0.0)));
        let options = to_supplement_options(&StudyBudget::DOOM.divide_among(options, entries.len()));
        entries.into_par_iter().try_for_each(|entry| {
            let (causes, measures) = Measure::list_causes(entry.scenario.manual()).into_iter().unzip();
            let query = StudyQuery::from_measures(measures);
            options.add_progress_total(1);
            let result = options.run_job(("causes", &entry.scenario.name), |options| {
                ignore_input_error(query.evaluate(&entry.scenario, options))
            })?;
            entry.supplements.causes =
                result.map(|result| DoomCauses { causes, result, ruin_result: ScenarioResult::default() });
            Ok(())
        })
    }
}
