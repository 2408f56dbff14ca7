//! Builds the fragment of a shareable link.

use serde::Serialize;
use spellodds::{Error, Result};
use tsify::Tsify;

use super::app_state::{AppState, View};
use super::codec::encode_state;
use crate::files::file_index::FileRole;

/// Chromium opens no URL longer than 2 MB.
const MAX_FRAGMENT_LEN: usize = 2_000_000;

#[derive(Debug, Serialize, Tsify)]
pub struct SharedLink {
    /// The text after the `#`.
    pub fragment: String,
    /// The titles of the user's files and lists that a recipient can read.
    pub titles: Vec<String>,
}

/// Encodes every view, or the current one alone. Files, lists and books that no included view shows are omitted.
pub fn create_link(state: &AppState, includes_all_views: bool) -> Result<SharedLink> {
    let mut shared = AppState { inactive_books: Vec::new(), paste_draft: String::new(), ..state.clone() };
    if !includes_all_views {
        clear_other_views(&mut shared);
    }
    shared.parties.retain(|path, _| *path == shared.scenario || *path == shared.custom_scenario);
    shared.documents.retain(|name, _| *name == shared.document);
    shared.files = state.index_files().extract_closure(shared.get_selected_paths());
    let is_list_shown = |name: &String| *name == shared.book.list || shared.is_list_in_document(name);
    shared.lists = state.lists.clone().into_iter().filter(|(name, _)| is_list_shown(name)).collect();
    let is_omitted = |subject: &String| {
        state.files.contains(subject) && !shared.files.contains(subject)
            || state.lists.contains_key(subject) && !shared.lists.contains_key(subject)
    };
    shared.exports = state.exports.clone().into_iter().filter(|(subject, _)| !is_omitted(subject)).collect();

    let fragment = encode_state(&shared);
    if fragment.len() > MAX_FRAGMENT_LEN {
        return Err(Error::input("the work is past the limit of 2 MB for a link")
            .with_advice("save it under Files, and send the file"));
    }
    let index = shared.index_files();
    let user_paths = shared
        .files
        .paths()
        .filter(|path| index.get_role(path) != FileRole::Script && index.find_unedited_example(path).is_none());
    let names = shared.lists.keys().chain(shared.documents.keys()).cloned();
    let titles = user_paths.map(|path| index.get_title(path)).chain(names).collect();
    Ok(SharedLink { fragment, titles })
}

fn clear_other_views(state: &mut AppState) {
    if !state.view.shows_scenario() {
        state.scenario.clear();
        state.balance = Default::default();
        state.best = Default::default();
    }
    if state.view != View::Own {
        state.custom_scenario.clear();
    }
    if state.view != View::Compare {
        state.compare = Default::default();
    }
    if state.view != View::Book {
        state.book = Default::default();
    }
    if state.view != View::Document {
        state.document.clear();
    }
    if state.view != View::Dice {
        state.dice = Default::default();
    }
}
