//! A scenario's `[measures]`, and questions as the columns of a book.

use crate::support::*;

const NAMED: &str = "include = 'spell.toml'\n[measures]\nclean = 'success and not exhaustion'\nspoilt = 'success'";

#[test]
fn later_layer_replaces_a_named_measure_and_keeps_the_others() {
    let directory = TestDirectory::new();
    directory.write("named.toml", NAMED);
    directory.write("later.toml", "include = 'named.toml'\nmeasures.Spoilt = 'not success'");
    let rows = directory.run_csv("run later.toml --method exact");
    let success = compute_three_of_five(13, 0);
    for (name, expected) in [("clean", success), ("spoilt", 1.0 - success)] {
        assert_near(parse_number(rows.iter().find(|row| row["tally"] == name).unwrap(), "value"), expected, 1e-12);
    }
}

#[test]
fn invalid_named_measure_is_reported_at_its_line_by_every_command() {
    let directory = TestDirectory::new();
    directory.write("list.csv", "Name,DC\nWard,13\n");
    directory.write("named.toml", NAMED.replace("exhaustion", "exhaustoin"));
    for command in ["run named.toml", "sweep named.toml --vary spell.dc=1..2", "book list.csv --base named.toml"] {
        directory.assert_fails(command, &["exhaustoin", "named.toml:3"]);
    }
    directory.write("named.toml", "include = 'spell.toml'\nmeasures = 'doom'");
    directory.assert_fails("run named.toml", &["`measures` is a table"]);
    directory.write("named.toml", "include = 'spell.toml'\nmeasures.clean = ['doom']");
    directory.assert_fails("run named.toml", &["the measure `clean` must be text"]);
}

#[test]
fn question_or_its_name_is_a_column_of_a_book() {
    let directory = TestDirectory::new();
    directory.write("named.toml", NAMED);
    directory.write("list.csv", "Name,DC\nWard,11\nGate,16\n");
    let book = "book list.csv --base named.toml --column name --column clean --column 'exhaustion given not success'";
    // Three of five at 50% and at 25%.
    assert_contains(&directory.run_ok(book), &["Clean", "Ward 50.0% 100%", "Gate 10.4% 100%", "the chance of"]);
    let rows = directory.run_csv(book);
    let gate = rows.iter().find(|row| row["scenario"] == "Gate" && row["tally"] == "clean").unwrap();
    assert_near(parse_number(gate, "value"), compute_three_of_five(16, 0), 1e-12);
    directory.assert_fails("book list.csv --base named.toml --column 'success and not dooom'", &["no tally `dooom`"]);
}
