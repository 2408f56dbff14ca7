use spellodds_core::rules::DOOM;

use super::*;
use crate::test_support::{QueuedDice, parse_settings};

fn build_rules(assignments: &str) -> Flux {
    Flux::new(&parse_settings(&build_manual(), assignments)).unwrap()
}

#[test]
fn chained_spell_rolls_at_the_raised_flux() {
    // [sum] 4; 6 + Flux 1 is a chain; 6 + Flux 2 is an Animate Spell of level 2.
    let rules = build_rules("caster.level=3; caster.flux=1");
    let mut state = rules.start();
    let (_, dice) = QueuedDice::play_casting(&rules, &mut state, &[4, 6, 6]);
    assert_eq!(dice.get_totals([ATTEMPTS, SUCCESS, SUM, CHAINED, BACKLASH, ANIMATE_LEVELS]), [1, 1, 4, 1, 2, 2]);
    assert_eq!(state.flux, 3);
}

#[test]
fn forgotten_spell_returns_when_a_rest_leaves_flux_at_zero() {
    let rules = build_rules("caster.level=1; plan.same_spell=true");
    let mut state = rules.start();
    let (_, mut dice) = QueuedDice::play_casting(&rules, &mut state, &[2]);
    assert_eq!(QueuedDice::play_casting(&rules, &mut state, &[]).0, Then::Skip);
    rules.short_rest(&mut state, &mut dice);
    assert_eq!(QueuedDice::play_casting(&rules, &mut state, &[1]).0, Then::Finish);
}

#[test]
fn second_doom_bars_six_more_days_and_the_third_is_a_ruin() {
    let rules = build_rules("caster.level=1; caster.flux=3; caster.dooms=1");
    let mut state = rules.start();
    let (_, mut dice) = QueuedDice::play_casting(&rules, &mut state, &[7, 6]);
    assert_eq!(dice.get_totals([DOOM, RUIN]), [1, 0]);
    for _ in 0..7 {
        assert_eq!(QueuedDice::play_casting(&rules, &mut state, &[]).0, Then::Skip);
        rules.long_rest(&mut state, &mut dice);
    }
    state.flux = 3;
    let (then, dice) = QueuedDice::play_casting(&rules, &mut state, &[7, 6]);
    assert_eq!((then, dice.get_totals([DOOM, RUIN])), (Then::EndTrial, [1, 1]));
}

#[test]
fn summary_gives_the_prepared_count_and_the_doom_threshold() {
    let summary = build_rules("caster.level=3").summarize().unwrap();
    assert_eq!(summary, "Remembers 4 spells, and rolls d6 + Flux after each, from Flux 0; 9 is a Doom.");
}
