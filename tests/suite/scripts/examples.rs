//! The example scripts, against independently computed values.

use super::support::{assert_mean, load_example, load_retired_example};
use crate::support::*;

const ONCE: [(&str, &str); 2] = [("plan.casts", "1"), ("plan.days", "1")];

/// The chance of each number of hits, by the binomial formula.
fn binomial_pmf(dice: i32, chance: f64) -> impl Iterator<Item = (i32, f64)> {
    let ways = move |hits: i32| (0..hits).map(|index| f64::from(dice - index) / f64::from(index + 1)).product::<f64>();
    (0..=dice).map(move |hits| (hits, ways(hits) * chance.powi(hits) * (1.0 - chance).powi(dice - hits)))
}

#[test]
fn hits_and_drain() {
    let once = load_retired_example("hits-and-drain.toml", &ONCE);
    assert_mean(&once, "success", 0.953_724_202_7);
    assert_mean(&once, "strain", 0.979_796_440_2);

    let large = [("caster.dice", "30"), ("caster.resist", "30"), ("situation.foe", "30"), ("spell.force", "12")];
    let beats = |hits: i32| {
        binomial_pmf(30, 1.0 / 3.0).filter(|&(foe, _)| hits.min(12) > foe).map(|(_, chance)| chance).sum::<f64>()
    };
    let success: f64 = binomial_pmf(30, 1.0 / 3.0).map(|(hits, chance)| chance * beats(hits)).sum();
    assert_mean(&load_retired_example("hits-and-drain.toml", &[&ONCE[..], &large].concat()), "success", success);
}

/// Year Zero's published chances, for three dice that are pushed.
#[test]
fn a_pushed_pool() {
    for (need, published) in [(1, 0.6651), (2, 0.2230), (3, 0.0285)] {
        let pool =
            load_example("pushed-pool.toml", &[ONCE[0], ("caster.dice", "3"), ("spell.need", &need.to_string())]);
        assert_near(solve_tally(&pool, "success").chance.value, published, 5e-5);
        // Each die has two tries at a six.
        assert_mean(
            &pool,
            "success",
            binomial_pmf(3, 11.0 / 36.0).filter(|&(sixes, _)| sixes >= need).map(|(_, chance)| chance).sum(),
        );
    }
    // With no six among five dice, all five are pushed.
    assert_mean(
        &load_example("pushed-pool.toml", &[ONCE[0], ("caster.will", "5")]),
        "will_burnt",
        (5.0_f64 / 6.0).powi(6),
    );
}

/// The published chances of the better of an exploding d4 and d6.
#[test]
fn a_wild_die() {
    for (target, success) in [("4", 0.625), ("6", 31.0 / 96.0), ("8", 111.0 / 576.0)] {
        let wild = load_example("wild-die.toml", &[ONCE[0], ("caster.skill", "1d4!"), ("spell.target", target)]);
        assert_mean(&wild, "success", success);
        assert_mean(&wild, "backlash", 1.0 / 24.0);
    }
}

#[test]
fn a_spell_check() {
    let once = load_retired_example("spell-check.toml", &ONCE);
    for (band, faces) in [("lost", 7.0), ("flicker", 2.0), ("flame", 6.0), ("blaze", 5.0)] {
        assert_mean(&once, band, faces / 20.0);
    }
    // The first natural 1 marks on a 1, and the second on a 1 or 2.
    let twice = load_retired_example("spell-check.toml", &[("plan.casts", "2"), ONCE[1]]);
    assert_mean(&twice, "doom", 0.05 * 0.1 + 0.05 * (0.95 * 0.1 + 0.05 * 0.2));
}

#[test]
fn a_mishap_table() {
    // Of 36 rolls of two dice, ten have one 1, and one has two, which moves the table up by a row.
    let once = load_retired_example("mishap-table.toml", &ONCE);
    for (result, with_one, with_two) in
        [("omen", 18.0, 12.0), ("burn", 12.0, 12.0), ("silence", 5.0, 5.0), ("door", 1.0, 7.0)]
    {
        assert_mean(&once, result, (10.0 * with_one + with_two) / 36.0 / 36.0);
    }
}

/// The dice game Pig, whose turn is lost 62.4541% of the time when the player holds at 20.
#[test]
fn pushing_your_luck() {
    assert_near(solve_tally(&load_example("push-your-luck.toml", &[]), "backlash").chance.value, 0.624_541, 1e-6);
    // No way of playing banks more, and best play finds that from a plan that stops too soon.
    let directory = TestDirectory::with_examples();
    let best = directory.run_csv(
        "best scenarios/push-your-luck.toml --most power.mean --risk none --set plan.release_at=5 --trials 1000",
    );
    assert_near(
        parse_number(&best[0], "goal"),
        solve_tally(&load_example("push-your-luck.toml", &[]), "power").mean.value,
        1e-9,
    );
}

#[test]
fn glog_doubles_and_triples() {
    let glog = load_retired_example("glog.toml", &[("plan.casts", "1"), ("plan.days", "1")]);
    assert_mean(&glog, "backlash", 5.0 / 12.0);
    assert_mean(&glog, "doom", 1.0 / 36.0);
    assert_mean(&glog, "sum", 10.5);
}

#[test]
fn the_first_wild_surge() {
    assert_mean(
        &load_retired_example(
            "wild-surge.toml",
            &[("plan.casts", "20"), ("plan.days", "1"), ("plan.stop_on_surge", "yes")],
        ),
        "attempts",
        5.293584586,
    );
}

#[test]
fn roll_to_cast_skips_once_the_spell_is_lost() {
    let one_spell = load_retired_example("roll-to-cast.toml", &[("caster.spells", "1"), ("plan.days", "1")]);
    assert_mean(&one_spell, "attempts", 1.0 + 0.6 + 0.36);
}

/// Each of three named spells has two castings, and the second is made only if the first succeeds.
#[test]
fn roll_to_cast_never_recasts_a_lost_named_spell() {
    let directory = TestDirectory::with_examples();
    let spells = "spells = { light = { tier = 1 }, web = { tier = 2 }, fly = { tier = 3 } }";
    directory.write("named.toml", format!("system = 'scenarios/scripts/roll-to-cast.rhai'\nplan.casts = 6\n{spells}"));
    let compute_mean = |options: &str| {
        parse_number(&directory.run_csv(&format!("run named.toml --method exact {options}"))[0], "mean")
    };
    let chances = [0.65, 0.6, 0.55];
    let successes: f64 = chances.iter().map(|chance| chance + chance * chance).sum();
    assert_near(compute_mean("--tally success"), successes, 1e-12);
    assert_near(compute_mean("--tally success --set plan.days=2"), 2.0 * successes, 1e-12);
    assert_near(
        compute_mean("--tally exhaustion"),
        chances.iter().map(|chance| 1.0 - chance * chance).product(),
        1e-12,
    );
}

#[test]
fn every_example_is_exact_as_it_stands() {
    for name in ["pushed-pool", "wild-die", "push-your-luck", "strain"] {
        assert!(solve_tally(&load_example(&format!("{name}.toml"), &[]), "success").chance.value > 0.3, "{name}");
    }
}
