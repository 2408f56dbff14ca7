//! Monte Carlo rollouts of a policy. The policy varies by event, which the kernel's tables cannot express, so trials
//! traverse the chain itself, with inverse transform sampling at each node.

use spellodds_core::Result;
use spellodds_core::rules::{ATTEMPTS, Tallies, Tally};

use crate::chain::{BoundaryId, Chain, ChainEvent, Edge, Outcome, PolicyTable};
use crate::limits::{MAX_CALLS_PER_EVENT, nontermination_error};
use crate::options::Method;
use crate::sampling::{DRAW_COUNT, Sampler, SamplerWorker, SimdRng, TrialCounts};

const NANOSECONDS_PER_STEP: u64 = 40;

pub struct RolloutSampler<'a> {
    chain: &'a Chain,
    events: &'a [ChainEvent],
    policy: &'a PolicyTable,
    requested: Tallies,
    /// The [`compute_thresholds`] of each pmf.
    thresholds: Vec<Box<[u32]>>,
}

struct RolloutWorker<'a> {
    sampler: &'a RolloutSampler<'a>,
    counts: TrialCounts,
    step_count: u64,
}

/// Returns the cumulative probability of each outcome but the last, scaled to the range of a draw.
fn compute_thresholds(pmf: &[Outcome]) -> Box<[u32]> {
    let accumulate = |cumulative: &mut f64, outcome: &Outcome| {
        *cumulative += outcome.probability;
        Some((*cumulative * DRAW_COUNT).round() as u32)
    };
    pmf[..pmf.len().saturating_sub(1)].iter().scan(0.0, accumulate).collect()
}

impl<'a> RolloutSampler<'a> {
    pub fn new(chain: &'a Chain, events: &'a [ChainEvent], policy: &'a PolicyTable, requested: Tallies) -> Self {
        let thresholds = chain.pmfs.iter().map(|pmf| compute_thresholds(pmf)).collect();
        RolloutSampler { chain, events, policy, requested, thresholds }
    }

    /// Adds one trial to `totals`, and returns its number of steps.
    fn run_trial(&self, next_draw: &mut impl FnMut() -> u32, totals: &mut [u64; Tally::SLOT_COUNT]) -> Result<u64> {
        let graph = &self.chain.graph;
        let mut boundary = BoundaryId::START;
        let mut total_steps = 0;
        for (event_index, stage) in self.events.iter().map(|&event| self.chain.stage(event)).enumerate() {
            let entry = stage.entries[boundary].expect("every reachable boundary state has an entry node");
            let mut edge = Edge::NextStep(entry);
            let mut step_count = 0;
            while let Some(node) = edge.node() {
                let edge_index = if self.chain.choices[node].is_some() {
                    self.policy.get_edge(event_index, stage, node)
                } else {
                    let pmf = graph.nodes[node].pmf;
                    let draw = next_draw();
                    let outcome = self.chain.pmfs[pmf][self.thresholds[pmf].partition_point(|&end| end <= draw)];
                    for (tally, amount) in &self.chain.rewards[outcome.reward] {
                        totals[tally.index()] += amount;
                    }
                    outcome.edge
                };
                edge = graph.edges_of(node)[edge_index];
                step_count += 1;
                if step_count > MAX_CALLS_PER_EVENT {
                    return Err(nontermination_error());
                }
            }
            total_steps += step_count as u64;
            let Edge::Boundary(next_boundary) = edge else { break };
            boundary = next_boundary;
        }
        Ok(total_steps)
    }
}

impl Sampler for RolloutSampler<'_> {
    fn method(&self) -> Method {
        Method::Simulate
    }

    fn castings_per_batch(&self) -> u64 {
        1 << 14
    }

    fn min_batch_len(&self) -> u64 {
        1
    }

    fn create_worker(&self) -> Box<dyn SamplerWorker + '_> {
        Box::new(RolloutWorker { sampler: self, counts: TrialCounts::default(), step_count: 0 })
    }
}

impl SamplerWorker for RolloutWorker<'_> {
    fn run_batch(&mut self, mut rng: SimdRng, trial_count: usize) -> Result<()> {
        let mut buffer = [0; 16 * SimdRng::DRAWS_PER_ROUND];
        let mut draw_count = 0;
        let mut next_draw = || {
            let index = draw_count % buffer.len();
            if index == 0 {
                rng.fill(&mut buffer);
            }
            draw_count += 1;
            buffer[index]
        };
        let planned_castings = self.sampler.events.iter().filter(|event| event.is_cast()).count() as u64;
        let requested: Vec<Tally> = self.sampler.requested.iter().collect();
        let mut totals = [0; Tally::SLOT_COUNT];
        for _ in 0..trial_count {
            self.step_count += 1 + self.sampler.run_trial(&mut next_draw, &mut totals)?;
            self.counts.record_trial(planned_castings - totals[ATTEMPTS.index()], &requested, &mut totals);
        }
        Ok(())
    }

    fn estimate_nanoseconds(&self) -> u64 {
        NANOSECONDS_PER_STEP * self.step_count
    }

    fn into_counts(self: Box<Self>) -> TrialCounts {
        self.counts
    }
}
