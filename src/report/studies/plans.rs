//! Describes the plans of several scenarios, so that figures under different plans are never taken as comparable.

use itertools::{Itertools, chain};

use crate::rules::{DOOM, Plan, PlanEvent, SUCCESS};
use crate::scenario::{KeyPath, Scenario};
use crate::study::{ComparisonEntry, list_display_names};
use spellodds_core::text::join_list;

/// Follows the name of a scenario whose own plan was replaced.
pub const REPLACED_PLAN_MARK: &str = "*";

/// Describes the plan that all scenarios have, apart from any learning. Returns `None` if their plans differ.
pub fn describe_shared_plan(scenarios: &[&Scenario]) -> Option<String> {
    if let Ok(plan) = scenarios.iter().map(|scenario| scenario.plan.to_string()).all_equal_value() {
        return Some(format!("Plan: {plan}."));
    }
    let plan = scenarios.iter().map(|scenario| scenario.plan.without_learning().to_string()).all_equal_value().ok()?;
    let named = scenarios.iter().zip(list_display_names(scenarios));
    let learners = named.filter(|(scenario, _)| scenario.plan != scenario.plan.without_learning());
    let names = join_list(learners.map(|(_, name)| name), "and");
    Some(format!("Plan: {plan}. In {names} the plan starts with learning, which the figures include."))
}

/// How the plans of several scenarios relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanRelation {
    /// They are the same, apart from any learning.
    Shared,
    /// They have the same castings on the same days, and differ in how those are played: rests, caution or spells.
    SameSchedule,
    /// The scenarios differ in nothing else, so the plans are what is being compared.
    OnlyDifference,
    /// Both the schedules and the scenarios differ, so no difference in a figure has one explanation.
    Unlike,
}

pub fn compare_plans(scenarios: &[&Scenario]) -> PlanRelation {
    if scenarios.iter().map(|scenario| scenario.plan.without_learning().to_string()).all_equal() {
        PlanRelation::Shared
    } else if scenarios.iter().map(|scenario| get_schedule(&scenario.plan)).all_equal() {
        PlanRelation::SameSchedule
    } else if scenarios.iter().map(|scenario| list_values_outside_plan(scenario)).all_equal() {
        PlanRelation::OnlyDifference
    } else {
        PlanRelation::Unlike
    }
}

/// Returns the number of planned castings on each day, and whether a success and a Doom end the trial.
fn get_schedule(plan: &Plan) -> (Vec<usize>, [bool; 2]) {
    let events = plan.list_events();
    let days = events.split(|&event| event == PlanEvent::LongRest);
    let casting_counts = days.map(|events| events.iter().filter(|event| event.is_cast()).count());
    (casting_counts.collect(), [SUCCESS, DOOM].map(|tally| plan.stops_on(tally)))
}

/// Lists the system, and the value of each key but the name and the plan's, for the scenario and each member of it.
fn list_values_outside_plan(scenario: &Scenario) -> Vec<String> {
    let scalars = KeyPath::list_scalars(&scenario.settings).into_iter();
    let values = scalars
        .filter(|(key_path, _)| key_path.root_path() != "name" && !key_path.root_path().starts_with("plan."))
        .map(|(key_path, value)| format!("{key_path} = {value}"));
    let member_values = scenario.members().iter().flat_map(list_values_outside_plan);
    chain!([scenario.manual().name.clone()], values, member_values).collect()
}

/// Describes the shared plan, or else says how the plans relate and describes each.
pub fn describe_plans(scenarios: &[&Scenario]) -> String {
    describe_shared_plan(scenarios).unwrap_or_else(|| {
        let relation = match compare_plans(scenarios) {
            PlanRelation::Shared | PlanRelation::SameSchedule => "Each plays the same castings in its own way.",
            PlanRelation::OnlyDifference => "The plan is all that differs.",
            PlanRelation::Unlike => "The plans differ, so these figures are not like for like.",
        };
        let named = scenarios.iter().zip(list_display_names(scenarios));
        format!("{relation} {}", named.map(|(scenario, name)| format!("{name}: {}.", scenario.plan)).join(" "))
    })
}

/// Explains [`REPLACED_PLAN_MARK`], and gives each plan that was replaced.
pub fn describe_replaced_plans(entries: &[ComparisonEntry]) -> Option<String> {
    let replaced =
        entries.iter().filter_map(|entry| Some((entry.replaced_plan.as_ref()?.to_string(), &entry.display_name)));
    let replaced = replaced.collect_vec();
    let mut sentences = replaced.iter().map(|(plan, _)| plan).unique().map(|plan| {
        let names = replaced.iter().filter(|(other, _)| other == plan).map(|(_, name)| name);
        format!("That of {} is {plan}.", join_list(names, "and"))
    });
    let text = sentences.join(" ");
    (!text.is_empty())
        .then(|| format!("A scenario marked {REPLACED_PLAN_MARK} is not played by its own plan here. {text}"))
}
