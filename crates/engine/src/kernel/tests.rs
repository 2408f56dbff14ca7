//! Tests the kernel on hand-built chains that force each kind of state and row width, against brute-force enumeration.

use std::collections::BTreeMap;

use spellodds_core::rules::{ATTEMPTS, SUCCESS, Tally};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::cost_model::OperationCounts;
use super::*;
use crate::chain::fixtures::*;
use crate::chain::{BoundaryId, ChainEvent, Edge, NodeId};
use crate::sampling::{SamplerWorker, SimdRng, TrialCounts};

/// Not a multiple of the block length or the lane count.
const TRIAL_COUNT: usize = 20_011;
const NO_TABLES: BytePrice = BytePrice(f64::MAX);
const SMALL_TABLES: BytePrice = BytePrice(1e-5);
const LARGE_TABLES: BytePrice = BytePrice(1e-12);

fn add_deterministic_stage(chain: &mut Chain, event: ChainEvent, map_state: impl Fn(usize) -> usize) {
    let nodes = (0..chain.boundary_count).map(|state| vec![(1.0, vec![], to_boundary(map_state(state)))]).collect();
    add_stage(chain, event, nodes);
}

/// A caster with up to two wounds, whom a third kills. A casting has a step of two nodes, a second step, and a
/// deterministic step. Some probabilities are sevenths, which no lookup table matches. A wound adds about `cost_size`
/// to each of `cost_count` tallies.
fn create_wound_chain(cost_count: usize, cost_size: u64, has_cycles: bool) -> (Chain, Tallies) {
    let tallies: Vec<Tally> = Tallies::ALL.iter().take(2 + cost_count).collect();
    let scratch_cost: Vec<(Tally, u64)> = tallies[2..].iter().map(|&tally| (tally, 1)).collect();
    let wound_cost: Vec<(Tally, u64)> = tallies[2..].iter().copied().zip(cost_size..).collect();
    let create_node = |index: usize| {
        let wounds = index % 3;
        let same_step = Edge::SameStep(NodeId::new(3 + wounds));
        match index / 3 {
            0 if wounds == 2 => vec![(0.5, vec![], to_boundary(2)), (0.5, vec![(ATTEMPTS, 1)], same_step)],
            0 => vec![
                (0.25, vec![(ATTEMPTS, 1), (SUCCESS, 1)], to_boundary(wounds)),
                (0.75, vec![(ATTEMPTS, 1)], same_step),
            ],
            1 => vec![(2.0 / 7.0, scratch_cost.clone(), to_boundary(wounds)), (5.0 / 7.0, vec![], to_node(6 + wounds))],
            2 => vec![
                (0.35, vec![(SUCCESS, 1)], if has_cycles { to_node(6 + wounds) } else { to_boundary(wounds) }),
                (0.65, vec![], to_node(9 + wounds)),
            ],
            _ => vec![(1.0, wound_cost.clone(), if wounds == 2 { COMPLETED } else { to_boundary(wounds + 1) })],
        }
    };
    let mut chain = Chain { has_cycles, ..create_empty_chain(3) };
    add_stage(&mut chain, CAST, (0..12).map(create_node).collect());
    add_deterministic_stage(&mut chain, SHORT_REST, |wounds| wounds.saturating_sub(1));
    add_deterministic_stage(&mut chain, LONG_REST, |_| 0);
    (chain, tallies.into_iter().collect())
}

fn create_days(day_count: usize) -> Vec<ChainEvent> {
    [CAST, CAST, SHORT_REST, CAST, CAST, CAST, LONG_REST].repeat(day_count)
}

fn attempts_and_success() -> Tallies {
    [ATTEMPTS, SUCCESS].into_iter().collect()
}

/// Returns the pmf of `tally`, by following every path of the unfused chain.
fn enumerate_pmf(chain: &Chain, events: &[ChainEvent], tally: Tally) -> BTreeMap<u64, f64> {
    let amounts = chain.collect_amounts(tally);
    let mut pmf = BTreeMap::new();
    let mut boundaries = BTreeMap::from([((BoundaryId::START, 0), 1.0)]);
    for &event in events {
        let mut nodes: BTreeMap<(NodeId, u64), f64> = BTreeMap::new();
        for ((boundary, value), probability) in std::mem::take(&mut boundaries) {
            nodes.insert((chain.stage(event).entries[boundary].unwrap(), value), probability);
        }
        while let Some(((node, value), probability)) = nodes.pop_first() {
            if probability <= 1e-12 {
                continue;
            }
            for outcome in chain.outcomes_of(node) {
                let value = value + amounts[outcome.reward];
                *match chain.graph.edges_of(node)[outcome.edge] {
                    Edge::SameStep(to) | Edge::NextStep(to) => nodes.entry((to, value)).or_default(),
                    Edge::Boundary(to) => boundaries.entry((to, value)).or_default(),
                    Edge::Terminal(_) => pmf.entry(value).or_default(),
                } += probability * outcome.probability;
            }
        }
    }
    for ((_, value), probability) in boundaries {
        *pmf.entry(value).or_default() += probability;
    }
    pmf
}

/// Pearson's chi-squared test, with the rare values pooled.
fn assert_goodness_of_fit(counts: &TrialCounts, chain: &Chain, events: &[ChainEvent], requested: Tallies) {
    assert_eq!(counts.trial_count, TRIAL_COUNT as u64);
    for tally in requested.iter().take(3).chain(requested.iter().last()) {
        let pmf = enumerate_pmf(chain, events, tally);
        let histogram: BTreeMap<u64, u64> =
            counts.histograms[tally.index()].list_entries().unwrap().into_iter().collect();
        assert!(histogram.keys().all(|value| pmf.contains_key(value)), "{tally:?} had an impossible value");
        let mut bins = vec![(0.0, 1e-9)];
        for (value, probability) in pmf {
            let observed = histogram.get(&value).map_or(0.0, |&count| count as f64);
            let expected = probability * TRIAL_COUNT as f64;
            if expected < 10.0 {
                bins[0] = (bins[0].0 + observed, bins[0].1 + expected)
            } else {
                bins.push((observed, expected))
            }
        }
        let statistic: f64 = bins.iter().map(|(observed, expected)| (observed - expected).powi(2) / expected).sum();
        assert!(ChiSquared::new(bins.len() as f64).unwrap().sf(statistic) > 1e-5, "{tally:?}: {statistic}");
    }
}

fn compile_at_price(chain: &Chain, events: &[ChainEvent], requested: Tallies, price: BytePrice) -> KernelSampler {
    let packing = TallyPacking::new(chain, events, requested).unwrap();
    let fused = FusedChain::new(chain, &packing);
    let schedule = EventSchedule::new(&fused, events);
    KernelSampler::new(KernelTables::new(fused, &schedule, price), packing)
}

/// Samples with and without SIMD dispatch, and asserts that the counts are equal.
fn sample_trials(sampler: &dyn Sampler) -> TrialCounts {
    let [counts, portable_counts] = [false, true].map(|portable| {
        let mut worker = sampler.create_worker();
        worker.run_batch(SimdRng::new(3, 0, portable), TRIAL_COUNT).unwrap();
        worker.into_counts()
    });
    assert_eq!(counts.missed_products, portable_counts.missed_products);
    for (histogram, portable_histogram) in counts.histograms.iter().zip(&portable_counts.histograms) {
        assert_eq!(histogram.list_entries(), portable_histogram.list_entries());
    }
    counts
}

fn count_operations(sampler: &KernelSampler) -> OperationCounts {
    let mut executor = sampler.create_executor();
    executor.run_batch(SimdRng::new(3, 0, false), 1_024).unwrap();
    executor.operations
}

#[test]
fn every_row_width_and_state_kind_samples_the_chains_distribution() {
    for (cost_count, cost_size, word_count) in
        [(1, 3, 1), (4, 200, 2), (9, 500, 4), (12, 1 << 24, 8), (30, 1 << 24, 16)]
    {
        let (chain, requested) = create_wound_chain(cost_count, cost_size, false);
        let events = create_days(3);
        assert_eq!(TallyPacking::new(&chain, &events, requested).unwrap().width.word_count(), word_count);
        let [none, small, large] = [NO_TABLES, SMALL_TABLES, LARGE_TABLES].map(|price| {
            let sampler = compile_at_price(&chain, &events, requested, price);
            assert_goodness_of_fit(&sample_trials(&sampler), &chain, &events, requested);
            count_operations(&sampler)
        });
        assert!(none.alias_steps > small.alias_steps && small.alias_steps > large.alias_steps, "{word_count} words");
        assert!(large.alias_steps > 0 && large.scalar_direct_steps > 0);
    }
}

#[test]
fn only_a_tally_raised_in_a_cycle_gets_a_wide_field() {
    let (chain, requested) = create_wound_chain(1, 3, true);
    let events = create_days(1);
    let packing = TallyPacking::new(&chain, &events, requested).unwrap();
    let wide: Vec<Tally> =
        packing.fields().filter(|field| field.bits.width > 8).map(|field| field.tallies[0].tally).collect();
    assert_eq!(wide, [SUCCESS]);
    for price in [NO_TABLES, LARGE_TABLES] {
        let counts = sample_trials(&compile_at_price(&chain, &events, requested, price));
        assert_goodness_of_fit(&counts, &chain, &events, requested);
    }
}

#[test]
fn fusion_never_merges_the_dice_of_two_steps() {
    let (chain, requested) = create_wound_chain(1, 3, false);
    let fused = FusedChain::new(&chain, &TallyPacking::new(&chain, &[CAST], requested).unwrap());
    let get_numerators = |step| {
        fused.outcomes_of(step).iter().map(|outcome| (outcome.probability * 280.0).round()).collect::<Vec<f64>>()
    };
    let first = fused.stages[CAST.index()].entries[0].unwrap();
    assert_eq!(get_numerators(first), [70.0, 60.0, 150.0]);
    let second = fused.graph.successors(first).next().unwrap();
    assert_eq!(get_numerators(second), [98.0, 182.0]);
    assert_eq!(fused.graph.successors(second).next(), None);
}

#[test]
fn upper_bound_is_tight_for_a_short_plan_and_valid_for_a_long_one() {
    let (chain, _) = create_wound_chain(1, 3, false);
    let cost = Tallies::ALL.iter().nth(2).unwrap();
    let compute_bound = |day_count| {
        bounds::compute_upper_bounds(&chain, &create_days(day_count), &[&chain.collect_amounts(cost)]).unwrap()[0]
    };
    // Four wounds, since a rest heals one, and a scratch.
    assert_eq!(compute_bound(1), 4 * 3 + 1);
    assert_eq!(enumerate_pmf(&chain, &create_days(1), cost).into_keys().last(), Some(13));
    assert_eq!(compute_bound(10_000), 10_000 * 5 * 3);
}

#[test]
fn tally_must_stay_below_2_to_the_53() {
    let compute_bound = |amount: u64| {
        let chain = create_casting_chain(vec![vec![(1.0, vec![(SUCCESS, amount)], COMPLETED)]]);
        bounds::compute_upper_bounds(&chain, &[CAST], &[&chain.collect_amounts(SUCCESS)])
    };
    assert_eq!(compute_bound((1 << 53) - 1), Some(vec![(1 << 53) - 1]));
    assert_eq!(compute_bound(1 << 53), None);
}

#[test]
fn terminal_trials_are_compacted_out_of_the_block() {
    let (chain, requested) = create_wound_chain(1, 3, false);
    let events = vec![CAST; 200];
    let sampler = compile_at_price(&chain, &events, requested, LARGE_TABLES);
    assert_goodness_of_fit(&sample_trials(&sampler), &chain, &events, requested);
    assert!(count_operations(&sampler).simd_lanes < 1_024 * 50);
}

#[test]
fn deterministic_events_are_not_scheduled() {
    let (mut chain, requested) = create_wound_chain(1, 3, false);
    add_deterministic_stage(&mut chain, LONG_REST, |wounds| (wounds + 1) % 3);
    let create_events = |rest_count: usize| [vec![CAST], vec![LONG_REST; rest_count], vec![CAST, SHORT_REST]].concat();
    let sampler = compile_at_price(&chain, &create_events(300_002), requested, BytePrice::DEFAULT);
    assert_goodness_of_fit(&sample_trials(&sampler), &chain, &create_events(2), requested);
    assert!(count_operations(&sampler).rounds < 10);

    let only_rests = compile_chain(&chain, &[LONG_REST; 9], requested).unwrap();
    assert_goodness_of_fit(&sample_trials(&*only_rests), &chain, &[], requested);
}

#[test]
fn deterministic_events_beyond_the_state_map_limit_are_scheduled() {
    let mut chain = create_empty_chain(1_500);
    add_deterministic_stage(&mut chain, LONG_REST, |day| (day + 1) % 1_500);
    add_stage(&mut chain, CAST, (0..1_500).map(|day| vec![(1.0, vec![(SUCCESS, day)], COMPLETED)]).collect());
    let events = [vec![LONG_REST; 2_700], vec![CAST]].concat();
    let counts = sample_trials(&*compile_chain(&chain, &events, attempts_and_success()).unwrap());
    assert_eq!(counts.histograms[SUCCESS.index()].list_entries(), Some(vec![(1_200, TRIAL_COUNT as u64)]));
}

#[test]
fn single_step_with_few_outcomes_uses_cumulative_bins() {
    let requested = attempts_and_success();
    let create_attempt = |successes: u64| vec![(ATTEMPTS, 1), (SUCCESS, successes)];
    let chain = create_casting_chain(vec![vec![
        (0.2, create_attempt(0), COMPLETED),
        (1e-9, create_attempt(1 << 20), COMPLETED),
        (0.3, vec![(SUCCESS, 3)], COMPLETED),
        (0.5, create_attempt(1), to_boundary(0)),
    ]]);
    let fused = FusedChain::new(&chain, &TallyPacking::new(&chain, &[CAST], requested).unwrap());
    assert!(single_step::find_only_step(&fused, &EventSchedule::new(&fused, &[CAST])).is_some());

    let single_step_counts = sample_trials(&*compile_chain(&chain, &[CAST], requested).unwrap());
    let general_counts = sample_trials(&compile_at_price(&chain, &[CAST], requested, SMALL_TABLES));
    for counts in [single_step_counts, general_counts] {
        assert_goodness_of_fit(&counts, &chain, &[CAST], requested);
        let successes = &counts.histograms[SUCCESS.index()];
        assert_eq!(successes.compute_sums().max, 3);
        // Only the trials with three successes missed their casting.
        assert_eq!(counts.missed_products[SUCCESS.index()], 3 * u128::from(successes.list_entries().unwrap()[2].1));
    }
}

#[test]
fn single_step_with_many_outcomes_uses_alias_bins() {
    let requested = attempts_and_success();
    let create_outcome =
        |successes: u64| (successes as f64 / 5_050.0, vec![(ATTEMPTS, 1), (SUCCESS, successes)], COMPLETED);
    let chain = create_casting_chain(vec![(1..=100).map(create_outcome).collect()]);
    let counts = sample_trials(&*compile_chain(&chain, &[CAST], requested).unwrap());
    assert_goodness_of_fit(&counts, &chain, &[CAST], requested);
}
