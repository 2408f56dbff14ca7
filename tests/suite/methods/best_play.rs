//! The MDP solver's certain outcomes and progress reports.

use std::sync::{Arc, Mutex};

use spellodds::engine::{FrontierCorner, MdpObjective, Options, Progress, RewardMetric, ScenarioMdp};
use spellodds::rules::{DOOM, SUCCESS, SpellId, Tallies, Tally};
use spellodds::scenario::Scenario;

use super::build_scripted;
use crate::support::*;

/// Returns the frontier of the chance of `goal` against the chance of a Doom.
fn compute_corners(scenario: &Scenario, goal: Tally, options: &Options) -> Vec<FrontierCorner> {
    let [goal, risk] = [goal, DOOM].map(|tally| RewardMetric { tally, is_chance: true });
    let objective = MdpObjective { goal, minimizes_goal: false, risk: Some(risk), questions: Vec::new() };
    let mdp =
        ScenarioMdp::new(&*scenario.model, &scenario.plan, objective, Tallies::default(), options).unwrap().unwrap();
    mdp.compute_frontier(None, options).unwrap()
}

fn build_d20_system(toml: &str) -> Scenario {
    let script = r#"
        fn keys() { #{ spell: #{ need: 2 } } }
        fn tallies() { ["success", "doom"] }
        fn cast(state, s) { if die(20) >= s.spell.need { tally("success"); } state }
    "#;
    build_scripted(script, toml)
}

#[test]
fn chance_is_1_only_if_success_is_certain() {
    // Forty failures have the probability 1e-52, so the sum of the rest rounds to 1.
    for (need, expected) in [(2, 1.0_f64.next_down()), (1, 1.0)] {
        let scenario = build_d20_system(&format!("spell.need = {need}\nplan.casts = 40"));
        let goal = compute_corners(&scenario, SUCCESS, &Options::default())[0].goal;
        assert_eq!(goal == 1.0, expected == 1.0, "{goal}");
        assert_near(goal, expected, 1e-11);
    }
}

#[test]
fn flux_spell_that_can_miss_is_never_certain() {
    let mut flux = spellodds::scenario::Draft::load(resolve_project_path("scenarios/compare/flux.toml")).unwrap();
    flux.set("plan.days", "10").unwrap();
    let flux = flux.build().unwrap();
    assert_eq!(solve_tally(&flux, "success").min, 0);
    let goal = compute_corners(&flux, SUCCESS, &Options::default()).last().unwrap().goal;
    assert!(goal > 0.999 && goal < 1.0, "{goal}");
}

#[test]
fn goal_may_be_the_chance_of_one_spell() {
    let scenario = build_d20_system("spells = { ward = { need = 2 }, gate = { need = 11 } }\nplan.casts = 4");
    let gate = SpellId::all(2).last().unwrap();
    assert_near(compute_corners(&scenario, Tally::successes_of(gate), &Options::default())[0].goal, 0.75, 1e-14);
}

#[derive(Default)]
struct ProgressLog {
    total: Mutex<usize>,
    increments: Mutex<Vec<f64>>,
}

impl Progress for ProgressLog {
    fn add_total(&self, unit_count: usize) {
        *self.total.lock().unwrap() += unit_count;
    }

    fn advance(&self, units: f64) {
        self.increments.lock().unwrap().push(units);
    }
}

#[test]
fn progress_advances_in_steps_and_completes_with_the_frontier() {
    let log = Arc::new(ProgressLog::default());
    let flux = Scenario::load(resolve_project_path("scenarios/compare/flux.toml")).unwrap();
    compute_corners(&flux, SUCCESS, &Options { progress: Some(log.clone()), ..Options::default() });
    let increments = log.increments.lock().unwrap();
    assert_eq!(*log.total.lock().unwrap(), ScenarioMdp::PROGRESS_UNITS);
    assert_near(increments.iter().sum(), ScenarioMdp::PROGRESS_UNITS as f64, 1e-9);
    assert!(increments.len() > 10, "{increments:?}");
}
