//! Parties in a spellbook.

use itertools::Itertools;

use crate::support::*;

fn create_fault_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    for name in ["one-acolyte.csv", "party-base.toml", "party3.toml"] {
        directory.write(name, std::fs::read(resolve_project_path("tests/data/faults/studies").join(name)).unwrap());
    }
    directory
}

const BOOK: &str = "book one-acolyte.csv --base party-base.toml --caster party3.toml";

#[test]
fn spell_with_room_for_one_helper_takes_the_bard() {
    let directory = create_fault_directory();
    let rows = directory.run_csv(&format!("{BOOK} --tally success"));
    assert_near(parse_number(&rows[0], "per_casting"), 0.730, 0.0005);
    assert_eq!(rows[0]["helpers"], "Zann");
    assert_contains(&directory.run_ok(BOOK), &["Helped by", "73.0% Zann"]);
    let without_column = directory.run_ok(&format!("{BOOK} --column name --column success"));
    assert_contains(&without_column, &["Helped by Zann: Yellow Whisper (one helper)."]);
}

#[test]
fn one_party_file_gives_the_same_odds_in_book_run_and_sweep() {
    let directory = create_fault_directory();
    directory.write(
        "whisper.toml",
        "include = 'party-base.toml'\n[spell]\nlevel = 2\ndc = 16\nmax_secondary = 1\n\
         checks = ['Intelligence (Arcana) (diagram)', 'Charisma (Performance)', 'Charisma (Persuasion)']",
    );
    let expected = parse_number(&directory.run_csv(&format!("{BOOK} --tally success"))[0], "chance");
    for command in ["run whisper.toml", "sweep whisper.toml --vary spell.dc=16..17"] {
        let rows = directory.run_csv(&format!("{command} --caster party3.toml --tally success --method exact"));
        assert_near(parse_number(&rows[0], "chance"), expected, 1e-12);
    }
}

#[test]
fn best_primary_is_chosen_for_each_spell_and_can_be_a_column() {
    let directory = create_fault_directory();
    directory.write(
        "solo.csv",
        "Name,Level,DC,Check\nHymn,1,14,Wis (Religion)\nSong,1,14,Cha (Performance)\nRune,1,14,Int (Arcana)\n",
    );
    for column in ["primary", "plan.primary"] {
        let table = directory.run_ok(&format!(
            "book solo.csv --base party-base.toml --caster party3.toml --set plan.primary=best --column name --column {column}"
        ));
        assert_contains(&table, &["Hymn Sister Maud Song Zann Rune Armitage"]);
    }
}

#[test]
fn sample_spellbook_at_three_levels_matches_setting_the_level() {
    let directory = TestDirectory::with_examples();
    let book = "book scenarios/spellbook.csv --base scenarios/spellbook-base.toml --tally success";
    let mut totals = Vec::new();
    for level in [3, 7, 11] {
        let [from_file, from_option] =
            [format!("party-level-{level}.toml"), format!("party.toml --set party.level={level}")]
                .map(|caster| directory.run_csv(&format!("{book} --caster scenarios/casters/{caster}")))
                .map(|rows| rows.iter().map(|row| parse_number(row, "chance")).collect_vec());
        assert_eq!(from_file, from_option);
        totals.push(from_file.iter().sum::<f64>());
    }
    let casters = [3, 7, 11].map(|level| format!("--caster scenarios/casters/party-level-{level}.toml")).join(" ");
    let table = directory.run_ok(&format!("{book} {casters} --format markdown"));
    assert_contains(&table, &["Level 3: level 3.", "Level 11: level 11."]);
    assert_eq!(table.matches("38 HP").count(), 1, "{table}");
    assert!(totals.is_sorted_by(|lower, higher| lower < higher), "{totals:?}");
}

#[test]
fn party_column_combines_members_who_each_read_the_row_as_if_alone() {
    let directory = TestDirectory::new();
    directory.write("list.csv", "Name,DC,Bonus\nWard,13,1\nGate,16,2\n");
    directory.write("ada.toml", "caster.bonus = 5");
    directory.write("bo.toml", "caster.wis = 12");
    let rows =
        directory.run_csv("book list.csv --base spell.toml --caster ada.toml --caster bo.toml --party --tally success");
    assert_eq!(rows.iter().map(|row| row["caster"].as_str()).dedup().collect_vec(), ["ada", "bo", "Party"]);
    for (row, (dc, bonus)) in rows[4..].iter().zip([(13, 1), (16, 2)]) {
        let expected = 1.0 - (1.0 - compute_three_of_five(dc, 5)) * (1.0 - compute_three_of_five(dc, bonus));
        assert_near(parse_number(row, "chance"), expected, 1e-12);
    }
}

#[test]
fn heading_called_primary_sets_no_key_without_secondaries() {
    let directory = TestDirectory::new();
    directory.write("list.csv", "Name,DC,Primary,Helpers\nWard,13,Wizard,two owls\n");
    let table = directory.run_ok("book list.csv --base spell.toml --column name --column primary --column helpers");
    assert_contains(&table, &["Ward Wizard two owls"]);
}
