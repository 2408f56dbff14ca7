//! Tests of actions, imports, links and sessions, over an in-memory browser.

mod actions;
mod compatibility;
mod links;
mod parties;
mod random_sequences;
mod sessions;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::action::Action;
use super::app_state::AppState;
use super::saved_work::{Browser, StorageArea};
use super::session::{CommandOutcome, Session, SessionCommand};
use crate::files::virtual_fs::EncodedFile;

type Storage = Rc<RefCell<BTreeMap<String, String>>>;

/// A clone is the same tab. Each reading of the clock advances it by 10 seconds.
#[derive(Clone, Default)]
struct MemoryBrowser {
    local: Storage,
    session: Storage,
    clock: Rc<Cell<u32>>,
    is_full: Rc<Cell<bool>>,
}

impl MemoryBrowser {
    fn open_tab(&self) -> Self {
        MemoryBrowser { session: Storage::default(), ..self.clone() }
    }

    fn start_session(&self) -> Session<MemoryBrowser> {
        let (session, error) = Session::restore(self.clone());
        assert!(error.is_none());
        session
    }

    fn get_storage(&self, area: StorageArea) -> &Storage {
        if area == StorageArea::Local { &self.local } else { &self.session }
    }
}

impl Browser for MemoryBrowser {
    fn get_item(&self, area: StorageArea, key: &str) -> Option<String> {
        self.get_storage(area).borrow().get(key).cloned()
    }

    fn set_item(&self, area: StorageArea, key: &str, value: &str) -> bool {
        if !self.is_full.get() {
            self.get_storage(area).borrow_mut().insert(key.into(), value.into());
        }
        !self.is_full.get()
    }

    fn remove_item(&self, area: StorageArea, key: &str) {
        self.get_storage(area).borrow_mut().remove(key);
    }

    fn get_keys(&self, area: StorageArea) -> Vec<String> {
        self.get_storage(area).borrow().keys().cloned().collect()
    }

    fn get_time(&self) -> f64 {
        self.clock.update(|time| time + 10_000);
        self.clock.get().into()
    }

    fn generate_id(&self) -> String {
        self.get_time().to_string()
    }
}

fn dispatch(session: &mut Session<MemoryBrowser>, action: Action) -> spellodds::Result<CommandOutcome> {
    session.execute(SessionCommand::Apply { action: Box::new(action), undo_group: String::new() })
}

fn apply_all(mut state: AppState, actions: impl IntoIterator<Item = Action>) -> AppState {
    for action in actions {
        state.apply(action).unwrap();
    }
    state
}

fn encode_files(files: &[(&str, &str)]) -> Vec<EncodedFile> {
    files.iter().map(|(name, text)| EncodedFile::new(name, text.as_bytes())).collect()
}

fn append_text(state: &AppState, path: &str, suffix: &str) -> Action {
    Action::SetFileText { path: path.into(), text: format!("{}{suffix}", state.files.get_text(path)) }
}
