//! Property test: over random sequences of commands, nothing that the user has typed becomes unreachable.
//!
//! Each input contains a unique marker. After every step, each marker must still be reachable through the pickers
//! and the list of earlier work, unless that step overwrote, deleted or undid it on purpose.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::{MemoryBrowser, append_text, apply_all, dispatch, encode_files};
use crate::files::file_index::FileRole;
use crate::files::toml_edits::TomlEdit;
use crate::files::virtual_fs::is_script;
use crate::query::bundle::bundle_files;
use crate::query::query_input::{Query, QueryInput};
use crate::state::action::{Action, ViewSettings};
use crate::state::app_state::{AppState, View};
use crate::state::codec::decode_state;
use crate::state::link::create_link;
use crate::state::parties::MemberSource;
use crate::state::session::{Session, SessionCommand};
use crate::state::snapshot::summarize_files;

const CASE_COUNT: u32 = 64;
const STEP_COUNT: usize = 30;
const MARKER_PREFIX: &str = "zq";
const MARKER_LEN: usize = 6;
const EXAMPLES: [&str; 4] = ["strain.toml", "formula-research.toml", "formula-scholar.toml", "compare/flux.toml"];
const SYSTEMS: [&str; 3] = ["formula", "flux", "cthulhu"];

type Markers = BTreeSet<String>;

#[derive(Clone, Copy, Debug)]
enum Step {
    Visit,
    SelectExample,
    SelectFile,
    Create,
    EditFile,
    Duplicate,
    Rename,
    Delete,
    DeleteList,
    PressMessageUndo,
    OpenScenario,
    OpenList,
    PasteCells,
    MatchHeading,
    SelectBookSystem,
    TypeDice,
    AddMember,
    OpenDocument,
    DeleteDocument,
    Undo,
    SaveAndOpenFile,
    MoveToAnotherBrowser,
    Reload,
    Revisit,
    FollowOwnLink,
    FollowStrangersLink,
    OpenEarlierWork,
    DiscardEarlierWork,
}

#[rustfmt::skip]
const STEPS: &[Step] = {
    use Step::*;
    &[
        Visit, Visit, SelectExample, SelectExample, SelectFile, Create, EditFile, EditFile, EditFile, Duplicate, Rename,
        Delete, DeleteList, PressMessageUndo, OpenScenario, OpenList, PasteCells, MatchHeading, SelectBookSystem,
        TypeDice, Undo, Undo, SaveAndOpenFile, MoveToAnotherBrowser, Reload, Revisit, FollowOwnLink,
        FollowStrangersLink, OpenEarlierWork, DiscardEarlierWork, AddMember, OpenDocument, DeleteDocument,
    ]
};

fn find_markers(value: impl std::fmt::Debug) -> Markers {
    let text = format!("{value:?}");
    text.match_indices(MARKER_PREFIX)
        .filter_map(|(index, _)| text.get(index..index + MARKER_LEN))
        .map(String::from)
        .collect()
}

/// Returns the markers that the pickers of `state` lead to.
fn find_reachable_in_state(state: &AppState) -> Markers {
    let user_files = summarize_files(&state.files).into_iter().filter(|file| file.example.is_none());
    let mut markers = find_markers(state.index_files().extract_closure(user_files.map(|file| file.path)));
    markers.extend(find_markers((&state.lists, &state.dice, &state.documents)));
    for book in state.books().filter(|book| !book.list.is_empty()) {
        let actions = [Action::SelectList { name: book.list.clone() }, Action::SelectFile { path: book.base.clone() }];
        markers.extend(find_markers(apply_all(state.clone(), actions).book.headings));
    }
    markers
}

fn choose<T: Clone>(items: &[T], choice: usize) -> Option<T> {
    items.get(choice % items.len().max(1)).cloned()
}

struct Simulator {
    browser: MemoryBrowser,
    session: Session<MemoryBrowser>,
    marker_count: usize,
    /// The markers that must be reachable.
    expected: Markers,
    /// The command of the message's button, and the markers that it must bring on screen.
    message_undo: Option<(SessionCommand, Markers)>,
    links: Vec<String>,
}

impl Simulator {
    fn new() -> Self {
        let browser = MemoryBrowser::default();
        Simulator {
            session: browser.start_session(),
            browser,
            marker_count: 0,
            expected: Markers::new(),
            message_undo: None,
            links: Vec::new(),
        }
    }

    fn create_marker(&mut self) -> String {
        self.marker_count += 1;
        let marker = format!("{MARKER_PREFIX}{:04}", self.marker_count);
        self.expected.insert(marker.clone());
        marker
    }

    fn find_reachable(&self) -> Markers {
        let earlier_states =
            self.session.list_saved_work().into_iter().map(|work| decode_state(&work.encoded).unwrap());
        earlier_states.chain([self.session.state().clone()]).flat_map(|state| find_reachable_in_state(&state)).collect()
    }

    /// Stops expecting those of `markers` that are no longer reachable.
    fn allow_loss(&mut self, markers: &Markers) {
        self.session.persist();
        let reachable = self.find_reachable();
        self.expected.retain(|marker| reachable.contains(marker) || !markers.contains(marker));
    }

    fn dispatch(&mut self, action: Action) {
        dispatch(&mut self.session, action).unwrap();
    }

    /// Executes a command that dismisses the message, as on the page.
    fn execute(&mut self, command: SessionCommand) {
        let on_screen = find_reachable_in_state(self.session.state());
        self.message_undo = self.session.execute(command).unwrap().inverse.map(|inverse| (inverse, on_screen));
    }

    fn delete(&mut self, action: Action, markers: Markers) {
        // Deleting a file that another needs is rejected.
        if let Ok(outcome) = dispatch(&mut self.session, action) {
            self.allow_loss(&markers);
            self.message_undo = outcome.inverse.map(|inverse| (inverse, markers));
        }
    }

    fn restart(&mut self, browser: MemoryBrowser) {
        self.session.persist();
        self.session = browser.start_session();
        self.browser = browser;
        self.message_undo = None;
    }

    fn run_step(&mut self, step: Step, choice: usize) {
        let state = self.session.state().clone();
        let index = state.index_files();
        let path = choose(&state.files.paths().map(String::from).collect::<Vec<String>>(), choice).unwrap_or_default();
        let scenarios: Vec<&str> =
            state.files.paths().filter(|path| index.get_role(path) == FileRole::Scenario).collect();
        let scenario = choose(&scenarios, choice).map(String::from);
        let earlier_work = choose(
            &self.session.list_saved_work().into_iter().map(|work| work.encoded).collect::<Vec<String>>(),
            choice,
        );
        let system = SYSTEMS[choice % SYSTEMS.len()].to_owned();
        match step {
            Step::Visit => self.dispatch(Action::Visit { view: View::ALL[choice % View::ALL.len()] }),
            Step::SelectExample => {
                self.dispatch(Action::SelectExample { path: EXAMPLES[choice % EXAMPLES.len()].into() })
            }
            Step::SelectFile if !path.is_empty() => self.dispatch(Action::SelectFile { path }),
            Step::Create => {
                let name = self.create_marker();
                self.dispatch(if choice.is_multiple_of(2) {
                    Action::CreateScenario { name, system }
                } else {
                    Action::CreateScript { name }
                });
            }
            Step::EditFile if !path.is_empty() => {
                let comment = format!("\n{} {}\n", if is_script(&path) { "//" } else { "#" }, self.create_marker());
                self.dispatch(append_text(&state, &path, &comment));
            }
            Step::Duplicate if let Some(path) = scenario => {
                self.dispatch(Action::Duplicate { path: path.clone() });
                let new_paths: Vec<&str> =
                    self.session.state().files.paths().filter(|path| !state.files.contains(path)).collect();
                assert!(new_paths.len() >= index.find_closure(&path).len(), "the copy of {path} shares a file");
            }
            Step::Rename if let Some(path) = scenario => {
                let edits = vec![TomlEdit::set_string("name", &self.create_marker())];
                self.dispatch(Action::EditFile { path: path.clone(), edits });
                self.allow_loss(&find_markers(index.get_title(&path)));
            }
            Step::Delete => {
                let headings: Vec<_> =
                    state.books().filter(|book| book.base == path).map(|book| &book.headings).collect();
                self.delete(
                    Action::DeleteFile { path: path.clone() },
                    find_markers((state.files.get_text(&path), headings)),
                );
            }
            Step::DeleteList if let Some((name, content)) = choose(&Vec::from_iter(&state.lists), choice) => {
                let headings: Vec<_> =
                    state.books().filter(|book| book.list == *name).map(|book| &book.headings).collect();
                self.delete(Action::DeleteList { name: name.clone() }, find_markers((content, headings)));
            }
            Step::PressMessageUndo if let Some((command, markers)) = self.message_undo.take() => {
                self.execute(command);
                assert!(find_reachable_in_state(self.session.state()).is_superset(&markers));
                self.expected.extend(markers);
            }
            Step::OpenScenario => {
                let script = format!("// {}", self.create_marker());
                let files =
                    encode_files(&[("strain.toml", "system = 'scripts/strain.rhai'"), ("strain.rhai", &script)]);
                self.execute(SessionCommand::OpenFiles { files });
            }
            Step::OpenList => {
                let text = format!("Name,Level,DC\n{},1,12\n", self.create_marker());
                let files = encode_files(&[(["mine.csv", "spellbook.csv"][choice % 2], &text)]);
                self.execute(SessionCommand::OpenFiles { files });
            }
            Step::PasteCells => {
                let text = format!("Name\tLevel\n{}\t1\n", self.create_marker());
                self.dispatch(Action::AddCells { text });
            }
            Step::MatchHeading => {
                self.dispatch(Action::Visit { view: View::Book });
                let mut book = self.session.state().book.clone();
                book.headings.insert(self.create_marker(), "spell.dc".into());
                self.dispatch(Action::SetSettings { settings: ViewSettings::Book(Box::new(book)) });
            }
            Step::SelectBookSystem if state.view == View::Book => self.dispatch(Action::SelectBookSystem { system }),
            Step::TypeDice => {
                let mut dice = state.dice.clone();
                dice.expressions.push(self.create_marker());
                self.dispatch(Action::SetSettings { settings: ViewSettings::Dice(dice) });
            }
            Step::AddMember if let Some(scenario) = scenario => {
                self.dispatch(Action::AddMember { scenario, source: MemberSource::Blank });
            }
            Step::OpenDocument => {
                let text = format!("{} <!-- spellodds dice d6 --><!-- /spellodds -->", self.create_marker());
                self.execute(SessionCommand::OpenFiles { files: encode_files(&[("Chapter.md", &text)]) });
            }
            Step::DeleteDocument if let Some((name, content)) = choose(&Vec::from_iter(&state.documents), choice) => {
                self.delete(Action::DeleteDocument { name: name.clone() }, find_markers(content));
            }
            Step::Undo if self.session.can_undo() => {
                self.execute(SessionCommand::Undo);
                self.execute(SessionCommand::Redo);
                assert_eq!(*self.session.state(), state);
                self.execute(SessionCommand::Undo);
                self.allow_loss(&find_reachable_in_state(&state));
            }
            Step::SaveAndOpenFile if let Some(path) = scenario => {
                let input = QueryInput::new(Query::Rules { path }, state.files.clone());
                self.execute(SessionCommand::OpenFiles { files: vec![bundle_files(&input).unwrap()] });
            }
            Step::MoveToAnotherBrowser => {
                let file = self.session.export_work_file();
                self.restart(MemoryBrowser { clock: self.browser.clock.clone(), ..MemoryBrowser::default() });
                self.execute(SessionCommand::OpenFiles { files: vec![file] });
            }
            Step::Reload => {
                self.restart(self.browser.clone());
                assert_eq!(*self.session.state(), state);
            }
            Step::Revisit => self.restart(self.browser.open_tab()),
            Step::FollowOwnLink => {
                self.links.push(create_link(&state, choice.is_multiple_of(2)).unwrap().fragment);
                self.execute(SessionCommand::OpenEncoded { encoded: choose(&self.links, choice / 2).unwrap() });
            }
            Step::FollowStrangersLink => {
                let stranger = apply_all(AppState::new(), [Action::CreateScenario { name: "Theirs".into(), system }]);
                self.execute(SessionCommand::OpenEncoded { encoded: create_link(&stranger, true).unwrap().fragment });
            }
            Step::OpenEarlierWork if let Some(encoded) = earlier_work => {
                self.execute(SessionCommand::OpenEncoded { encoded })
            }
            Step::DiscardEarlierWork if let Some(encoded) = earlier_work => {
                let discarded = find_reachable_in_state(&decode_state(&encoded).unwrap());
                self.execute(SessionCommand::DiscardSaved { encoded });
                self.allow_loss(&(&discarded - &find_reachable_in_state(&state)));
            }
            _ => {}
        }
    }
}

#[test]
fn no_sequence_of_commands_makes_input_unreachable() {
    let config = Config { cases: CASE_COUNT, failure_persistence: None, max_shrink_iters: 300, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &[21; 32]));
    let sequences = prop::collection::vec((prop::sample::select(STEPS), 0..840_usize, any::<bool>()), 1..=STEP_COUNT);
    let result = runner.run(&sequences, |sequence| {
        let mut simulator = Simulator::new();
        for (step, choice, is_followed_by_pause) in sequence {
            simulator.run_step(step, choice);
            // The page saves only after a pause, so some commands follow each other with no save between.
            if is_followed_by_pause {
                simulator.session.persist();
            }
            prop_assert_eq!(&simulator.expected - &simulator.find_reachable(), Markers::new(), "lost at {:?}", step);
            let state = simulator.session.state();
            let mut party_paths = state.parties.values().flatten().chain(state.parties.keys());
            prop_assert!(party_paths.all(|path| state.files.contains(path)));
        }
        simulator.restart(simulator.browser.open_tab());
        prop_assert_eq!(&simulator.expected - &simulator.find_reachable(), Markers::new(), "lost at the next visit");
        Ok(())
    });
    result.unwrap();
}
