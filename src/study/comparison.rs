//! `run` and `compare`: evaluates scenarios of any systems in full.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::best::Frontier;
use super::budget::StudyBudget;
use super::display_name::list_display_names;
use super::evaluation::Evaluation;
use super::measure::Measure;
use super::progress;
use super::query::ScenarioResult;
use super::{DayCountResult, DoomCauses, MeasureResults, Sensitivity, TableChances};
use crate::Result;
use crate::engine::{self, Answer, Approach, Estimate, Method, Odds, Options, OutputSelection};
use crate::rules::{Plan, SCORECARD, SUCCESS, Tallies, Tally, TallyInfo};
use crate::scenario::{Draft, Scenario};
use spellodds_core::text::{append_number, deduplicate_names};

/// The name of the tally, in a system that allows a second roll, of a success at the first.
const FIRST_TRY_NAME: &str = "first_try";
const SECONDARY_DANGER_NAMES: [&str; 2] = ["secondary_doom", "secondary_ruin"];

/// One evaluated scenario of a comparison.
pub struct ComparisonEntry {
    /// The scenario, under a name that is unique in the comparison.
    pub scenario: Scenario,
    /// Its name in reports, which is also unique.
    pub display_name: String,
    /// The requested tallies that apply to it.
    pub tallies: Tallies,
    /// Their odds. They are empty if only measures were requested, and none is a plain statistic of a tally.
    pub odds: Odds,
    /// The plan that the scenario's own files give, if the request replaced it by a different one.
    pub replaced_plan: Option<Plan>,
    pub(crate) measures: MeasureResults,
    pub(crate) supplements: Supplements,
}

/// The analyses that a comparison may add to a scenario's odds.
#[derive(Default)]
pub struct Supplements {
    /// The odds of the plan's first casting alone.
    pub first_casting: Option<Odds>,
    /// The spells landed before the first Doom, as its only estimate.
    pub before_doom: Option<ScenarioResult>,
    /// The frontier of best play against the risk of Doom.
    pub frontier: Option<Frontier>,
    /// The exact cumulative chance of a Doom after each planned casting.
    pub doom_curve: Option<Vec<f64>>,
    /// The chance of a Doom at several numbers of castings a day.
    pub doom_by_pace: Vec<PaceResult>,
    /// Doom and ruin at several numbers of days, in ascending order.
    pub by_day_count: Vec<DayCountResult>,
    /// The causes of the first Doom.
    pub causes: Option<DoomCauses>,
    /// The chance of a Doom under other assumptions.
    pub sensitivity: Option<Sensitivity>,
    /// One estimate for each [`super::Reliability`] event.
    pub reliability: Option<ScenarioResult>,
    /// The exact odds of the plan's learning alone.
    pub learning: Option<Answer>,
    /// The chance of each row of the system's rule tables.
    pub row_chances: Vec<TableChances>,
}

/// A scenario evaluated at one number of castings a day.
pub struct PaceResult {
    pub castings_per_day: u64,
    /// The chance of a Doom, as its only estimate.
    pub result: ScenarioResult,
}

impl ComparisonEntry {
    /// Returns a tally's default measure, with the unit that this scenario's odds call for.
    pub fn get_default_measure(&self, tally: Tally) -> Measure {
        let mut measure = Measure::from_tally(self.scenario.manual(), tally);
        let first_casting_answers = self.supplements.first_casting.iter().flat_map(Odds::answers);
        measure.infer_unit(self.scenario.manual(), self.odds.answers().chain(first_casting_answers));
        measure
    }

    /// Returns the best estimate of the chance that `tally` is at least 1, if it was requested and is in the rules.
    pub(crate) fn get_chance(&self, tally: Tally) -> Option<Estimate> {
        find_chance(&self.odds, tally)
    }

    /// Returns the tally of a success at the first roll, if it was requested and is in the rules.
    pub(crate) fn find_first_try(&self) -> Option<Tally> {
        self.scenario.manual().find_tally(FIRST_TRY_NAME).ok().filter(|&tally| self.tallies.contains(tally))
    }

    /// Lists the tallies of a Doom and a ruin that befall a secondary caster, if the rules have them.
    pub(crate) fn list_secondary_dangers(&self) -> Vec<Tally> {
        let found = SECONDARY_DANGER_NAMES.into_iter().filter_map(|name| self.scenario.manual().find_tally(name).ok());
        found.filter(|&tally| self.scenario.tallies().contains(tally)).collect()
    }

    /// Returns the odds of the plan's first casting alone.
    pub(crate) fn get_first_casting_odds(&self) -> Option<&Odds> {
        if self.scenario.plan.casting_count() == 1 { Some(&self.odds) } else { self.supplements.first_casting.as_ref() }
    }

    /// Returns the tallies whose simulated odds differ significantly from their exact odds.
    pub fn find_disagreements(&self) -> Vec<Tally> {
        let (Some(exact), Some(sampled)) = (&self.odds.exact, &self.odds.sampled) else { return Vec::new() };
        let trial_count = sampled.trials.unwrap_or(1);
        let system_tallies = exact.tallies.iter().filter(|odds| Tallies::ALL.contains(odds.tally));
        system_tallies
            .filter(|odds| {
                sampled.of(odds.tally).is_some_and(|sample| engine::differ_significantly(odds, sample, trial_count))
            })
            .map(|odds| odds.tally)
            .collect()
    }
}

/// Returns the chance that `tally` is at least 1, from the best answer that has it.
pub(super) fn find_chance(odds: &Odds, tally: Tally) -> Option<Estimate> {
    odds.answers().find_map(|answer| Some(answer.of(tally)?.chance))
}

/// What a comparison evaluates and reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComparisonScope {
    /// The requested tallies or all of them, and any measures.
    Tallies,
    /// Only the requested measures.
    Measures,
    /// Only what the verdict quotes.
    Verdict,
}

/// The result of `run` or `compare`.
pub struct Comparison {
    /// One for each scenario, in the order given.
    pub entries: Vec<ComparisonEntry>,
    /// The tallies that were requested by name. It is empty if all were requested.
    pub requested_tally_names: Vec<String>,
    pub(crate) scope: ComparisonScope,
}

impl Comparison {
    /// Evaluates the named tallies of each scenario that has them, or every tally if `tally_names` is empty.
    pub fn new(scenarios: Vec<Scenario>, tally_names: &[String], options: &Options) -> Result<Self> {
        Self::with_measures(scenarios, tally_names, &[], options)
    }

    /// As [`Comparison::new`], and evaluates each of `measure_inputs` in the scenarios whose rules have it. Unless
    /// tallies are named, it also evaluates each scenario's own `[measures]`.
    pub fn with_measures(
        scenarios: Vec<Scenario>,
        tally_names: &[String],
        measure_inputs: &[String],
        options: &Options,
    ) -> Result<Self> {
        let mut chosen_tallies = Vec::new();
        for name in tally_names {
            let manuals = scenarios.iter().map(Scenario::manual);
            let lookups = manuals.map(|manual| Ok(manual.tally_name(manual.find_tally(name)?)));
            chosen_tallies.extend(lookups.reduce(Result::or).transpose()?.map(String::from));
        }
        let measures = MeasureResults::parse_all(&scenarios, measure_inputs, tally_names.is_empty())?;
        let get_request = |scenario: &Scenario, measures: &MeasureResults| {
            Some(measures.extend_request(request_tallies(scenario, &chosen_tallies)))
        };
        let entries = evaluate_entries(scenarios, measures, get_request, options)?;
        Ok(Comparison { entries, requested_tally_names: chosen_tallies, scope: ComparisonScope::Tallies })
    }

    /// Evaluates `measure_inputs`, and no tally that they do not need.
    pub fn from_measures(scenarios: Vec<Scenario>, measure_inputs: &[String], options: &Options) -> Result<Self> {
        let measures = MeasureResults::parse_all(&scenarios, measure_inputs, false)?;
        let get_request = |_: &Scenario, measures: &MeasureResults| {
            let request = measures.extend_request(OutputSelection::summary(Tallies::default()));
            (!request.tallies.is_empty()).then_some(request)
        };
        let entries = evaluate_entries(scenarios, measures, get_request, options)?;
        Ok(Comparison { entries, requested_tally_names: Vec::new(), scope: ComparisonScope::Measures })
    }

    /// Evaluates only the scorecard's tallies, without distributions.
    pub(crate) fn evaluate_scorecards(scenarios: Vec<Scenario>, options: &Options) -> Result<Self> {
        let measures = MeasureResults::parse_all(&scenarios, &[], false)?;
        let get_request =
            |_: &Scenario, _: &MeasureResults| Some(OutputSelection::summary(SCORECARD.into_iter().collect()));
        let entries = evaluate_entries(scenarios, measures, get_request, options)?;
        Ok(Comparison { entries, requested_tally_names: Vec::new(), scope: ComparisonScope::Tallies })
    }

    /// Returns the plan of `draft`, if it gives any key of the plan. Call it before the request's keys are set.
    pub fn read_explicit_plan(draft: &Draft) -> Option<Plan> {
        if !draft.settings.explicit_values().any(|(key, _)| key.is_shared) {
            return None;
        }
        Plan::new(&draft.settings, &draft.system.manual.gauges).ok()
    }

    /// Records which scenarios run under another plan than their own, so that reports can mark them.
    /// `explicit_plans` has one result of [`Comparison::read_explicit_plan`] for each entry.
    pub fn mark_replaced_plans(&mut self, explicit_plans: Vec<Option<Plan>>) {
        for (entry, explicit_plan) in self.entries.iter_mut().zip(explicit_plans) {
            entry.replaced_plan = explicit_plan.filter(|plan| plan.to_string() != entry.scenario.plan.to_string());
        }
    }

    /// Returns whether every tally of the scorecard was requested, which the verdict needs.
    pub(crate) fn has_full_scorecard(&self) -> bool {
        self.iter_scorecard_tallies().count() == SCORECARD.len()
    }

    /// Lists the key of each measure that any entry has, in order of first appearance.
    pub(crate) fn list_measure_keys(&self) -> Vec<&str> {
        self.entries.iter().flat_map(|entry| entry.measures.keys()).map(String::as_str).unique().collect()
    }

    /// Returns the requested tallies of the scorecard.
    pub(crate) fn iter_scorecard_tallies(&self) -> impl Iterator<Item = Tally> {
        let names = &self.requested_tally_names;
        let tallies: &[Tally] = if self.scope == ComparisonScope::Measures { &[] } else { &SCORECARD };
        tallies
            .iter()
            .copied()
            .filter(move |tally| names.is_empty() || names.iter().any(|name| name == TallyInfo::SHARED[tally.index()]))
    }
}

/// Requests the distributions of the named tallies, or of all; and with `success`, each spell's attempts and successes.
fn request_tallies(scenario: &Scenario, names: &[String]) -> OutputSelection {
    let manual = scenario.manual();
    let is_requested = |&tally: &Tally| names.is_empty() || names.iter().any(|name| name == manual.tally_name(tally));
    let tallies: Tallies = scenario.tallies().iter().filter(is_requested).collect();
    let spell_tallies = if tallies.contains(SUCCESS) { scenario.tallies_by_spell() } else { Tallies::default() };
    OutputSelection { tallies: tallies.union(spell_tallies), ..OutputSelection::with_distributions(tallies) }
}

/// An entry for which `get_request` returns `None` has empty odds, and only its measures are evaluated.
fn evaluate_entries(
    scenarios: Vec<Scenario>,
    measures: Vec<MeasureResults>,
    get_request: impl Fn(&Scenario, &MeasureResults) -> Option<OutputSelection> + Sync,
    options: &Options,
) -> Result<Vec<ComparisonEntry>> {
    let names = deduplicate_names(scenarios.iter().map(|scenario| scenario.name.clone()), append_number);
    let scenarios: Vec<Scenario> =
        scenarios.into_iter().zip(names).map(|(scenario, name)| Scenario { name, ..scenario }).collect();
    let display_names = list_display_names(&scenarios.iter().collect::<Vec<_>>());
    let options = StudyBudget::COMPARISON.divide_among(options, scenarios.len());
    let options = progress::reserve_units(&options, scenarios.len());
    let evaluate_entry = |(scenario, display_name, mut measures): (Scenario, String, MeasureResults)| {
        let options = progress::prefix_diagnostics(&display_name, &options);
        let mut odds = Odds::default();
        let mut tallies = Tallies::default();
        if let Some(request) = get_request(&scenario, &measures) {
            options.add_progress_total(1);
            tallies = request.tallies.intersection(scenario.tallies());
            let evaluate_odds = |options: &Options| Evaluation::Odds(request).run(&scenario, options);
            odds = options.run_job(("odds", &scenario.name), evaluate_odds)?.odds;
        }
        measures.evaluate(&scenario, &odds, &options)?;
        let supplements = Supplements::default();
        Ok(ComparisonEntry { scenario, display_name, tallies, odds, replaced_plan: None, measures, supplements })
    };
    let inputs = izip!(scenarios, display_names, measures).collect_vec();
    // A forced exact solution can take gigabytes, so those run sequentially.
    if options.approach == Approach::Only(Method::Exact) {
        return inputs.into_iter().map(evaluate_entry).collect();
    }
    // Collecting every result first makes the reported error independent of thread timing.
    let results: Vec<Result<ComparisonEntry>> = inputs.into_par_iter().with_max_len(1).map(evaluate_entry).collect();
    results.into_iter().collect()
}
