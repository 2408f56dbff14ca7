use super::apply_all;
use crate::state::action::Action;
use crate::state::app_state::AppState;
use crate::state::codec::decode_state;
use crate::state::link::create_link;
use crate::state::parties::MemberSource;

fn create_party() -> AppState {
    let state = AppState::new();
    let add_member = Action::AddMember { scenario: state.scenario.clone(), source: MemberSource::Blank };
    apply_all(state, [add_member.clone(), add_member])
}

fn list_member_names(state: &AppState) -> Vec<String> {
    state.parties[&state.scenario].iter().map(|path| state.index_files().get_title(path)).collect()
}

#[test]
fn duplicate_has_members_of_its_own() {
    let original = create_party();
    let copy = apply_all(original.clone(), [Action::Duplicate { path: original.scenario.clone() }]);
    assert_eq!(list_member_names(&copy), ["Caster 1", "Caster 2"]);
    assert!(copy.parties[&copy.scenario].iter().all(|path| !original.files.contains(path)));
}

#[test]
fn party_survives_another_example_and_a_link() {
    let original = create_party();
    let linked = decode_state(&create_link(&original, false).unwrap().fragment).unwrap();
    assert_eq!(list_member_names(&linked), ["Caster 1", "Caster 2"]);
    let selections =
        ["flux-careful.toml", "formula-scholar.toml"].map(|path| Action::SelectExample { path: path.into() });
    assert_eq!(list_member_names(&apply_all(original, selections)), ["Caster 1", "Caster 2"]);
}

#[test]
fn restored_member_rejoins_its_party() {
    let mut state = create_party();
    let path = state.parties[&state.scenario][1].clone();
    let inverse = state.apply(Action::DeleteFile { path }).unwrap().inverse.unwrap();
    assert_eq!(list_member_names(&state), ["Caster 1"]);
    assert_eq!(list_member_names(&apply_all(state, [inverse])), ["Caster 1", "Caster 2"]);
}
