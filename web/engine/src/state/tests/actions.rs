use super::{append_text, apply_all, encode_files};
use crate::files::virtual_fs::{EncodedFile, ListContent};
use crate::query::bundle::bundle_files;
use crate::query::query_input::{Query, QueryInput};
use crate::state::action::Action;
use crate::state::app_state::{AppState, View};
use crate::state::snapshot::summarize_files;

fn select_strain() -> AppState {
    apply_all(
        AppState::new(),
        [Action::Visit { view: View::Own }, Action::SelectExample { path: "strain.toml".into() }],
    )
}

fn get_script(state: &AppState) -> String {
    state.index_files().find_script(&state.custom_scenario).unwrap().into()
}

fn import(mut state: AppState, files: &[(&str, &str)]) -> AppState {
    state.import_files(&encode_files(files)).unwrap();
    state
}

#[test]
fn editing_a_duplicated_script_leaves_the_original() {
    let original = select_strain();
    let copy = apply_all(original.clone(), [Action::Duplicate { path: original.custom_scenario.clone() }]);
    let edited = apply_all(copy.clone(), [append_text(&copy, &get_script(&copy), "// mine")]);
    assert_eq!(edited.files.get(&get_script(&original)), original.files.get(&get_script(&original)));
    assert_eq!(edited.index_files().get_title(&edited.custom_scenario), "Strain (copy)");
}

#[test]
fn example_with_an_edited_script_becomes_the_users() {
    let state = select_strain();
    let edit = append_text(&state, &get_script(&state), "// mine");
    let state = apply_all(state, [edit, Action::SelectExample { path: "wild-die.toml".into() }]);
    assert!(summarize_files(&state.files).iter().any(|file| file.title == "Strain" && file.example.is_none()));
}

#[test]
fn saved_archive_opens_with_its_script() {
    let state = select_strain();
    let state = apply_all(state.clone(), [append_text(&state, &get_script(&state), "// mine")]);
    let query = Query::Rules { path: state.custom_scenario.clone() };
    let archive = bundle_files(&QueryInput::new(query, state.files)).unwrap();
    let mut other = select_strain();
    other.import_files(&[archive]).unwrap();
    assert!(other.files.get_text(&get_script(&other)).ends_with("// mine"));
    assert!(other.lists.is_empty());
}

#[test]
fn unrecognised_content_is_rejected_whatever_its_name() {
    let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01";
    for name in ["a.png", "a.csv", "a.toml"] {
        assert!(AppState::new().import_files(&[EncodedFile::new(name, png)]).is_err(), "{name}");
    }
    assert!(
        AppState::new().import_cells("Dear Maud, the game is on Friday.\nBring dice, and do not be late.").is_err()
    );
}

#[test]
fn scenario_with_another_extension_is_recognised() {
    assert_eq!(import(AppState::new(), &[("ward.toml.txt", "system = 'flux'")]).scenario, "ward.toml");
}

#[test]
fn import_overwrites_no_dependency() {
    let scenario = ("a.toml", "include = 'casters/me.toml'\r\nsystem = 'flux'\r\n");
    let state = import(AppState::new(), &[scenario, ("me.toml", "caster.level = 2")]);
    let state = import(state, &[scenario, ("me.toml", "caster.level = 5")]);
    let levels = ["a.toml", &state.scenario].map(|path| state.index_files().find_value(path, "caster.level").unwrap());
    assert_eq!(levels, ["2", "5"]);
}

#[test]
fn imported_include_takes_precedence_over_an_example_at_the_same_path() {
    let state = apply_all(AppState::new(), [View::Book, View::Spell].map(|view| Action::Visit { view }));
    let state = import(
        state,
        &[("a.toml", "include = 'casters/adept.toml'\nsystem = 'formula'"), ("adept.toml", "caster.int = 7")],
    );
    assert_eq!(state.index_files().find_value(&state.scenario, "caster.int").unwrap(), "7");
}

#[test]
fn book_settings_survive_a_new_version_of_the_list_and_a_change_of_system() {
    let first_version = "Name,Level,Hard\nWard,1,12\n";
    let mut state = import(AppState::new(), &[("mine.csv", first_version)]);
    state.book.headings.insert("Hard".into(), "spell.dc".into());
    state.book.target = "70%".into();
    let expected = state.book.clone();
    let state = import(state, &[("mine.csv", "Name,Level,Hard,School\nWard,1,12,Salt\n")]);
    assert_eq!(state.book, expected);
    assert_eq!(state.lists["mine (earlier).csv"], ListContent::new(first_version.as_bytes()));
    let state = apply_all(state, [Action::SelectBookSystem { system: "flux".into() }]);
    assert!(state.book.headings.is_empty());
    assert_eq!(apply_all(state, [Action::SelectBookSystem { system: "formula".into() }]).book, expected);
}

#[test]
fn deleting_a_dependency_is_rejected() {
    let mut state = select_strain();
    let error = state.apply(Action::DeleteFile { path: get_script(&state) }).unwrap_err();
    assert!(error.message().contains("needed by Strain"), "{error}");
}
