//! Proposes a key, a target and a limit for `tune` that have a solution in a given scenario, whatever its system.

use itertools::Itertools;

use super::budget::StudyBudget;
use super::evaluation::Evaluation;
use super::goal::{Aim, Goal};
use super::measure::{Measure, Statistic};
use super::progress;
use super::query::StudyQuery;
use super::spell_scope::scope_measure;
use super::tune::ScenarioTuning;
use super::vary::Grid;
use crate::Result;
use crate::engine::{Approach, Estimate, Length, Options};
use crate::rules::{ATTEMPTS, BACKLASH, DOOM, EXHAUSTION, Key, KeyKind, SUCCESS, Tallies};
use crate::scenario::Draft;
use spellodds_core::text::normalize_name;

/// The number of cells of a grid that are sampled to find the range of a measure.
const PROBE_COUNT: usize = 3;
/// The maximum number of keys that are probed in each tier, and of tallies that are measured.
const MAX_KEY_COUNT: usize = 8;
const MAX_TALLY_COUNT: usize = 6;
/// A key is proposed only if it moves the measure by at least this much.
const MIN_SPREAD: f64 = 0.05;
/// A key with more usual values than this is a scale, such as a DC, which is what designers most often tune.
const MIN_SCALE_LEN: usize = 12;

/// A key to vary over its usual values, and a target that those values reach.
#[derive(Clone, Debug)]
pub struct DefaultSearch {
    /// The key's path, as [`Grid::new`] takes it.
    pub key: String,
    /// The target.
    pub target: Goal,
}

/// Returns the first key and measure for which a target can be reached. It prefers main keys, and success.
/// Returns `None` if no key that was probed moves any measure.
pub fn propose_search(base: &Draft, options: &Options) -> Result<Option<DefaultSearch>> {
    let (main_keys, other_keys) = list_candidate_keys(base);
    for keys in [main_keys, other_keys] {
        let mut best: Option<(usize, DefaultSearch)> = None;
        for (key, grid) in keys.into_iter().take(MAX_KEY_COUNT) {
            let Ok(tallies) = grid.collect_tallies(base) else { continue };
            let measures = list_candidate_measures(base, &grid, tallies)?;
            let ranges = probe_ranges(base, &grid, &measures, options)?;
            let Some(rank) = ranges.iter().position(|range| range.high - range.low >= MIN_SPREAD) else { continue };
            if best.as_ref().is_none_or(|(best_rank, _)| rank < *best_rank) {
                best = Some((rank, DefaultSearch { key, target: choose_target(&measures[rank], ranges[rank]) }));
            }
            if rank == 0 {
                break;
            }
        }
        if let Some((_, search)) = best {
            return Ok(Some(search));
        }
    }
    Ok(None)
}

/// Returns a target for `measure` that the cells of `grid` reach, or `None` if no probed cell has a finite estimate.
pub fn propose_target(base: &Draft, grid: &Grid, measure: &Measure, options: &Options) -> Result<Option<Goal>> {
    let measures = [scope_measure(measure, &base.settings, grid)?];
    let range = probe_ranges(base, grid, &measures, options)?[0];
    Ok((range.low <= range.high).then(|| choose_target(&measures[0], range)))
}

/// Returns a limit that the best cell for `goals` meets, so that adding it keeps the search solvable.
///
/// The limit is on `measure`, or else on the first of Doom, backlash, exhaustion and the other tallies that no goal
/// uses and that can vary. It is a lower limit on success, and an upper limit on anything else.
pub fn propose_limit(
    base: &Draft,
    grid: &Grid,
    goals: &[Goal],
    measure: Option<&Measure>,
    options: &Options,
) -> Result<Option<Goal>> {
    let measures = match measure {
        Some(measure) => vec![measure.clone()],
        None => list_limit_measures(base, grid, goals)?,
    };
    let measures: Vec<Measure> =
        measures.iter().map(|measure| scope_measure(measure, &base.settings, grid)).try_collect()?;
    let cells = if goals.is_empty() {
        select_probe_cells(base, grid).into_iter().skip(PROBE_COUNT / 2).take(1).collect_vec()
    } else {
        // A target stays reachable only if a cell on each side of it meets the limit.
        let options = progress::suppress_diagnostics(options);
        let tuning = ScenarioTuning::new(base, grid.clone(), goals.to_vec(), Tallies::default(), &options)?;
        [tuning.best_cell].into_iter().chain(tuning.find_runner_up()).collect()
    };
    let estimates_by_measure = evaluate_probes(base, grid, &cells, &measures, options)?;
    let measured = measures.into_iter().zip(estimates_by_measure).filter(|(_, estimates)| !estimates.is_empty());
    let limits = measured.map(|(measure, estimates)| choose_limit(measure, &estimates));
    // A limit of 0% or 100% usually excludes no setting.
    Ok(limits.find_or_first(|limit| limit.amount > 0.0 && !(limit.measure.is_rate() && limit.amount == 1.0)))
}

/// Returns the tightest round limit that all of `estimates` meet.
fn choose_limit(measure: Measure, estimates: &[Estimate]) -> Goal {
    if measure.is_statistic_of(SUCCESS) {
        let lowest = estimates.iter().map(|estimate| estimate.low).fold(f64::INFINITY, f64::min);
        let amount = round_to_step(lowest, choose_step(&measure, lowest), f64::floor);
        return Goal { measure, aim: Aim::AtLeast, amount };
    }
    let highest = estimates.iter().map(|estimate| estimate.high).fold(0.0, f64::max);
    let amount = round_to_step(highest, choose_step(&measure, highest), f64::ceil);
    Goal { measure, aim: Aim::AtMost, amount }
}

fn list_limit_measures(base: &Draft, grid: &Grid, goals: &[Goal]) -> Result<Vec<Measure>> {
    let goal_tallies: Tallies = goals.iter().flat_map(|goal| goal.measure.collect_tallies().iter()).collect();
    let unused_tallies = grid.collect_tallies(base)?.difference(goal_tallies.with(ATTEMPTS));
    let preferred = [DOOM, BACKLASH, EXHAUSTION].into_iter().filter(|&tally| unused_tallies.contains(tally));
    let tallies = preferred.chain(unused_tallies.iter()).unique().take(MAX_TALLY_COUNT);
    Ok(tallies.map(|tally| Measure::from_tally(&base.system.manual, tally)).collect())
}

type CandidateKeys = Vec<(String, Grid)>;

/// Returns the main keys of the spell and the caster, and then the other keys. Each list has the scales first.
fn list_candidate_keys(base: &Draft) -> (CandidateKeys, CandidateKeys) {
    let settings = &base.settings;
    let mut main_keys = Vec::new();
    let mut other_keys = Vec::new();
    for key in settings.keys().iter().filter(|key| is_tunable(key)) {
        let path = match (settings.spell_names().first(), key.path.strip_prefix("spell.")) {
            (Some(spell), Some(name)) => format!("spells.{}.{name}", normalize_name(spell)),
            _ => key.path.clone(),
        };
        let Ok(grid) = Grid::new(settings, &[&path]) else { continue };
        if key.main && !key.is_shared {
            main_keys.push((path, grid));
        } else if key.main || !key.is_shared && settings.get(&key.path).is_some() {
            other_keys.push((path, grid));
        }
    }
    for keys in [&mut main_keys, &mut other_keys] {
        keys.sort_by_key(|(_, grid)| {
            let key = grid.axes[0].key_path.key();
            (key.is_shared, !(matches!(key.kind, KeyKind::Integer(_)) && grid.cell_count() > MIN_SCALE_LEN))
        });
    }
    (main_keys, other_keys)
}

fn is_tunable(key: &Key) -> bool {
    matches!(key.kind, KeyKind::Integer(_) | KeyKind::Dice | KeyKind::Chance | KeyKind::Decimal)
        || key.path == "plan.casts"
}

/// Returns the default measures of the first tallies, and then their means.
fn list_candidate_measures(base: &Draft, grid: &Grid, tallies: Tallies) -> Result<Vec<Measure>> {
    let tallies = tallies.iter().filter(|&tally| tally != ATTEMPTS).take(MAX_TALLY_COUNT);
    let defaults = tallies.map(|tally| Measure::from_tally(&base.system.manual, tally)).collect_vec();
    let means = defaults.iter().map(|measure| measure.with_statistic(Statistic::Mean)).collect_vec();
    defaults.iter().chain(&means).map(|measure| scope_measure(measure, &base.settings, grid)).collect()
}

/// An interval of values that a measure is known to reach. It is empty, with `low > high`, if there is none.
#[derive(Clone, Copy)]
struct ReachedRange {
    low: f64,
    high: f64,
}

fn probe_ranges(base: &Draft, grid: &Grid, measures: &[Measure], options: &Options) -> Result<Vec<ReachedRange>> {
    let estimates_by_measure = evaluate_probes(base, grid, &select_probe_cells(base, grid), measures, options)?;
    let ranges = estimates_by_measure.iter().map(|estimates| ReachedRange {
        low: estimates.iter().map(|estimate| estimate.value).fold(f64::INFINITY, f64::min),
        high: estimates.iter().map(|estimate| estimate.value).fold(f64::NEG_INFINITY, f64::max),
    });
    Ok(ranges.collect())
}

/// Returns the first, the middle and the last valid cell.
fn select_probe_cells(base: &Draft, grid: &Grid) -> Vec<usize> {
    let is_valid = |cell: &usize| grid.build_scenario(base, *cell).is_ok();
    let Some(first) = (0..grid.cell_count()).find(is_valid) else { return Vec::new() };
    let last = (first..grid.cell_count()).rfind(is_valid).unwrap_or(first);
    let middle = (first.midpoint(last)..last).find(is_valid).unwrap_or(last);
    vec![first, middle, last]
}

/// Returns each measure's finite estimates in `cells`. A cell that a script rejects when it runs is skipped.
fn evaluate_probes(
    base: &Draft,
    grid: &Grid,
    cells: &[usize],
    measures: &[Measure],
    options: &Options,
) -> Result<Vec<Vec<Estimate>>> {
    let shared_options = StudyBudget::PROBES.divide_among(&progress::suppress_diagnostics(options), cells.len());
    let options = Options { approach: Approach::PreferExact, length: Length::Auto, ..shared_options };
    let query = StudyQuery::from_measures(measures.to_vec());
    let mut estimates_by_measure = vec![Vec::new(); measures.len()];
    for &cell in cells.iter().dedup() {
        options.add_progress_total(1);
        let case = match Evaluation::Measures(&query).run(&grid.build_scenario(base, cell)?, &options) {
            Err(error) if error.is_bad_input() => continue,
            result => result?,
        };
        for ((estimates, estimate), measure) in estimates_by_measure.iter_mut().zip(case.estimates).zip(measures) {
            // A goal on a rate takes a chance, so a per-casting mean above 1 is of no use.
            let max_value = if measure.is_rate() { 1.0 } else { f64::MAX };
            estimates.extend(estimate.filter(|estimate| estimate.high <= max_value));
        }
    }
    Ok(estimates_by_measure)
}

/// Prefers 65% for success and 10% for other rates, and otherwise the roundest number near the middle of the range.
fn choose_target(measure: &Measure, range: ReachedRange) -> Goal {
    let middle = range.low.midpoint(range.high);
    let conventional = measure.is_rate().then_some(if measure.is_statistic_of(SUCCESS) { 0.65 } else { 0.1 });
    let step = choose_step(measure, middle);
    let rounded = [1.0, 0.2, 0.02, 0.002].map(|factor| round_to_step(middle, step * factor, f64::round));
    let mut amounts = conventional.into_iter().chain(rounded);
    let amount = amounts.find(|amount| (range.low..=range.high).contains(amount)).unwrap_or(middle);
    Goal { measure: measure.clone(), aim: Aim::Target, amount }
}

/// Returns the spacing of round numbers near `value`.
fn choose_step(measure: &Measure, value: f64) -> f64 {
    match measure.is_rate() {
        true if value < 0.05 => 0.01,
        true => 0.05,
        false => 10_f64.powf(value.max(1.0).log10().floor()) / 2.0,
    }
}

fn round_to_step(value: f64, step: f64, round: fn(f64) -> f64) -> f64 {
    (round(value / step) * step * 1e9).round() / 1e9
}
