//! `tune --apply`.

use crate::support::*;

/// With no bonus and no naturals, DC 11 gives exactly 50%.
const TUNE_DC: &str = "tune a.toml --vary spell.dc --target success=50% --apply";

#[test]
fn the_answer_replaces_only_its_value() {
    let directory = TestDirectory::new();
    for template in [
        "# Ward\nsystem = 'formula'\n\n[spell]  # mine\nlevel = 1\nDC   = @  # too hard?\n\n[rules]\nnaturals = false\n",
        "\u{feff}system = 'formula'\r\n# é\r\nspell = { dc = @, level = 1 }\r\nrules.naturals = false\r\n",
    ] {
        directory.write("a.toml", template.replace('@', "15"));
        assert_contains(&directory.run(TUNE_DC).stderr, &["set spell.dc = 11 in a.toml"]);
        assert_eq!(directory.read("a.toml"), template.replace('@', "11"));
        assert_contains(&directory.run(TUNE_DC).stderr, &["already has"]);
    }
}

#[test]
fn a_key_of_an_include_is_overridden_in_the_file() {
    let directory = TestDirectory::new();
    let base = directory.read("spell.toml");
    directory.write("a.toml", "include = 'spell.toml' # shared\n");
    directory.run_ok(TUNE_DC);
    assert_eq!(directory.read("a.toml"), "include = 'spell.toml' # shared\n\n[spell]\ndc = 11\n");
    assert_eq!(directory.read("spell.toml"), base);
}

#[test]
fn an_element_is_written_where_the_file_has_it_or_with_its_key() {
    let directory = TestDirectory::new();
    let tune = "tune a.toml --vary spell.checks.1.dc_offset=0..3 --least success --apply";
    let checks =
        "include = 'spell.toml'\n[spell]\nchecks = [\n  { roll = 'Intelligence', dc_offset = @ }, # first\n]\n";
    directory.write("a.toml", checks.replace('@', "0"));
    directory.run_ok(tune);
    assert_eq!(directory.read("a.toml"), checks.replace('@', "3"));

    directory.write("b.toml", checks.replace('@', "0"));
    directory.write("a.toml", "include = 'b.toml'\n");
    directory.run_ok(tune);
    assert_contains(&directory.read("a.toml"), &["Intelligence", "dc_offset = 3"]);
}

#[test]
fn nothing_is_written_without_one_effective_answer() {
    let directory = TestDirectory::new();
    let original = directory.read("spell.toml");
    directory.write("caster.toml", "caster.bonus = 9");
    let goal = "--vary caster.bonus=0..3 --target success=50% --apply";
    directory.assert_fails(&format!("tune {goal}"), &["exactly one scenario file"]);
    directory.assert_fails(&format!("tune spell.toml --caster caster.toml {goal}"), &["another file overrides it"]);
    directory.assert_fails(&format!("tune spell.toml {goal} --save spell.toml --format text"), &["is an input"]);
    let output = directory.run("tune spell.toml --vary spell.dc=18..20 --at-least success=90% --apply");
    assert_eq!(output.status, 1);
    assert_contains(&output.stderr, &["nothing is applied"]);
    assert_eq!(directory.read("spell.toml"), original);
}
