//! Scenario files in other encodings and spellings, and invalid ones.

use crate::support::*;

const VALID_SCENARIO: &str = "system = \"flux\"\n\n[caster]\nlevel = 3\n\n[plan]\ncasts = 4\nsame_spell = true\n";

#[test]
fn encodings_and_spellings_give_the_same_result() {
    let directory = TestDirectory::new();
    let run = |bytes: Vec<u8>| {
        directory.write("f.toml", bytes);
        directory.run_ok("run f.toml --method exact --format csv")
    };
    let expected = run(VALID_SCENARIO.into());
    for variant in [
        format!("\u{feff}{}", VALID_SCENARIO.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{VALID_SCENARIO}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        VALID_SCENARIO
            .replace("system = \"flux\"", "System = \"Flux\"")
            .replace("[caster]\nlevel", "[Caster]\nLEVEL")
            .into(),
        VALID_SCENARIO
            .replace('3', "\"3\"")
            .replace('4', "4.0")
            .replace("same_spell = true", "same-spell = \"Yes\"")
            .into(),
        encoding_rs::WINDOWS_1252.encode(&format!("# café\n{VALID_SCENARIO}")).0.into(),
    ] {
        assert_eq!(run(variant), expected);
    }
}

#[test]
fn errors_name_their_location_and_cause() {
    let directory = TestDirectory::new();
    for (original, replacement, expected) in [
        ("level", "levle", &["f.toml:4:1", "^^^^^", "did you mean `caster.level`"][..]),
        ("level = 3", "level = 0", &["f.toml:4:9", "from 1 to 1,000"]),
        ("level = 3", "level = 3.5", &["not a whole number"]),
        ("level = 3", "level = nan", &["not a whole number"]),
        ("level = 3", "level = 99999999999999999999", &["f.toml:4", "too large"]),
        ("level = 3", "level = [3]", &["a list is not allowed"]),
        ("level = 3", "", &["`caster.level` is required"]),
        ("level = 3", "level = 3\nLevel = 4", &["f.toml:5", "given twice"]),
        ("casts", "level", &["`plan.level`", "did you mean `caster.level`"]),
        ("casts = 4", "casts = []", &["at least 1"]),
        ("casts = 4", "casts = [1, -1]", &["plan.casts.2"]),
        ("casts = 4", "casts = 1000\ndays = 1001", &["limit of 1,000,000"]),
        ("[plan]", "[plans]", &["unknown table", "did you mean `plan`"]),
        ("[plan]", "[learn]", &["unknown table"]),
        ("\"flux\"", "“flux”", &["f.toml:1", "curly"]),
        ("\"flux\"", "flux", &["quotes"]),
        ("\"flux\"", "\"flax\"", &["did you mean `flux`"]),
        ("system", "sytem", &["did you mean `system`"]),
        ("true", "true\n[rules]\nflux_table = { 1 = \"chain\" }", &["f.toml:10", "top row"]),
        (VALID_SCENARIO, "", &["empty"]),
    ] {
        directory.write("f.toml", VALID_SCENARIO.replace(original, replacement));
        directory.assert_fails("run f.toml", expected);
    }
    directory.assert_fails("run .", &["directory"]);
    directory.assert_fails("run missing.toml", &["missing.toml"]);
}

#[test]
fn cross_key_constraints_are_enforced() {
    let directory = TestDirectory::new();
    for (assignment, expected) in [
        ("spell.backlash_exhaustion=1", "requires `spell.backlash`"),
        ("spell.backlash=1d6 --set spell.max_secondary=1", "requires `spell.secondary_backlash`"),
        ("spell.failure_damage=1d6", "requires `spell.failure_exhaustion`"),
        ("spell.failure_damage=1d6 --set spell.failure_exhaustion=0", "requires `spell.fright_days`"),
        ("learn.source=research", "`learn.attempts` is required"),
        ("spell.checks.1.roll=Luck", "six abilities"),
        ("caster.lapse=1/0", "divides by zero"),
    ] {
        directory.assert_fails(&format!("run spell.toml --set {assignment}"), &[expected]);
    }
    for (text, expected) in [
        ("system = 'mythos-earth'", "`spell.failure_harms` is required"),
        ("system = 'mythos-earth'\nspell.failure_harms = true\n[learn]", "`learn.attempts` is required"),
        (
            "system = 'mythos-earth'\nspell.failure_harms = true\ncaster = { insanity = 3, insanity_limit = 3 }",
            "must be above",
        ),
        ("system = 'cthulhu'\ncaster.pow = 50", "if only as 0"),
        ("system = 'emergency'\nspell.level = 1", "`situation.breach` is required"),
        (
            "system = 'emergency'\nspell.level = 1\nsituation.breach = 1\nplan.ritual = true",
            "`situation.doze` is required in a ritual",
        ),
    ] {
        directory.write("f.toml", text);
        directory.assert_fails("run f.toml", &[expected]);
    }
}

#[test]
fn includes_are_read_first_and_relative_to_their_file() {
    let directory = TestDirectory::new();
    directory.write("parts/caster.toml", "include = 'bonus.toml'\nspell.dc = 20\nplan.casts = [5, 5]");
    directory.write("parts/bonus.toml", "caster.bonus = 4");
    directory.write("f.toml", "include = ['spell.toml', 'parts/caster.toml']\nspell.dc = 15\nplan.casts = [1]");
    let row = &directory.run_csv("run f.toml --method exact --tally success")[0];
    assert_eq!(row["scenario"], "f");
    assert_near(parse_number(row, "mean"), compute_three_of_five(15, 4), 1e-14);

    directory.write("parts/bonus.toml", "caster.bonis = 4");
    directory.assert_fails("run f.toml", &["bonus.toml:1"]);
    directory.write("parts/bonus.toml", "include = ['../f.toml']");
    directory.assert_fails("run f.toml", &["cycle"]);
}

#[test]
fn invalid_options_are_rejected() {
    let directory = TestDirectory::new();
    for (arguments, expected) in [
        ("run spell.toml --trials 0", "from 1"),
        ("run spell.toml --trials 1.5", "whole number"),
        ("run spell.toml --trials NaN", "whole number"),
        ("run spell.toml --trials 1e30", "limit"),
        ("run spell.toml --precision 0", "limit"),
        ("run spell.toml --threads 0", "--threads"),
        ("run spell.toml --width 5", "60mm"),
        ("run spell.toml --set spell.dc", "KEY=VALUE"),
        ("run spell.toml --tally dmage", "did you mean `damage`"),
        ("compare --set spell.nothing=1", "unknown key"),
        ("sweep spell.toml --vary spell.dc=20..10", "backwards"),
        ("sweep spell.toml --vary spell.dc=1..9:0", "above 0"),
        ("sweep spell.toml --vary spell.dc=1..99999999999", "limit"),
        ("sweep spell.toml --vary spell.dc=1..999 --vary caster.bonus=1..999", "limit"),
        ("sweep spell.toml --vary spell.dc=1 --vary spell.dc=2", "twice"),
        ("sweep spell.toml --vary spell.min_secondary=0..1", "with Fewest secondaries 1"),
        ("replay spell.toml --format csv", "text"),
    ] {
        directory.assert_fails(arguments, &[expected]);
    }
}

#[test]
fn x_multiplies_in_a_cthulhu_cost_and_is_ambiguous_in_other_dice() {
    let sorcerer = parse_scenario("system = 'cthulhu'; spell.mp_cost = '1d6x5'; caster = { pow = 200, npc = true }");
    assert_near(solve_tally(&sorcerer, "mp").mean.value, 17.5, 1e-12);
    TestDirectory::new().assert_fails("run spell.toml --set spell.backlash=1d6x5", &["`spell.backlash`"]);
}
