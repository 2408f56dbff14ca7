//! The HP, falls and deaths of Formula's named secondaries.

use itertools::iproduct;
use spellodds::engine::Method;
use spellodds::scenario::Scenario;

use crate::support::*;

/// A level 1 formula that nobody can pass, and a primary whom it cannot hurt.
const CERTAIN_FAILURE: &str = "system = 'formula'; spell.level = 1; spell.dc = 30; spell.max_secondary = 3; \
                               spell.backlash = 0; spell.fright_days = 0; spell.secondary_backlash = 2";

#[test]
fn secondary_who_dies_of_exhaustion_is_counted_apart_from_the_primary() {
    let scenario = Scenario::load(resolve_project_path("tests/data/faults/studies/secondary-dies.toml")).unwrap();
    for tally in ["secondary_doom", "secondary_ruin"] {
        assert_near(solve_tally(&scenario, tally).chance.value, 0.589_407_398_6, 1e-10);
    }
    assert_eq!(solve_tally(&scenario, "ruin").chance.value, 0.0);
}

#[test]
fn every_report_of_doom_says_whose_it_is() {
    let directory = TestDirectory::new();
    let file = resolve_project_path("tests/data/faults/studies/secondary-dies.toml");
    directory.write("dies.toml", std::fs::read(file).unwrap());
    directory.write("list.csv", "Name,DC\nWard,17\n");
    let commands = [
        "run dies.toml --method exact",
        "compare dies.toml --method exact",
        "sweep dies.toml --vary spell.dc=15..16 --measure ruin",
        "tune dies.toml --vary spell.dc=15..16 --least ruin",
        "levers dies.toml --measure ruin",
        "best dies.toml --method exact",
        "book list.csv --base dies.toml --measure ruin",
    ];
    for (command, format) in iproduct!(commands, ["text", "markdown"]) {
        assert_contains(&directory.run_ok(&format!("{command} --format {format}")), &["the primary caster's alone"]);
    }
}

#[test]
fn each_secondary_rolls_their_own_failure_damage() {
    let scenario = parse_scenario(&format!(
        "{CERTAIN_FAILURE}; spell.failure_damage = '1d10'; spell.failure_exhaustion = 0; secondary = [{{ hp = 5 }}, {{ hp = 5 }}]"
    ));
    // With 2 of backlash, 3 or more on the d10 fells and 8 or more kills.
    let doom = solve_tally(&scenario, "secondary_doom");
    assert_near(doom.chance.value, 1.0 - 0.2 * 0.2, 1e-12);
    assert_near(doom.mean.value, 1.6, 1e-12);
    assert_near(solve_tally(&scenario, "secondary_ruin").chance.value, 1.0 - 0.7 * 0.7, 1e-12);
    assert_eq!(solve_tally(&scenario, "secondary_damage").mean.value, 4.0);
}

#[test]
fn fallen_secondary_is_not_replaced_and_returns_after_the_long_rest() {
    let scenario = parse_scenario(&format!(
        "{}; spell.failure_exhaustion = 0; secondary = [{{ hp = 4 }}, {{ hp = 4 }}]; situation.chanters = 5; plan = {{ casts = 3, days = 2 }}",
        CERTAIN_FAILURE.replace("max_secondary = 3", "max_secondary = 1")
    ));
    // The first secondary falls in each day's second casting, and nobody suffers the third's backlash.
    for (tally, expected) in
        [("attempts", 6.0), ("secondary_doom", 2.0), ("secondary_ruin", 0.0), ("secondary_damage", 8.0)]
    {
        assert_near(solve_tally(&scenario, tally).mean.value, expected, 1e-12);
    }
}

/// A third day of 13 castings is never reached, but makes the rules keep explicit HP.
#[test]
fn saturated_and_deferred_hp_give_the_odds_of_explicit_hp() {
    let spells = [
        "spell.failure_damage = '1d6'",
        "spell.failure_damage = '1d4-2'",
        "spells.a.failure_damage = '1d4'; spells.b.failure_damage = 3",
        "spells.a.failure_damage = '1d4'; spells.b.failure_damage = '1d3 x 2'",
    ];
    for (spell, hp, exhaustion) in iproduct!(spells, [3, 9, 22], [0, 3]) {
        let [reduced, explicit] = ["3", "[3, 3, 13]"].map(|casts| {
            let scenario = parse_scenario(&format!(
                "system = 'formula'; spell.level = 1; spell.dc = 11; spell.max_secondary = 2; spell.backlash = 1; \
                 spell.secondary_backlash = 1; spell.failure_exhaustion = 1; spell.fright_days = 0; {spell}; \
                 rules = {{ successes = 1, failures = 1 }}; plan = {{ casts = {casts}, days = 2 }}; caster.hp = 12; \
                 secondary = [{{ hp = {hp}, exhaustion = {exhaustion}, bonus = 4 }}, {{ hp = 7, lapse = 0.25 }}]"
            ));
            compute_answer(&scenario, Method::Exact, 1).tallies
        });
        for (actual, expected) in reduced.iter().zip(&explicit) {
            assert_near(actual.mean.value, expected.mean.value, 1e-11);
            assert_near(actual.sd, expected.sd, 1e-7);
            assert_eq!((actual.min, actual.max), (expected.min, expected.max), "{spell}, {hp} HP, {:?}", actual.tally);
        }
    }
}

#[test]
fn party_level_applies_only_to_those_without_a_level_or_proficiency() {
    let scenario = parse_scenario(
        "system = 'formula'; party.level = 17; caster.proficient = 'Arcana'; \
         spell = { level = 1, dc = 13, max_secondary = 3, checks = ['Int (Arcana)', 'Int (Nature)', 'Int (History)', 'Int (Religion)'] }; \
         secondary = [{ name = 'A', proficient = 'Nature' }, { name = 'B', proficient = 'History', level = 5 }, \
         { name = 'C', proficient = 'Religion', proficiency = 1 }]; rules.successes = 4",
    );
    let summary = scenario.summarize_spells().remove(0).unwrap();
    assert_contains(
        &summary,
        &["Arcana at +6", "A rolls Nature at +6", "B rolls History at +3", "C rolls Religion at +1"],
    );
}

#[test]
fn lever_of_a_secondary_starts_from_the_party_level() {
    let directory = TestDirectory::with_examples();
    let rows = directory
        .run_csv("levers scenarios/formula-party.toml --set plan.casts=1 --set plan.days=1 --set party.level=9");
    let row = rows.iter().find(|row| row["key"] == "secondary.1.proficiency").unwrap();
    assert_eq!(row["from"], "4");
}

#[test]
fn causes_of_doom_are_exhaustion_before_damage() {
    let directory = TestDirectory::new();
    let fail = "--set spell.dc=30 --set spell.backlash=1d4 --set caster.hp=4 --vary caster.exhaustion=0,5";
    let rows =
        directory.run_csv(&format!("sweep spell.toml {fail} --measure doom.by.damage --measure doom.by.exhaustion"));
    for (exhaustion, cause, expected) in
        [("0", "damage", 0.25), ("0", "exhaustion", 0.0), ("5", "damage", 0.0), ("5", "exhaustion", 1.0)]
    {
        let row = rows
            .iter()
            .find(|row| row["caster.exhaustion"] == exhaustion && row["tally"] == format!("doom.by.{cause}"));
        assert_near(parse_number(row.unwrap(), "value"), expected, 1e-12);
    }
}
