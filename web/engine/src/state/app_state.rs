//! Everything that the user has entered on the page.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::settings::{
    BalanceSettings, BestPlaySettings, BookSettings, CompareSettings, DetailSettings, DiceSettings, ExportSettings,
    SimulationSettings,
};
use crate::files::file_index::{FileIndex, FileRole};
use crate::files::virtual_fs::{ListContent, VirtualFs};

/// The user's files and lists, and the settings of every view.
///
/// Every value belongs to one file, list, book or export, and selecting another of these never overwrites it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct AppState {
    /// The user's name for this work. May be empty.
    pub name: String,
    pub view: View,
    pub files: VirtualFs,
    /// Spell lists by file name.
    pub lists: BTreeMap<String, ListContent>,
    /// The path of the scenario in Spell, Balance and Best play.
    pub scenario: String,
    /// The path of the scenario in Own system. Its system is a script.
    pub custom_scenario: String,
    /// Maps a scenario's path to the paths of the casters who play it as one party. No list is empty.
    pub parties: BTreeMap<String, Vec<String>>,
    /// Documents with live regions, by file name.
    pub documents: BTreeMap<String, ListContent>,
    /// The name of the document in Document.
    pub document: String,
    pub detail: DetailSettings,
    pub balance: BalanceSettings,
    pub best: BestPlaySettings,
    pub compare: CompareSettings,
    pub book: BookSettings,
    /// The settings of every other pair of list and base that has been selected, oldest first.
    pub inactive_books: Vec<BookSettings>,
    /// Text in the paste dialog that is not yet a list.
    pub paste_draft: String,
    pub dice: DiceSettings,
    pub simulation: SimulationSettings,
    /// Export settings by subject (a scenario's path, a list's name, or a view) and then by item.
    pub exports: BTreeMap<String, BTreeMap<String, ExportSettings>>,
    /// The initial settings of an export that has none yet.
    pub export_defaults: ExportSettings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum View {
    #[default]
    Spell,
    Balance,
    Best,
    Compare,
    Book,
    Own,
    Dice,
    Document,
}

impl View {
    pub const ALL: [View; 8] =
        [View::Spell, View::Balance, View::Best, View::Compare, View::Book, View::Own, View::Dice, View::Document];

    /// Returns whether the view shows `AppState::scenario`.
    pub fn shows_scenario(self) -> bool {
        matches!(self, View::Spell | View::Balance | View::Best)
    }
}

impl AppState {
    pub fn index_files(&self) -> FileIndex<'_> {
        FileIndex::new(&self.files)
    }

    pub fn books(&self) -> impl DoubleEndedIterator<Item = &BookSettings> {
        self.inactive_books.iter().chain([&self.book])
    }

    /// Returns the paths that the settings of any view, book, party or document refer to.
    pub fn get_selected_paths(&self) -> impl Iterator<Item = &str> {
        let book_paths = self.books().flat_map(|book| book.casters.iter().chain([&book.base]));
        let scenarios = [&self.scenario, &self.custom_scenario].into_iter().chain(&self.compare.files);
        // A scenario that has a party is the user's work, even if its file is an unedited example.
        let party_paths = self.parties.iter().flat_map(|(scenario, members)| members.iter().chain([scenario]));
        scenarios.chain(book_paths).chain(party_paths).map(String::as_str).chain(self.find_document_inputs())
    }

    /// Returns `name`, or else the subject of the current view followed by the user's other scenarios.
    pub fn get_title(&self) -> String {
        const MAX_NAME_COUNT: usize = 3;
        if !self.name.trim().is_empty() {
            return self.name.trim().into();
        }
        let index = self.index_files();
        let subject = match self.view {
            View::Spell | View::Balance | View::Best => index.get_title(&self.scenario),
            View::Compare => "A comparison".into(),
            View::Book => self.book.list.clone(),
            View::Document => self.document.clone(),
            View::Own => index.get_title(&self.custom_scenario),
            View::Dice => self.dice.expressions.iter().filter(|expression| !expression.is_empty()).join(", "),
        };
        let edited_paths = self
            .files
            .paths()
            .filter(|path| index.get_role(path) == FileRole::Scenario && index.find_unedited_example(path).is_none());
        let names: Vec<String> =
            [subject].into_iter().chain(edited_paths.map(|path| index.get_title(path))).unique().collect();
        let title = names.iter().take(MAX_NAME_COUNT).join(", ");
        match names.len().saturating_sub(MAX_NAME_COUNT) {
            0 => title,
            omitted_count => format!("{title} and {omitted_count} more"),
        }
    }
}
