//! A one-at-a-time sensitivity analysis of the chance of Doom, over a scenario's assumptions.

use itertools::Itertools;
use rayon::prelude::*;

use crate::engine::{Estimate, Options};
use crate::rules::{DOOM, KeyKind, KeyValue, SystemKind};
use crate::scenario::{KeyPath, Scenario};
use crate::study::budget::StudyBudget;
use crate::study::levers::list_neighbors;
use crate::study::supplements::{ignore_input_error, modify_scenario, to_supplement_options};
use crate::study::{Comparison, ComparisonEntry, Measure, ScenarioResult, StudyQuery};
use crate::{Location, Result};

/// The maximum number of changes that are evaluated for one scenario.
const MAX_CHANGE_COUNT: usize = 64;

/// One assumption, with another value.
pub struct AssumptionChange {
    pub key_path: KeyPath,
    pub from: KeyValue,
    pub to: KeyValue,
    /// The chance of Doom after the change, as its only estimate.
    pub result: ScenarioResult,
}

impl AssumptionChange {
    /// The chance of Doom after the change.
    pub fn doom_chance(&self) -> Option<Estimate> {
        self.result.estimates.first().copied().flatten()
    }
}

/// The evaluated changes of one scenario.
pub struct Sensitivity {
    pub changes: Vec<AssumptionChange>,
    /// Whether there were more than [`MAX_CHANGE_COUNT`] to try.
    pub is_truncated: bool,
}

impl Comparison {
    /// Evaluates the chance of Doom after each small change of one assumption. A party's members are analyzed singly.
    pub(super) fn add_sensitivities(&mut self, options: &Options) -> Result<()> {
        let mut entries = self.select_entries_with(&[DOOM]);
        entries.retain(|entry| !entry.scenario.is_party());
        entries.into_par_iter().try_for_each(|ComparisonEntry { scenario, supplements, .. }| {
            let mut changes = list_changes(scenario);
            let is_truncated = changes.len() > MAX_CHANGE_COUNT;
            changes.truncate(MAX_CHANGE_COUNT);
            let options = to_supplement_options(&StudyBudget::EXTRA.divide_among(options, changes.len()));
            changes.par_iter_mut().enumerate().try_for_each(|(index, change)| {
                let result = options.run_job(("assumption", &scenario.name, index), |options| {
                    evaluate_change(scenario, change, options)
                })?;
                change.result = result.unwrap_or_default();
                Result::Ok(())
            })?;
            supplements.sensitivity = Some(Sensitivity { changes, is_truncated });
            Ok(())
        })
    }
}

fn create_location() -> Location {
    Location::named("a changed assumption")
}

/// Returns `None` if the change makes the scenario invalid.
fn evaluate_change(base: &Scenario, change: &AssumptionChange, options: &Options) -> Result<Option<ScenarioResult>> {
    let scenario = modify_scenario(base, |draft| {
        change.key_path.assign(&mut draft.settings, change.to.clone(), &create_location())
    });
    let Some(scenario) = scenario else { return Ok(None) };
    options.add_progress_total(1);
    let query = StudyQuery::from_measures(vec![Measure::from_tally(base.manual(), DOOM)]);
    ignore_input_error(query.evaluate(&scenario, options))
}

fn is_rule(key_path: &KeyPath) -> bool {
    key_path.root_path().starts_with("rules.")
}

/// An assumption is a house rule or ruling, or a number, roll or choice that is either set or one of the system's main
/// keys. The plan is the question, and a built-in flag such as `caster.npc` switches to other rules, so neither counts.
fn is_assumption(scenario: &Scenario, key_path: &KeyPath) -> bool {
    let key = key_path.key();
    if key_path.root_path().starts_with("plan.") || key_path.is_element() {
        return false;
    }
    let is_stated = key.main || key_path.spell().is_some() || scenario.settings.is_set(key_path.root_path());
    is_rule(key_path)
        || scenario.manual().kind != SystemKind::BuiltIn
        || is_stated && !matches!(key.kind, KeyKind::Flag)
}

/// Lists the changes, with empty results, and those of rules first. Each is one step, as in `levers`. A rule that is a
/// roll is also fixed at its lowest result, which is the most lenient ruling that keeps the rule.
fn list_changes(scenario: &Scenario) -> Vec<AssumptionChange> {
    let mut scalars = KeyPath::list_scalars(&scenario.settings);
    scalars.retain(|(key_path, _)| is_assumption(scenario, key_path));
    scalars.sort_by_key(|(key_path, _)| !is_rule(key_path));
    let mut changes = Vec::new();
    for (key_path, from) in scalars {
        let mut texts = list_neighbors(&key_path.key().kind, &from).into_iter().map(|(text, _)| text).collect_vec();
        if let KeyValue::Dice(roll) = &from
            && is_rule(&key_path)
            && roll.as_constant().is_none()
        {
            texts.extend(roll.spread().and_then(|pmf| pmf.lowest()).map(|lowest| lowest.to_string()));
        }
        for to in texts.iter().filter_map(|text| key_path.parse_value(text, &create_location()).ok()) {
            let result = ScenarioResult::default();
            changes.push(AssumptionChange { key_path: key_path.clone(), from: from.clone(), to, result });
        }
    }
    changes
}
