//! The list of changes, `--check` and `--set`.

use itertools::Itertools;

use super::fixtures::*;
use crate::support::*;

const DCS: [i64; 6] = [2, 4, 9, 14, 20, 25];

/// Creates a built chapter: an inline figure on line 1, a table of dice on line 3, and then a book.
fn create_chapter() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("spells.csv", format!("name,level,dc\n{}", DCS.map(|dc| format!("Ward {dc},1,{dc}\n")).concat()));
    let inline = format_region(SUCCESS_COMMAND, "");
    let book = format_region("book spells.csv --base spell.toml --measure success", "\n");
    directory.write("a.md", format!("It is {inline}.\n\n{}\n\n{book}\n", format_region("dice 1d4", "\n")));
    assert_eq!(directory.run_ok("build a.md"), "", "a first build changes no printed figure");
    directory
}

/// Returns the CSV rows for a bonus of `bonus`, by the binomial formula.
fn list_expected_changes(directory: &TestDirectory, bonus: i64) -> Vec<[String; 4]> {
    let book_line = 1 + directory.read("a.md").lines().position(|line| line.contains("spellodds book")).unwrap();
    let figures = [(1, "spell".into(), 13)].into_iter().chain(DCS.map(|dc| (book_line, format!("Ward {dc}"), dc)));
    let changes = figures.map(|(line, row, dc)| {
        [line.to_string(), row, format_expected_chance(dc, 0), format_expected_chance(dc, bonus)]
    });
    changes.filter(|[_, _, old, new]| old != new).sorted().collect()
}

fn parse_changes(csv: &str) -> Vec<[String; 4]> {
    assert!(csv.starts_with("document,line,row,column,old,new\n"), "{csv}");
    parse_csv_rows(csv).iter().map(|row| ["line", "row", "old", "new"].map(|column| row[column].clone())).collect()
}

#[test]
fn a_rule_change_lists_exactly_the_figures_that_differ() {
    for has_lock_file in [true, false] {
        let directory = create_chapter();
        let before = directory.read("a.md");
        if !has_lock_file {
            std::fs::remove_file(directory.path("a.md.spellodds.json")).unwrap();
        }
        let preview = directory.run("build a.md --set caster.bonus=1 --format csv");
        directory.write("spell.toml", format!("{SPELL}[caster]\nbonus = 1\n"));
        let check = directory.run("build a.md --check --format csv");
        assert_eq!((preview.status, check.status, &directory.read("a.md")), (1, 1, &before));

        let csv = directory.run_ok("build a.md --format csv");
        let changes = parse_changes(&csv);
        assert_eq!(changes.iter().cloned().sorted().collect_vec(), list_expected_changes(&directory, 1));
        assert!(changes.len() > 3 && changes.len() < DCS.len() + 1, "some figures must stay: {csv}");
        let parse_percent = |text: &str| text.trim_matches(['<', '>', '%']).parse::<i64>().unwrap();
        let sizes = changes.iter().map(|[_, _, old, new]| parse_percent(new) - parse_percent(old));
        assert!(sizes.rev().is_sorted(), "{csv}");
        assert_eq!([&preview.stdout, &check.stdout], [&csv, &csv]);
        assert_eq!(directory.run_ok("build a.md --check"), "");
    }
}

#[test]
fn a_house_rule_lists_no_footnote() {
    let directory = TestDirectory::new();
    directory
        .write("a.typ", "/* spellodds sweep spell.toml --vary spell.dc=5,11,17 --measure success *//* /spellodds */");
    directory.run_ok("build a.typ");
    directory.write("spell.toml", SPELL.replace("false", "true"));
    let cells = |dc| directory.run_ok(&format!("sweep spell.toml --vary spell.dc={dc} --measure success --format tsv"));
    let rows = directory.run_csv("build a.typ");
    for row in &rows {
        let dc = row["row"].strip_prefix("DC ").unwrap();
        assert_eq!(row["old"], format_expected_chance(dc.parse().unwrap(), 0));
        assert!(row["old"] != row["new"] && cells(dc.to_owned()).contains(&format!("\t{}\n", row["new"])), "{row:?}");
    }
    // Naturals help and hinder alike, so even odds stay even.
    assert_eq!(rows.iter().map(|row| &row["row"]).sorted().collect_vec(), ["DC 17", "DC 5"]);
}

#[test]
fn an_inserted_spell_is_the_only_change() {
    let directory = create_chapter();
    directory.write("spells.csv", directory.read("spells.csv").replacen("Ward 4", "=New,1,11\nWard 4", 1));
    let rows = directory.run_csv("build a.md");
    assert!(rows.iter().all(|row| row["row"] == "'=New" && row["old"].is_empty()), "{rows:?}");
    assert!(rows.iter().any(|row| row["new"] == "50%"), "{rows:?}");
}

#[test]
fn set_skips_regions_without_the_key_and_refuses_an_unknown_one() {
    let directory = create_chapter();
    directory.write("flux.toml", "system = 'flux'\ncaster.level = 3");
    directory.write("b.md", format!("Doom: {}", format_region("run flux.toml --measure doom", "")));
    directory.run_ok("build b.md");
    let output = directory.run("build a.md b.md --set rules.naturals=true");
    assert_eq!(output.status, 1);
    assert_contains(&output.stderr, &["b.md: nothing to change", "would change"]);
    directory.run_ok("build a.md b.md --set rules.naturals=false");
    directory.assert_fails("build a.md b.md --set rules.naturls=true", &["no region has the key `rules.naturls`"]);
}
