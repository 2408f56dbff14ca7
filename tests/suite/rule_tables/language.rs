//! The meaning of each construct, by the tables and by their script, against values worked out by formula.

use itertools::Itertools;
use spellodds::engine::{Method, Options};
use spellodds::study::{Measure, StudyQuery, compute_row_chances};

use super::support::*;
use crate::support::*;

const KEYS: &str = "[keys]
spell.tier = 3
spell.burn = '1d4+1'
spell.school = { value = 'ice', choices = ['fire', 'ice', 'storm'] }
caster.favourite = { value = 'ice', choices = ['none', 'ice'] }
caster.tier = -2
caster.blessed = true
[[after]]
when = '0 and (spell.tier + caster.tier + blessed + burn or school == favourite)'";

#[track_caller]
fn assert_values(cases: &[(&str, f64)]) {
    for &(expression, mean) in cases {
        let text =
            format!("tallies = ['amount']\n{KEYS}\n[cast]\ndo = ['let value = {expression}', 'amount += value + 100']");
        assert_means(&text, "", &[("amount", 100.0 + mean)]);
    }
}

#[test]
fn arithmetic_follows_dice_notation() {
    assert_values(&[
        ("2 + 3 * spell.tier", 11.0),
        ("caster.tier / 4", -1.0),
        ("Spell.Tier x 2 − 1", 5.0),
        ("2(spell.tier + 1)", 8.0),
        ("spell.tier / 2 * 2", 2.0),
        ("7 / spell.tier * 100 / 50", 4.0),
        ("spell.tier * 1.5", 4.0),
        ("ceil(spell.tier / 2)", 2.0),
        ("floor(spell.tier / 2 + spell.tier / 2)", 3.0),
        ("round(spell.tier / caster.tier)", -1.0),
        ("ceil(max(spell.tier / caster.tier, -5))", -1.0),
        ("ceil((spell.tier)d2 / 2)", 2.5),
        ("min(spell.tier, 9, 2) - -1", 3.0),
        ("choose(spell.tier..0) + choose(1..5)", 4.0),
    ]);
}

#[test]
fn conditions_are_one_or_zero() {
    assert_values(&[
        ("not spell.tier == 2", 1.0),
        ("not 0 and 0", 0.0),
        ("1 or 1 and 0", 1.0),
        ("(spell.tier and caster.tier) + blessed", 2.0),
        ("spell.tier = 3", 1.0),
        ("if(blessed, 5, 1 / (spell.tier - 3))", 5.0),
        ("if(d2 == 1, d6, 0)", 1.75),
        ("(school == ICE) + 2 * (fire == school) + 4 * (school == favourite) + 8 * (school < storm)", 13.0),
    ]);
}

#[test]
fn expressions_stand_for_the_numbers_of_dice() {
    assert_values(&[
        ("(spell.tier)d6", 10.5),
        ("(spell.tier) D6 + 1W4[fire]", 13.0),
        ("(caster.tier)d6 + (1d2 - 2)d6", 0.0),
        ("(1d4)d6", 8.75),
        ("d(spell.tier + 1)", 2.5),
        ("6d6cs>=(spell.tier + 2)", 2.0),
        ("2d6kh(blessed)", 161.0 / 36.0),
        ("2d6kh(caster.tier)", 0.0),
        ("d6min(spell.tier)", 4.0),
        ("d6rr<=(spell.tier)", 5.0),
        ("d{0, (caster.tier)}", -1.0),
        ("d4!(>=spell.tier) > 2", 0.5),
        ("2d6 >= spell.tier", 35.0 / 36.0),
        ("burn * burn", 12.25),
        ("4dF + d%", 50.5),
    ]);
}

/// Compares the joint distribution of the statistics with that of listing every roll of four d4.
#[test]
fn face_statistics_match_brute_force() {
    type Modify = fn(Vec<i64>) -> Vec<i64>;
    let pools: [(&str, Modify); 4] = [
        ("4d4", |faces| faces),
        ("4d4kh3cs>=3", |faces| faces[1..].into()),
        ("4d4min2dh1", |faces| faces[..3].iter().map(|&face| face.max(2)).collect()),
        ("4d4kl3max2", |faces| faces[..3].iter().map(|&face| face.min(2)).collect()),
    ];
    for (pool, modify) in pools {
        let rolls =
            (0..4).map(|_| 1..=4).multi_cartesian_product().map(|faces| modify(faces.into_iter().sorted().collect()));
        let products = rolls.map(|faces| {
            let matches = faces.iter().counts().into_values().max().unwrap() as i64;
            let count = faces.iter().filter(|face| [1, 3].contains(*face)).count() as i64;
            (faces.iter().sum::<i64>() * matches + faces[faces.len() - 1] * count + faces[0] * matches) as f64
        });
        let effect = "amount += natural * matches + highest * count(1, 3) + lowest * matches";
        let text = format!("tallies = ['amount']\n[cast]\nroll = '{pool} + d6'\nrows = [{{ do = '{effect}' }}]");
        assert_means(&text, "", &[("amount", products.sum::<f64>() / 256.0)]);
    }
}

#[test]
fn face_statistics_follow_rerolls_and_explosions() {
    for (roll, value, mean) in [
        ("2d6!", "count(6)", 0.4),
        ("2d6!", "lowest == 1", 0.36),
        ("2d6!kh2", "matches == 2 and highest == 6", 1.0 - 25.0 / 36.0 - 50.0 / 216.0),
        ("d6!!", "highest > 12", 1.0 / 36.0),
        ("2d6ro1", "count(1)", 1.0 / 18.0),
        ("2d6kl1ro1", "lowest == 1", 11.0 / 216.0),
        ("20d10cs>=8df=1", "total + count(1)", 6.0),
        ("d66", "natural == 66", 1.0 / 36.0),
        ("(0)d6 + d20", "natural + highest + lowest + matches + count(1+)", 0.0),
        ("7", "natural + total", 7.0),
        ("3 + if(0, d4, 0) + d20 + d6", "natural", 10.5),
        ("(d2)d6", "matches", 1.0 + 1.0 / 12.0),
    ] {
        let text = format!("tallies = ['amount']\n[cast]\nroll = '{roll}'\nrows = [{{ do = 'amount += {value}' }}]");
        assert_means(&text, "", &[("amount", mean)]);
        let scenario = build_tables(&text, "");
        let sampled = get_tally_odds(&scenario, &compute_answer(&scenario, Method::Dice, 5_000), "amount");
        assert_near(sampled.mean.value, mean, 5.0 * (sampled.sd + 0.1) / 5_000_f64.sqrt());
    }
}

#[test]
fn casting_time_can_be_a_key() {
    assert_means(
        "tallies = ['rounds']\nkeys.spell.time = 3\ncast.do = 'rounds += time'",
        "spell.time = 4",
        &[("rounds", 4.0)],
    );
}

#[test]
fn natural_reads_the_first_dice_of_a_key() {
    let text = "keys.caster.die = '1d8+10'\n[cast]\nroll = 'die + d4'\nrows = [{ natural = 8, do = 'success' }, {}]";
    assert_means(text, "", &[("success", 0.125)]);
}

#[test]
fn called_table_reads_and_restores_the_callers_roll() {
    let text = "tallies = ['before', 'inner', 'later']
        [cast]
        roll = 'd4'
        rows = [{ do = ['roll other', 'later += total * natural'] }]
        [tables.other]
        do = ['before += total', 'roll noise']
        roll = 'natural + d20'
        rows = [{ do = 'inner += total - natural' }]
        [tables.noise]
        roll = 'd6'
        rows = [{ total = 1, do = 'roll noise' }, { natural = '2+' }]";
    assert_means(text, "", &[("before", 2.5), ("inner", 2.5), ("later", 7.5)]);
}

const ROLL_TWICE: &str = "tallies = ['omens']
    [cast]
    do = 'roll surge'
    [tables.surge]
    roll = 'd10'
    rows = [
      { total = '1-4', do = 'omens' },
      { total = '5-9' },
      { total = 10, label = 'Roll twice more', do = ['roll surge', 'roll surge'] },
    ]";

#[test]
fn table_that_rolls_twice_more_is_a_branching_process() {
    assert_means(ROLL_TWICE, "", &[("omens", 0.4 / 0.8)]);
}

/// Each roll leads to 0.05 + 2 × 0.025 others on average.
#[test]
fn additions_after_a_recursive_roll_stay_exact() {
    let rows = "{ total = 1, do = ['roll cast', 'success += total', 'roll cast'] }, { total = '2-3', do = ['roll cast', 'backlash += d3'] }";
    let text = format!("[cast]\nroll = 'd40'\nrows = [{rows}, {{}}]");
    assert_means(&text, "", &[("success", 0.025 / 0.9), ("backlash", 0.1 / 0.9)]);
}

#[test]
fn counter_changes_after_a_recursive_roll_run_as_it_returns() {
    let text = "tallies = ['depth']\ncounters.level = {}\n[cast]\nroll = 'd10'
        rows = [{ total = 1, do = ['roll cast', 'level += 1', 'depth += level * total'] }, {}]";
    // With n recursive rolls, the sum is n (n + 1) / 2, whose mean is p / (1 - p)².
    assert_means(text, "", &[("depth", 0.1 / 0.81)]);
}

#[test]
fn row_counts_once_in_a_casting_that_repeats_it() {
    let tables = compute_row_chances(&build_tables(ROLL_TWICE, "plan.casts = 2"), &Options::default()).unwrap();
    // The chance `q` of missing a row of chance `p` solves q = (0.9 - p) + 0.1 q².
    let reach = |chance: f64| 1.0 - (1.0 - (1.0 - 0.4 * (0.9 - chance)).sqrt()) / 0.2;
    assert!(tables[1].is_exact);
    for (row, expected) in tables[1].rows.iter().zip_eq([reach(0.4), reach(0.5), 0.1]) {
        assert_near(row.per_casting.unwrap(), expected, 1e-12);
        assert_near(row.first_casting.unwrap(), expected, 1e-12);
    }
}

#[test]
fn row_chances_follow_the_counters_and_span_batches() {
    let rows = (1..=40).map(|total| format!("{{ total = {total}, do = 'strain += 1' }}")).join(",");
    let text =
        format!("counters.strain = {{}}\n[cast]\nroll = 'd40'\nrows = [{rows}]\n[[after]]\nwhen = 'strain >= 3'");
    let tables = compute_row_chances(&build_tables(&text, "plan.casts = 4"), &Options::default()).unwrap();
    tables[0].rows.iter().for_each(|row| assert_near(row.per_casting.unwrap(), 0.025, 1e-12));
    assert_eq!([tables[1].rows[0].first_casting, tables[1].rows[0].per_casting], [Some(0.0), Some(0.5)]);
}

#[test]
fn counters_clamp_after_each_change_and_rest_from_earlier_values() {
    let text = "tallies = ['first', 'second']
        keys.caster.cap = 5
        [counters]
        left = { start = 9, max = 'cap', long_rest = 'right' }
        right = { min = -3, long_rest = 'left', short_rest = 7 }
        [cast]
        do = ['first += left', 'second += right + 3', 'left += 9', 'left -= 1', 'right -= 9', 'first += -4']";
    // Day 1 starts at (5, 0) and ends at (4, -3). Day 2 starts at (0, 4).
    assert_means(text, "plan.days = 2", &[("first", 5.0), ("second", 10.0)]);
    assert_means(text, "plan.casts = 2; plan.short_rest_every = 1", &[("first", 9.0), ("second", 13.0)]);
}

#[test]
fn each_spell_has_its_own_counter_with_its_own_keys() {
    let text = "keys.spell.uses = 1
        counters.left = { each_spell = true, start = 'uses', max = 'uses', long_rest = 'left + uses - 1' }
        [cast]
        requires = 'left'
        do = ['success', 'left -= 1']";
    let settings = "spells.ward.uses = 1; spells.bolt.uses = 3; plan.casts = 8; plan.days = 2";
    assert_means(text, settings, &[("attempts", 1.0 + 3.0 + 2.0)]);
    assert_means(text, &format!("{settings}; plan.min_left = 2"), &[("attempts", 2.0 + 2.0)]);
}

#[test]
fn day_and_trial_end_once_the_casting_is_resolved() {
    for (effect, attempt_count) in
        [("end_day", 2.0), ("doom", 2.0), ("doom += 0", 6.0), ("end_trial", 1.0), ("ruin", 1.0)]
    {
        let text = format!(
            "[cast]\ndo = ['{effect}', 'roll again']\n[[after]]\ndo = 'success'
            [tables.again]\nroll = 'd6'\nrows = [{{ total = 1, do = 'roll again' }}, {{ total = '2+', do = 'backlash' }}]"
        );
        let expected = ["attempts", "success", "backlash"].map(|name| (name, attempt_count));
        assert_means(&text, "plan.casts = 3; plan.days = 2", &expected);
    }
}

#[test]
fn after_entries_run_once_in_order_and_read_what_let_set() {
    let text = "counters.heat = {}
        [cast]
        roll = 'd4'
        rows = [{ do = 'let margin = total - 3' }]
        [[after]]
        when = 'heat'
        do = 'backlash'
        [[after]]
        when = 'margin < 0'
        do = 'heat = 1'
        [[after]]
        when = 'heat'
        do = ['success', 'heat = 0']";
    assert_means(text, "plan.casts = 2", &[("backlash", 0.0), ("success", 1.0)]);
}

#[test]
fn first_doom_has_the_label_of_its_row() {
    let text = r#"[cast]
        roll = 'd10'
        rows = [
          { total = 1, label = "Demon's due", do = ['roll noise', 'doom += d2'] },
          { total = '2-3', do = 'doom' },
          { total = '4+' },
        ]
        [tables.noise]
        roll = 'd6'
        rows = [{ total = 1, label = 'Again', do = 'roll noise' }, { total = '2+' }]
        [[after]]
        when = 'd2 == 1'
        label = 'Fate'
        do = 'doom'"#;
    for scenario in build_both(text, "") {
        for (cause, expected) in [("demon_s_due", 0.1), ("other", 0.2), ("fate", 0.35)] {
            let measure = Measure::new(scenario.manual(), &format!("doom.by.{cause}")).unwrap();
            let query = StudyQuery { measures: vec![measure], export_tallies: Default::default() };
            assert_near(
                query.evaluate(&scenario, &Options::default()).unwrap().estimates[0].unwrap().value,
                expected,
                1e-12,
            );
        }
    }
}

#[test]
fn names_that_scripts_reserve_convert() {
    let text = "name = 'A \"quoted\" ${name}'\ntallies = ['Überschuss']\nkeys.spell.default = 2\nkeys.'größe'.len = 3
        [counters]\nnew = { each_spell = true, long_rest = 1 }\nstep = {}\n'kälte' = {}
        [cast]\ndo = ['new += default', 'step += len', 'kälte += 1', 'roll Ärger']
        [tables.'Ärger']\nrows = [{ label = 'a \"b\" \\ ${c}', do = 'überschuss += new + step + Kälte' }]";
    assert_means(text, "", &[("überschuss", 6.0)]);
}
