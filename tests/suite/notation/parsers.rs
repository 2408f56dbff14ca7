//! Invariants of each parser over arbitrary text. The fuzzers in `fuzz/` check them too.

use std::sync::Arc;

use spellodds::Location;
use spellodds::rules::{KeyValue, Roll, numbers};
use spellodds::scenario::{Draft, KeyAssignment, MemoryFiles, System};
use spellodds::study::{Aim, Goal, Grid, Measure};

fn create_starter_drafts() -> impl Iterator<Item = Draft> {
    System::built_in().iter().map(|system| {
        let mut draft = Draft::new(system.clone(), "any");
        system.manual.starter_values.iter().for_each(|(key, value)| draft.set(key, value).unwrap());
        draft
    })
}

/// Asserts that `draft` builds a usable scenario, or fails with an input error that has a message.
fn assert_builds_or_rejects_input(draft: spellodds::Result<Draft>) {
    match draft.and_then(Draft::build) {
        Ok(scenario) => drop((scenario.caveats(), scenario.model.describe_rolls(), scenario.plan.to_string())),
        Err(error) => assert!(error.is_bad_input() && !error.to_string().is_empty()),
    }
}

pub fn check_dice(text: &str) {
    let Ok(roll) = text.parse::<Roll>() else { return };
    // The canonical form may need a bracket more than the limit allows.
    match roll.to_string().parse::<Roll>() {
        Ok(reparsed) => assert_eq!((&reparsed, reparsed.in_words()), (&roll, roll.in_words()), "{text:?}"),
        Err(error) => assert!(error.contains("past the limit"), "{text:?} became {roll}: {error}"),
    }
    assert!(roll.step_size(true).is_none_or(|nudged| nudged != roll));
    if let Some(pmf) = roll.spread() {
        assert!((pmf.chance_that(|_| true) - 1.0).abs() < 1e-9, "{text:?}");
        assert!(pmf.mean().is_finite() && pmf.sd().is_finite(), "{text:?}");
        let bounds = [pmf.lowest(), pmf.highest()];
        assert!(
            text.contains('!') || bounds.iter().all(|bound| bound.is_some_and(|total| total.abs() <= 100_000)),
            "{text:?}"
        );
    }
}

pub fn check_chance(text: &str) {
    if let Ok(chance) = numbers::chance(text) {
        assert!((0.0..=1.0).contains(&chance) && chance.is_sign_positive());
        assert_eq!(numbers::chance(&numbers::format_chance(chance)), Ok(chance));
    }
}

fn check_cell(name: &str, text: &str) {
    let (mut draft, column) = create_starter_drafts()
        .find_map(|draft| {
            Some((
                draft.clone(),
                *draft.system.manual.spell_list.parsed_columns.iter().find(|column| column.name == name)?,
            ))
        })
        .unwrap();
    if (column.parse)(text, &mut draft.settings, &Location::named("a cell")).is_ok() {
        // The only remaining error is a skill that is a near miss of one of the caster's.
        assert!(draft.build().err().is_none_or(|error| error.format_brief().contains("but `proficient` has")));
    }
}

pub fn check_ability_check(text: &str) {
    check_cell("check2", text);
}

pub fn check_cost(text: &str) {
    check_cell("cost", text);
}

pub fn check_assignment(text: &str) {
    let Ok(assignment) = text.parse::<KeyAssignment>() else { return };
    create_starter_drafts()
        .for_each(|mut draft| assert_builds_or_rejects_input(draft.assign(&assignment).map(|()| draft)));
}

pub fn check_variation(text: &str) {
    for draft in create_starter_drafts() {
        match Grid::new(&draft.settings, &[text]) {
            Ok(grid) => {
                assert!((1..=50_000).contains(&grid.cell_count()));
                assert!(
                    grid.build_scenario(&draft, grid.cell_count() - 1).err().is_none_or(|error| error.is_bad_input())
                );
            }
            Err(error) => assert!(error.is_bad_input()),
        }
    }
}

pub fn check_goal(text: &str) {
    for system in System::built_in() {
        match Goal::new(&system.manual, Aim::Target, text) {
            Ok(goal) => assert!(goal.amount.is_finite() && goal.amount >= 0.0 && goal.compute_loss(goal.amount) == 0.0),
            Err(error) => assert!(error.is_bad_input()),
        }
    }
}

/// Asserts that rule tables with `text` as a roll and as a condition run a trial, or fail with a located input error.
pub fn check_table_expression(text: &str) {
    let expression = KeyValue::from(text).to_toml();
    check_rule_tables(&format!(
        "keys.spell = {{ tier = 2, burn = '1d4', school = {{ value = 'fire', choices = ['fire', 'ice'] }} }}
        counters.heat = {{ max = 'tier + (school == ice)' }}
        cast = {{ roll = '2d6', rows = [{{ do = ['heat += burn', 'roll other'] }}] }}
        tables.other = {{ roll = {expression}, rows = [{{ natural = 1 }}, {{ when = {expression} }}, {{}}] }}"
    ));
}

/// Asserts that the rule tables `text` run a trial and convert to a script, or fail with a located input error.
pub fn check_rule_tables(text: &str) {
    let files: MemoryFiles = [("a.rules.toml", text), ("a.toml", "system = 'a.rules.toml'")].into_iter().collect();
    let result = Draft::read(Arc::new(files), "a.toml".as_ref()).and_then(Draft::build).and_then(|scenario| {
        scenario.model.record_trace(&scenario.plan, 1)?;
        Ok(scenario.system.rule_tables().map(|tables| tables.to_script()))
    });
    match result {
        Ok(script) => {
            assert!(script.unwrap().err().is_none_or(|error| error.format_brief().contains("limit")), "{text}")
        }
        Err(error) => {
            assert!(error.is_bad_input() && error.location().is_some(), "{error}");
            assert!(!error.message().contains("too many operations"), "{error}");
        }
    }
}

pub fn check_measure(text: &str) {
    for system in System::built_in() {
        match Measure::new(&system.manual, text) {
            Ok(measure) => {
                assert!(Measure::new(&system.manual, &measure.to_identifier()).unwrap() == measure, "{text:?}")
            }
            Err(error) => assert!(error.is_bad_input()),
        }
    }
}
