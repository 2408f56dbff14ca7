//! The inputs of one computation, and the exploration of its chain within their budgets.

use std::cell::Cell;

use spellodds_core::rules::{Coverage, Plan, Tallies};
use spellodds_core::{Advice, Error};

use crate::chain::{Chain, ChainEvent, ChainUsage, ExploreDepth, ExploreOptions};
use crate::exact;
use crate::limits::{Effort, EngineResult, LimitExceeded};
use crate::model::Model;
use crate::options::{Approach, Method, Options};

/// The path cost that a second exploration may use beyond a multiple of the first one's.
const PROBE_BASE_COST: u64 = 200_000;
const MAX_DEEP_PROBE_COST: u64 = 4_000_000;

pub struct Job<'a> {
    pub model: &'a dyn Model,
    pub plan: &'a Plan,
    pub events: Vec<ChainEvent>,
    pub options: &'a Options,
    /// The progress units that exploring one chain reports.
    pub explore_progress_units: f64,
    /// Whether some chain has followed every reachable path to its end.
    is_fully_explored: Cell<bool>,
}

impl<'a> Job<'a> {
    pub fn new(model: &'a dyn Model, plan: &'a Plan, options: &'a Options) -> Self {
        let events = plan.list_events().into_iter().map(ChainEvent::from).collect();
        Job { model, plan, events, options, explore_progress_units: 0.0, is_fully_explored: Cell::new(false) }
    }

    pub fn is_exact_only(&self) -> bool {
        self.options.approach == Approach::Only(Method::Exact)
    }

    /// The budget for exploring and solving.
    pub fn exact_effort(&self) -> Effort {
        if self.is_exact_only() { Effort::EXACT_ONLY } else { self.options.effort }
    }

    /// The rules' coverage, if every reachable path has been explored.
    pub fn coverage(&self) -> Option<Coverage> {
        if self.is_fully_explored.get() { self.model.coverage() } else { None }
    }

    /// Explores the chain, and checks that its truncated and failed paths have negligible probability.
    pub fn build_checked_chain(&self, requested: Tallies, usage: ChainUsage) -> EngineResult<Chain> {
        let chain = self.build_chain(requested, usage)?;
        exact::check_residual_probability(&chain, &self.events, self.exact_effort())?;
        Ok(chain)
    }

    /// Explores the chain for the `requested` tallies.
    pub fn build_chain(&self, requested: Tallies, usage: ChainUsage) -> EngineResult<Chain> {
        let explore_options = ExploreOptions {
            requested,
            usage,
            effort: self.exact_effort(),
            depth: ExploreDepth::Standard,
            progress_units: self.explore_progress_units,
            options: self.options,
        };
        let mut chain = self.model.explore_chain(self.plan, explore_options)?;
        if chain.is_truncated {
            chain = self.refine_truncated_chain(chain, explore_options);
            self.options.check_cancelled()?;
        }
        if chain.is_complete() {
            self.is_fully_explored.set(true);
        }
        Ok(chain)
    }

    /// Explores again at the first of several depths that fits its budget. If that exhausts every loop, returns the new
    /// chain. Otherwise returns `chain`, annotated with the tally bounds that are the same at both depths.
    fn refine_truncated_chain(&self, mut chain: Chain, explore_options: ExploreOptions<'_>) -> Chain {
        let probe = list_probe_depths(chain.path_cost, self.model.is_interpreted()).into_iter().find_map(|depth| {
            self.model.explore_chain(self.plan, ExploreOptions { depth, progress_units: 0.0, ..explore_options }).ok()
        });
        let Some(probe) = probe else { return chain };
        if !probe.is_truncated && !probe.has_sentinel_states {
            return probe;
        }
        chain.stable_bounds = exact::find_stable_bounds(&chain, &probe, &self.events, explore_options.requested);
        chain
    }

    /// Returns the rules' own advice for `limit`, if they have any.
    pub fn get_rules_advice(&self, limit: LimitExceeded) -> Option<Advice> {
        if limit == LimitExceeded::Paths { self.model.rewrite_advice().map(Advice::from) } else { None }
    }

    /// Returns the error for a required exact answer that exceeds `limit`.
    pub fn create_limit_error(&self, limit: LimitExceeded) -> Error {
        Error::failure(format!("too large for an exact answer: {limit}"))
            .with_advice(self.get_rules_advice(limit).unwrap_or(limit.advice()))
    }
}

/// Returns the depths at which to explore a truncated chain again, deepest first. `path_cost` is its own cost.
fn list_probe_depths(path_cost: u64, is_interpreted: bool) -> Vec<ExploreDepth> {
    let create_deep = |residual_probability: f64, cost_factor: u64| ExploreDepth::Deep {
        residual_probability,
        max_cost: (cost_factor * path_cost + PROBE_BASE_COST).min(MAX_DEEP_PROBE_COST),
    };
    // Close to underflow.
    let mut depths = vec![create_deep(1e-290, 2)];
    if is_interpreted {
        // This follows one loop 3 to 4 times as far, and the cost is between linear and quadratic in that.
        if 3 * path_cost < MAX_DEEP_PROBE_COST {
            depths.push(create_deep(1e-60, 12));
        }
        depths.push(ExploreDepth::Shallow { max_cost: 2 * path_cost + PROBE_BASE_COST });
    }
    depths
}
