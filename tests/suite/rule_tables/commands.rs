//! Rule tables on the command line.

use super::support::read_project_file;
use crate::support::*;

fn create_directory_with(name: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    for file in [format!("{name}.rules.toml"), format!("{name}.toml")] {
        directory.write(&file, read_project_file(&format!("tests/data/tables/{file}")));
    }
    directory
}

#[test]
fn run_prints_each_row_with_its_chance() {
    let report = create_directory_with("ember").run_ok("run ember.rules.toml --method exact");
    assert_contains(
        &report,
        &["Casting: d20 + bonus - tier", "10+ Cast success 65.0%", "5-6 Marked corruption += 1 1.7%"],
    );
}

#[test]
fn run_states_a_tables_own_effects_and_a_first_casting_that_differs() {
    let report = create_directory_with("spell-check").run_ok("run spell-check.toml --method exact");
    assert_contains(&report, &["First, whatever the row: boost = 0, roll offering.", "First casting Per casting"]);
}

#[test]
fn replay_names_each_roll_and_row() {
    let replay = create_directory_with("ember").run_ok("replay ember.toml --until damage");
    let phrases =
        ["natural 1: Mishap (natural 1)", "Mishap, d6 =", "Burned (1-4)", "damage += (tier)d6 (+", "requires not lost"];
    assert_contains(&replay, &phrases);
}

#[test]
fn new_tables_run_and_convert_to_a_script_with_the_same_odds() {
    let directory = TestDirectory::new();
    directory.write("mine.rules.toml", directory.run_ok("new tables"));
    directory.write("mine.rhai", directory.run_ok("new script --from mine.rules.toml"));
    let options = "--method exact --set plan.casts=3 --set plan.days=2 --tally damage";
    let [tables, script] =
        ["mine.rules.toml", "mine.rhai"].map(|file| directory.run_csv(&format!("run {file} {options}")));
    assert_eq!(tables[0]["scenario"], "mine");
    assert_near(parse_number(&tables[0], "mean"), parse_number(&script[0], "mean"), 1e-12);
    directory.assert_fails("new script --from spell.toml", &["is not a system of rule tables"]);
    directory.assert_fails("new flux --from mine.rules.toml", &["only `script`"]);
}

#[test]
fn best_play_tries_each_row_and_integer() {
    let directory = TestDirectory::new();
    let rows =
        "[{ label = 'Hold' }, { label = 'Bet', do = 'power += choose(0..3)' }, { when = '0', do = 'power += 9' }]";
    directory.write("bet.rules.toml", format!("tallies = ['power']\n[cast]\nchoose = true\nrows = {rows}"));
    directory.write("bet.rhai", directory.run_ok("new script --from bet.rules.toml"));
    for file in ["bet.rules.toml", "bet.rhai"] {
        let best = directory.run_csv(&format!("best {file} --most power.mean --risk none --trials 100"));
        assert_eq!(parse_number(&best[0], "goal"), 3.0);
    }
}

#[test]
fn file_saved_on_windows_gives_the_same_odds() {
    let directory = create_directory_with("spell-check");
    let expected = directory.run_csv("run spell-check.toml --method exact");
    let text = directory.read("spell-check.rules.toml");
    directory.write("spell-check.rules.toml", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(directory.run_csv("run spell-check.toml --method exact"), expected);
}

#[test]
fn scenario_with_the_extension_of_rule_tables_still_opens() {
    let directory = TestDirectory::new();
    directory.write("house.rules.toml", directory.read("spell.toml"));
    assert_eq!(directory.run_csv("run house.rules.toml --method exact")[0]["system"], "formula");
}

#[test]
fn scenario_that_names_a_retired_script_opens_with_a_note() {
    let directory = TestDirectory::new();
    directory.write("old.toml", "system = 'scripts/glog.rhai'");
    let output = directory.run("run old.toml --method exact");
    assert_eq!(output.status, 0);
    assert_contains(&output.stderr, &["the earlier example of that name is used"]);
    directory.write("scripts/glog.rhai", "broken(");
    directory.assert_fails("run old.toml", &["broken("]);
}
