//! The chance that a casting comes to each row of a system's rule tables.
//!
//! The engine counts the rows as it would tallies, a batch at a time.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use spellodds_models::create_table_factory;
use spellodds_script::tables::{RowId, TableOutline, TableRules};

use crate::Result;
use crate::engine::{self, Approach, Estimate, Options, OutputSelection};
use crate::rules::{ATTEMPTS, KeyValue, Plan, Tally};
use crate::scenario::Scenario;
use crate::scenario::rule_tables::TableKind;

/// Each row that one casting can come to twice doubles the states of a loop, so few are counted together.
const MAX_REPEATING_BATCH_LEN: usize = 3;

/// One table, with the chance of each row.
#[derive(Clone, Debug)]
pub struct TableChances {
    /// The part of the file that it comes from.
    pub kind: TableKind,
    /// Its name, as written.
    pub name: String,
    /// Its `roll`, as written.
    pub roll: Option<String>,
    /// Its own effects, as written.
    pub effects: String,
    /// Whether the player picks among its rows.
    pub is_choice: bool,
    /// Whether one casting can roll on it more than once.
    pub can_repeat: bool,
    /// Whether every chance is exact, and none simulated.
    pub is_exact: bool,
    /// Its rows, in order.
    pub rows: Vec<RowChance>,
}

/// One row, with the chance that a casting comes to it at least once.
#[derive(Clone, Debug)]
pub struct RowChance {
    /// Its `total`, `natural` and `when`. Empty if it matches anything.
    pub condition: String,
    /// Its label, which may be empty.
    pub label: String,
    /// Its effects, as written.
    pub effects: String,
    /// Over all the castings that the plan makes. `None` if it makes none.
    pub per_casting: Option<f64>,
    /// For the plan's first casting. `None` if that is skipped.
    pub first_casting: Option<f64>,
    /// The same two chances, with their confidence intervals.
    pub estimates: [Option<Estimate>; 2],
}

/// A row's chance over the plan and at the first casting, and whether both are exact.
#[derive(Clone, Copy, Default)]
struct RowEstimates {
    estimates: [Option<Estimate>; 2],
    is_simulated: bool,
}

/// Computes the chance of each row, exactly where that is within the limits. Empty unless the system is rule tables.
pub fn compute_row_chances(scenario: &Scenario, options: &Options) -> Result<Vec<TableChances>> {
    let Some(tables) = scenario.system.rule_tables() else { return Ok(Vec::new()) };
    let outlines = tables.list_tables();
    let batches = list_batches(&outlines);
    let plans = [scenario.plan.clone(), build_first_casting_plan(scenario)?];
    let effort = options.effort.divide_by(batches.len());
    let options = Options { approach: Approach::PreferExact, effort, exchange: None, ..options.clone() };
    options.add_progress_total(plans.len() * batches.len());

    let mut results: FxHashMap<RowId, RowEstimates> = FxHashMap::default();
    for batch in batches {
        let model = create_table_factory(tables.clone(), batch.clone()).build_model(&scenario.settings)?;
        let tallies = (0..batch.len() as u8).map(Tally::own);
        let selection = OutputSelection::summary(tallies.clone().chain([ATTEMPTS]).collect());
        for (plan_index, plan) in plans.iter().enumerate() {
            let odds = engine::compute_odds(&*model, plan, selection, &options)
                .map_err(|error| error.with_context(&scenario.name))?;
            for (row, tally) in batch.iter().zip(tallies.clone()) {
                let answer = odds.preferred_answer_for(tally);
                let result = results.entry(*row).or_default();
                result.estimates[plan_index] = answer.of(tally).and_then(|odds| odds.per_casting);
                result.is_simulated |= answer.trials.is_some();
            }
        }
    }
    Ok(outlines.into_iter().map(|outline| attach_chances(outline, &results)).collect())
}

fn list_batches(outlines: &[TableOutline]) -> Vec<Vec<RowId>> {
    let batch_lens = [(false, TableRules::MAX_COUNTED_ROW_COUNT), (true, MAX_REPEATING_BATCH_LEN)];
    let batches = batch_lens.into_iter().flat_map(|(can_repeat, batch_len)| {
        let tables = outlines.iter().filter(|table| table.can_repeat == can_repeat);
        let rows = tables.flat_map(|table| &table.rows).map(|row| row.id).collect_vec();
        rows.chunks(batch_len).map(<[RowId]>::to_vec).collect_vec()
    });
    batches.collect()
}

fn build_first_casting_plan(scenario: &Scenario) -> Result<Plan> {
    let mut settings = scenario.settings.clone();
    let location = crate::Location::named(scenario.name.as_str());
    settings.set("plan.casts", KeyValue::list([1_i64]), &location);
    settings.set("plan.days", 1_i64.into(), &location);
    Plan::new(&settings, &scenario.manual().gauges)
}

fn attach_chances(outline: TableOutline, results: &FxHashMap<RowId, RowEstimates>) -> TableChances {
    let TableOutline { kind, name, roll, effects, is_choice, can_repeat, rows } = outline;
    let is_exact = rows.iter().all(|row| !results[&row.id].is_simulated);
    let rows = rows.into_iter().map(|row| {
        let estimates = results[&row.id].estimates;
        let [per_casting, first_casting] = estimates.map(|estimate| estimate.map(|estimate| estimate.value));
        RowChance {
            condition: row.condition,
            label: row.label,
            effects: row.effects,
            per_casting,
            first_casting,
            estimates,
        }
    });
    TableChances { kind, name, roll, effects, is_choice, can_repeat, is_exact, rows: rows.collect() }
}
