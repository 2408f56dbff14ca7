//! The choice of Formula's helpers and primary, against solving every alternative with the engine.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use spellodds::scenario::Scenario;

use crate::support::*;

const SPELL: &str = "system = 'formula'; spell.level = 1; spell.checks = ['Int', 'Wis', 'Cha']";

/// Builds one casting by `members`, each the contents of an inline table. The first is `[caster]`.
fn build_casting(keys: &str, members: &[&String]) -> Scenario {
    let secondaries = members[1..].iter().map(|member| format!("{{ {member} }}")).join(", ");
    parse_scenario(&format!("{SPELL}; {keys}; caster = {{ {} }}; secondary = [{secondaries}]", members[0]))
}

fn solve_success(scenario: &Scenario) -> f64 {
    let success = [spellodds::rules::SUCCESS].into_iter().collect();
    let odds =
        scenario.compute_odds(spellodds::engine::OutputSelection::summary(success), &Default::default()).unwrap();
    odds.exact.unwrap().of(spellodds::rules::SUCCESS).unwrap().chance.value
}

fn join_caveats(scenario: &Scenario) -> String {
    scenario.caveats().into_iter().map(|caveat| caveat.point).join(" ")
}

fn generate_member() -> impl Strategy<Value = String> {
    ([6..=20, 6..=20, 6..=20], 0..=1, prop::sample::select(&["0", "0", "0.1"][..])).prop_map(
        |([int, wis, cha], exhaustion, lapse)| {
            format!("int = {int}, wis = {wis}, cha = {cha}, exhaustion = {exhaustion}, lapse = {lapse}")
        },
    )
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn lineup_has_the_highest_success_of_all_lineups(
        members in prop::collection::vec(generate_member(), 4),
        max_count in 1..=2_usize,
        min_count in 0..=1,
        dc in 10..=18,
    ) {
        let keys = format!("spell.dc = {dc}; spell.max_secondary = {max_count}; spell.min_secondary = {min_count}; spell.secondary_bonus = {{ 2 = 1 }}");
        let best_by_primary = (0..members.len()).map(|primary| {
            let others = (0..members.len()).filter(|&index| index != primary);
            let lineups = others.combinations(max_count).map(|helpers| {
                [primary].iter().chain(&helpers).map(|&index| &members[index]).collect_vec()
            });
            lineups.map(|lineup| solve_success(&build_casting(&keys, &lineup))).fold(0.0, f64::max)
        });
        let best_by_primary = best_by_primary.collect_vec();
        let party = members.iter().collect_vec();
        assert_near(solve_success(&build_casting(&keys, &party)), best_by_primary[0], 1e-12);
        let best = solve_success(&build_casting(&format!("{keys}; plan.primary = 'best'"), &party));
        assert_near(best, best_by_primary.into_iter().fold(0.0, f64::max), 1e-12);
    }
}

#[test]
fn tie_goes_to_the_first_in_the_file() {
    let members = ["name = 'Ada'", "name = 'Bo'", "name = 'Cy'", "name = 'Di'"].map(String::from);
    let scenario = build_casting("spell.dc = 12; spell.max_secondary = 2; plan.primary = 'Best'", &members.each_ref());
    assert_contains(&join_caveats(&scenario), &["Ada leads, helped by Bo and Cy; the spell has no room for Di."]);
}

#[test]
fn named_primary_takes_the_lead_and_the_caster_becomes_the_first_secondary() {
    let members = ["name = 'Ada', hp = 50", "name = 'Bo'", "name = 'Cy', hp = 3"].map(String::from);
    let scenario = build_casting("spell.dc = 12; spell.max_secondary = 1; plan.primary = ' cy'", &members.each_ref());
    assert_contains(&join_caveats(&scenario), &["Cy leads, helped by Ada"]);
    // The default backlash is 1d4.
    assert_near(solve_tally(&scenario, "doom").chance.value, 0.5, 1e-12);
}

#[test]
fn best_primary_serves_the_first_spell_and_each_spell_has_its_own_helpers() {
    let party = "system = 'formula'; spell = { level = 1, dc = 14 }; caster = { name = 'Ada', int = 18 }; \
                 secondary = [{ name = 'Bo', wis = 18 }, { name = 'Cy', cha = 18 }]; spells.ward.checks = 'Wis'; \
                 spells.song = { checks = 'Cha', max_secondary = 1 }; plan.primary = 'best'";
    assert_contains(&join_caveats(&parse_scenario(party)), &["ward: Bo casts alone", "song: Bo leads, helped by Cy"]);
    let reordered = parse_scenario(&format!("{party}; plan.order = ['song', 'ward']"));
    assert_contains(&join_caveats(&reordered), &["ward: Ada casts alone", "song: Ada leads, helped by Cy"]);
}

#[test]
fn more_than_10_000_selections_are_searched_greedily_with_a_caveat() {
    // 15 choose 7 is 6,435, and 16 choose 7 is 11,440.
    for (secondary_count, expects_greedy) in [(15, false), (16, true)] {
        let mut members = vec!["bonus = 0".to_string(); secondary_count - 2];
        members.extend(["int = 20", "wis = 20", "cha = 20"].map(String::from));
        let scenario = build_casting(
            "spell.dc = 22; spell.max_secondary = 7; rules.naturals = false",
            &members.iter().collect_vec(),
        );
        assert_eq!(join_caveats(&scenario).contains("greedily"), expects_greedy);
        assert_near(solve_success(&scenario), compute_three_of_five(22, 5), 1e-12);
    }
}

#[test]
fn chanters_fill_only_the_room_that_named_secondaries_leave() {
    let members = ["bonus = 0", "bonus = 0"].map(String::from);
    let scenario = build_casting("spell.dc = 12; spell.max_secondary = 3; situation.chanters = 9", &members.each_ref());
    assert_near(solve_tally(&scenario, "secondary_damage").mean.value, 3.0, 1e-12);
    assert_contains(&join_caveats(&scenario), &["room for 2 chanters"]);
}
