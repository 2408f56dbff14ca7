use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spellodds::scenario::bundled;

use super::address::Address;
use super::check::{RulesCheck, RulesCheckRequest};
use super::creation::RulesSource;
use super::edit::RuleEdit;
use super::effect::{Effect, EffectKind};
use super::names::NameKind;
use super::paste::preview_paste;
use super::view::{RuleCell, RulesView};
use crate::files::virtual_fs::{EncodedFile, VirtualFs};
use crate::state::action::Action;
use crate::state::app_state::{AppState, View};

const EMBER: &str = r#"# Header.
name = "Ember"
tallies = ["damage"] # Tallies.

[keys]
# Tier.
spell.tier = 1 # After tier.
caster.bonus = { value = 3, label = "Casting bonus" }

[counters]
lost = { each_spell = true, long_rest = 0 }

[cast]
requires = "not lost" # Requirement.
roll = "d20 + bonus - spell.tier"
rows = [ # Opening.
  # Above one.
  { natural = 1, label = "Mishap", do = ["backlash", "lost = 1", "roll mishap"] }, # One.
  { total = "9 or less", label = "Lost", do = "lost = 1" }, # Two.
  { total = "10+", label = "Cast", do = "success" }, # Three.
  # Closing.
]

# Mishaps.
[tables.mishap]
roll = "d6"
rows = [{ total = "1-4", do = "damage += (tier)d6" }, { total = "5-6" }]

# First check.
[[after]]
when = "lost == 1"
do = "exhaustion"
"#;

/// Parses a path such as `cast/rows/0`.
fn parse_address(path: &str) -> Address {
    let join_segment = |address: Address, segment: &str| match segment.parse() {
        Ok(index) => address.join_index(index),
        Err(_) => address.join_key(segment),
    };
    path.split('/').fold(Address::default(), join_segment)
}

fn set_cell(path: &str, text: &str) -> RuleEdit {
    RuleEdit::SetCell { address: parse_address(path), text: text.into() }
}

fn rename_to(path: &str, name: &str) -> RuleEdit {
    RuleEdit::Rename { address: parse_address(path), name: name.into() }
}

fn declare_name(kind: NameKind, name: &str, effects: Option<&str>) -> RuleEdit {
    RuleEdit::Declare { kind, name: name.into(), effects: effects.map(parse_address) }
}

fn apply_all(text: &str, edits: &[RuleEdit]) -> String {
    edits.iter().fold(text.into(), |text, edit| edit.apply(&text).unwrap())
}

/// Asserts that `edits` change `EMBER` by `replacements` and in no other way.
#[track_caller]
fn assert_replaces(edits: &[RuleEdit], replacements: &[(&str, &str)]) {
    let expected = replacements.iter().fold(EMBER.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    assert_eq!(apply_all(EMBER, edits), expected);
}

fn check_rules(text: &str) -> RulesCheck {
    let files = VirtualFs::from_iter([("a.toml", "system = 'a.rules.toml'"), ("a.rules.toml", text)]);
    RulesCheckRequest { files, path: "a.toml".into() }.check()
}

#[track_caller]
fn assert_chance(check: &RulesCheck, path: &str, expected: f64) {
    let chance = check.chances.iter().find(|chance| chance.address == parse_address(path));
    let fraction = chance.unwrap_or_else(|| panic!("{path} has no chance: {check:?}")).first_casting.fraction;
    assert!((fraction - expected).abs() < 1e-12, "{path}: {fraction}");
}

fn list_cells(view: &RulesView) -> Vec<&RuleCell> {
    let rows = view.tables.iter().map(|table| &table.rows).chain([&view.after]).flat_map(|rows| &rows.items);
    let row_cells = rows.flat_map(|row| [&row.total, &row.natural, &row.when, &row.label]);
    let table_cells = view.tables.iter().flat_map(|table| table.requires.iter().chain([&table.roll]));
    let fields = view.keys.iter().chain(&view.counters).chain(&view.tallies).flat_map(|item| &item.fields);
    row_cells.chain(table_cells).chain(fields.map(|field| &field.cell)).collect()
}

#[test]
fn cell_edit_changes_only_its_value() {
    assert_replaces(&[set_cell("cast/rows/1/total", "7")], &[(r#""9 or less""#, "7")]);
    assert_replaces(&[set_cell("cast/rows/1/total", "00")], &[("9 or less", "00")]);
    assert_replaces(&[set_cell("keys/spell/tier/value", "1d4")], &[("tier = 1", r#"tier = "1d4""#)]);
    assert_replaces(&[set_cell("keys/spell/tier/max", "5")], &[("tier = 1", "tier = { value = 1, max = 5 }")]);
    assert_replaces(&[set_cell("tallies/0/label", "7")], &[(r#"["damage"]"#, r#"[{ name = "damage", label = "7" }]"#)]);
    assert_replaces(&[set_cell("cast/requires", "")], &[("not lost", "")]);
    assert_replaces(&[set_cell("after/0/label", "Spent")], &[("do = \"exh", "label = \"Spent\"\ndo = \"exh")]);
}

#[test]
fn cleared_and_retyped_cell_returns_to_its_index() {
    for (path, text) in
        [("cast/rows/1/total", "9 or less"), ("cast/rows/1/label", "Lost"), ("tables/mishap/roll", "d6")]
    {
        assert_replaces(&[set_cell(path, ""), set_cell(path, text)], &[]);
    }
}

#[test]
fn comments_stay_with_their_rows() {
    let lines: Vec<&str> = EMBER.split_inclusive('\n').skip_while(|line| !line.contains("Above one")).collect();
    let first = lines[..2].concat();
    let move_up = RuleEdit::MoveUp { address: parse_address("cast/rows/1") };
    assert_replaces(&[move_up], &[(&format!("{first}{}", lines[2]), &format!("{}{first}", lines[2]))]);
    assert_replaces(&[RuleEdit::Remove { address: parse_address("cast/rows/2") }], &[(lines[3], "")]);
    let insert = RuleEdit::InsertRow { rows: parse_address("cast/rows"), index: 3 };
    assert_replaces(&[insert], &[("# Three.\n", "# Three.\n  {},\n")]);

    let insert = RuleEdit::InsertRow { rows: parse_address("after"), index: 0 };
    let edits = [insert, set_cell("after/0/when", "0")];
    assert_replaces(&edits, &[("# First check.", "[[after]]\nwhen = 0\n\n# First check.")]);
}

#[test]
fn rename_rewrites_every_reference_and_nothing_else() {
    assert_replaces(&[rename_to("counters/lost", "Spell gone")], &[("lost", "spell_gone")]);
    assert_replaces(&[rename_to("tables/mishap", "fumble")], &[("mishap", "fumble")]);
    assert_replaces(&[rename_to("tallies/0", "harm")], &[("damage", "harm")]);
    assert_replaces(&[rename_to("keys/spell/tier", "spell.level")], &[(".tier", ".level"), ("(tier", "(level")]);

    // A key and a tally may have the same name.
    let edits = [rename_to("keys/spell/tier", "caster.damage"), rename_to("keys/caster/damage", "caster.power")];
    let text = apply_all(EMBER, &edits);
    assert!(text.contains("damage += (power)d6") && text.contains("# Tier.\ncaster.power = 1 # After tier."), "{text}");
    assert!(check_rules(&text).slips.is_empty());

    for name in ["", "bonus", "total", "d6", "doom", "2x"] {
        assert!(rename_to("counters/lost", name).apply(EMBER).is_err(), "{name}");
    }
}

#[test]
fn system_can_be_built_from_an_empty_file() {
    let add_success = RuleEdit::AddEffect {
        effects: parse_address("cast/rows/0/do"),
        effect: Effect::new(EffectKind::Name, "success", ""),
    };
    let edits = [
        RuleEdit::Paste { table: parse_address("cast"), index: None, text: "d6 Result\n4+ Cast\n1–3 Fail".into() },
        add_success,
        declare_name(NameKind::Table, "mishap", Some("cast/rows/1/do")),
        declare_name(NameKind::Counter, "taint", Some("cast/rows/1/do")),
        declare_name(NameKind::Tally, "harm", Some("tables/mishap/rows/0/do")),
        declare_name(NameKind::Key, "caster.bonus", None),
        set_cell("cast/roll", "d6 + bonus"),
        set_cell("name", "Runes"),
    ];
    let expected = r#"name = "Runes"
tallies = ["harm"]

[keys]
caster.bonus = 1

[counters]
taint = {}

[cast]
roll = "d6 + bonus"
rows = [
  { total = "4+", label = "Cast", do = "success" },
  { total = "1–3", label = "Fail", do = ["roll mishap", "taint += 1"] },
]

[tables.mishap]
rows = [
  { do = "harm" },
]
"#;
    assert_eq!(apply_all("", &edits), expected);
    assert_chance(&check_rules(expected), "cast/rows/0", 4.0 / 6.0);
}

#[test]
fn pasted_text_is_read_in_each_layout() {
    let texts = [
        "d6\tMishap\r\n1–4\tBurned for 10 rounds\r\n5-6\tMarked\r\n",
        "d6\tMishap\td6\tMishap\n1–4\t\"Burned for\n10 rounds\"\t5-6\tMarked",
        "| d6 | Mishap |\n|:-:|---|\n| 1–4 | **Burned** for 10 rounds |\n| 5-6 | Marked |",
        "d6,Mishap\n1–4,Burned for 10 rounds\n5-6,Marked",
        "Mishaps (d6)\n1–4. Burned for\n10 rounds\n\n5-6 — Marked",
        "d6\nMishap\n1–4\nBurned for 10 rounds\n5-6\nMarked",
    ];
    for text in texts {
        let pasted = preview_paste(EMBER, text).unwrap();
        let rows: Vec<_> = pasted.rows.iter().map(|row| [row.total.as_str(), &row.label]).collect();
        assert_eq!(rows, [["1–4", "Burned for 10 rounds"], ["5-6", "Marked"]], "{text}");
        assert_eq!(pasted.roll.as_deref(), Some("d6"), "{text}");
    }
}

#[test]
fn pasted_cells_are_effects_only_if_all_are_known() {
    let rows = preview_paste(EMBER, "Nat 1\tBurned\tbacklash; damage += max(1, d6)\n4-Jan\tSafe\t").unwrap().rows;
    assert_eq!([&rows[0].natural, &rows[1].total], ["1", "4-Jan"]);
    assert_eq!(rows[0].effects, ["backlash", "damage += max(1, d6)"]);
    let rows = preview_paste(EMBER, "1\tBurned\tbacklash\n2\tMarked\tA scar, for life").unwrap().rows;
    assert_eq!([&rows[0].label, &rows[1].label], ["Burned: backlash", "Marked: A scar, for life"]);
    let pasted = preview_paste(EMBER, "Frogs\nSmoke\nHail").unwrap();
    assert_eq!((pasted.roll.as_deref(), pasted.rows[2].total.as_str()), (Some("d3"), "3"));
}

#[test]
fn each_slip_is_at_its_cell() {
    let set_effect = |path: &str, text: &str| RuleEdit::SetEffect {
        address: parse_address(path),
        effect: Effect::new(EffectKind::Text, "", text),
    };
    let cases = [
        (set_cell("cast/rows/2/total", "10-21"), "cast", Some("cast/roll")),
        (set_cell("cast/rows/2/total", "9+"), "cast/rows/2", Some("cast/rows/2/total")),
        (set_cell("cast/requires", "d6 > lost"), "cast", Some("cast/requires")),
        (set_cell("counters/lost/max", "d6"), "counters/lost", Some("counters/lost/max")),
        (set_cell("after/0/when", "lots"), "after/0", Some("after/0/when")),
        (set_effect("cast/rows/0/do/1", "lots = 1"), "cast/rows/0", Some("cast/rows/0/do/1")),
        (set_effect("cast/rows/2/do/0", "sucess"), "cast/rows/2", Some("cast/rows/2/do/0")),
        (declare_name(NameKind::Key, "spell.cost", None), "keys/spell/cost", None),
        (declare_name(NameKind::Counter, "mana", None), "counters/mana", None),
        (declare_name(NameKind::Tally, "harm", None), "tallies/1", None),
        (declare_name(NameKind::Table, "surge", None), "tables/surge", None),
    ];
    for (edit, owner, cell) in cases {
        let slips = check_rules(&edit.apply(EMBER).unwrap()).slips;
        let locations: Vec<_> = slips.iter().map(|slip| (slip.owner.clone(), slip.cell.clone())).collect();
        assert_eq!(locations, [(Some(parse_address(owner)), cell.map(parse_address))], "{slips:?}");
    }
}

#[test]
fn undeclared_name_has_fixes_that_mend_it() {
    let text = apply_all(EMBER, &[set_cell("tables/mishap/roll", "min(6, d6 + luck)")]);
    let fixes = &check_rules(&text).slips[0].fixes;
    assert_eq!(fixes.len(), 3);
    for fix in fixes {
        assert!(check_rules(&fix.edit.apply(&text).unwrap()).slips.is_empty(), "{}", fix.label);
    }
}

#[test]
fn rows_have_chances_even_while_a_table_has_a_gap() {
    // The total is d20 + 2.
    let check = check_rules(EMBER);
    for (path, expected) in [("cast/rows/1", 0.3), ("tables/mishap/rows/1", 0.05 / 3.0), ("after/0", 0.35)] {
        assert_chance(&check, path, expected);
    }
    let edits = [set_cell("cast/rows/2/total", "10-19"), declare_name(NameKind::Counter, "mana", None)];
    let check = check_rules(&apply_all(EMBER, &edits));
    assert_chance(&check, "cast/rows/2", 0.5);
    assert_chance(&check, "cast/rows", 0.15);
    assert!(check_rules(&apply_all(EMBER, &[set_cell("cast/roll", "d20 +")])).chances.is_empty());
}

#[test]
fn every_source_creates_a_valid_system_that_converts_to_a_script() {
    let examples = bundled::STARTING_POINTS.iter().map(|point| RulesSource::Example(point.name.into()));
    let mut state = AppState::new();
    state.apply(Action::Visit { view: View::Own }).unwrap();
    for source in [RulesSource::Starter].into_iter().chain(examples) {
        state.apply(Action::CreateRuleTables { name: "My magic".into(), source: source.clone() }).unwrap();
        let path = state.custom_scenario.clone();
        let check = RulesCheckRequest { files: state.files.clone(), path: path.clone() }.check();
        assert!(check.slips.is_empty() && !check.chances.is_empty(), "{source:?}: {check:?}");

        state.apply(Action::ConvertToScript { path: path.clone() }).unwrap();
        let index = state.index_files();
        assert!(index.find_script(&path).unwrap().ends_with(".rules.toml"));
        assert!(state.files.get_text(index.find_script(&state.custom_scenario).unwrap()).contains("fn cast("));
    }
}

#[test]
fn uploaded_tables_are_recognised_by_content() {
    for name in ["ember.rules.toml", "ember.rules (1).toml", "ember.txt"] {
        let mut state = AppState::new();
        state.import_files(&[EncodedFile::new(name, EMBER.as_bytes())]).unwrap();
        assert_eq!(state.index_files().find_script(&state.custom_scenario), Some("ember.rules.toml"));
        assert_eq!((state.view, state.get_title().as_str()), (View::Own, "Ember"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_typed_text_reads_back_and_no_comment_is_lost(
        inputs in prop::collection::vec((any::<prop::sample::Index>(), "(|[0-9]{1,3}|[a-z#\"'\\\\={\n–][a-z #\"]{0,4}[a-z])"), 1..6),
    ) {
        let mut text = EMBER.to_owned();
        for (index, input) in inputs {
            let address = index.get(&list_cells(&RulesView::parse(&text).unwrap())).address.clone();
            text = RuleEdit::SetCell { address: address.clone(), text: input.clone() }.apply(&text).unwrap();
            let view = RulesView::parse(&text).unwrap();
            let cell = list_cells(&view).into_iter().find(|cell| cell.address == address).unwrap();
            // A key's default is an integer, without leading zeros.
            prop_assert_eq!(cell.text.trim().trim_start_matches('0'), input.trim().trim_start_matches('0'));
        }
        for comment in EMBER.lines().filter_map(|line| Some(&line[line.find('#')?..])) {
            prop_assert!(text.contains(comment), "{}", comment);
        }
    }

    #[test]
    fn any_pasted_text_gives_valid_toml_or_an_error(text in "([0-9d+–|,.\"\t\n é-]|nat | or less){0,24}") {
        let edit = RuleEdit::Paste { table: parse_address("cast"), index: Some(1), text: text.clone() };
        if let Ok(edited) = edit.apply(EMBER) {
            let row_count = RulesView::parse(&edited).unwrap().tables[0].rows.items.len();
            prop_assert_eq!(row_count, 3 + preview_paste(EMBER, &text).unwrap().rows.len());
        }
    }
}
