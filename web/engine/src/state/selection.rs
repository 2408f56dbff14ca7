//! Selects the file or list that a view shows, and gives an empty view an example.

use std::path::Path;

use spellodds::scenario::{System, bundled};

use super::app_state::{AppState, View};
use super::settings::{BookSettings, ExportSettings};
use super::templates::{DEFAULT_PLAN, format_script_scenario};
use crate::files::copy::{IfIdentical, copy_with_dependencies};
use crate::files::file_index::FileRole;
use crate::files::virtual_fs::{EXAMPLES, ListContent, VirtualFs, get_directory, get_file_name, get_stem, slugify};
use crate::rule_tables::creation::RulesSource;

const DEFAULT_SCENARIO: &str = "formula-scholar.toml";
const DEFAULT_SYSTEM_NAME: &str = "My magic";
const DEFAULT_LIST: &str = "spellbook.csv";
const DEFAULT_BASE: &str = "spellbook-base.toml";
const DEFAULT_CASTERS: [&str; 3] = ["casters/novice.toml", "casters/adept.toml", "casters/master.toml"];
const DEFAULT_DICE: [&str; 2] = ["3d6", "4d6kh3"];

pub fn push_unique(paths: &mut Vec<String>, path: String) {
    if !paths.contains(&path) {
        paths.push(path);
    }
}

impl AppState {
    /// Returns the state of a first visit.
    pub fn new() -> Self {
        let mut state = AppState::default();
        state.populate_view();
        state
    }

    /// Selects an example for the current view if it has nothing to show.
    pub fn populate_view(&mut self) {
        match self.view {
            view if view.shows_scenario() && !self.files.contains(&self.scenario) => {
                self.scenario = self.copy_example(DEFAULT_SCENARIO);
            }
            View::Own if !self.files.contains(&self.custom_scenario) => {
                let result = self.create_rule_tables(DEFAULT_SYSTEM_NAME, &RulesSource::Starter);
                result.expect("the starter tables are valid TOML");
            }
            View::Compare if self.compare.files.is_empty() => {
                let paths = System::built_in().iter().map(|system| format!("compare/{}.toml", system.manual.name));
                self.compare.files = paths.map(|path| self.copy_example(&path)).collect();
                if self.compare.plan.is_empty() {
                    self.compare.plan = DEFAULT_PLAN.into();
                }
            }
            View::Book => self.populate_book(),
            View::Document => self.populate_document(),
            View::Dice if self.dice.expressions.is_empty() => {
                self.dice.expressions = DEFAULT_DICE.map(String::from).into()
            }
            _ => {}
        }
    }

    fn populate_book(&mut self) {
        if !self.files.contains(&self.book.base) {
            self.book.base = self.copy_example(DEFAULT_BASE);
            self.book.casters = DEFAULT_CASTERS.map(|path| self.copy_example(path)).into();
        }
        if !self.lists.contains_key(&self.book.list)
            && let Some((_, bytes)) =
                bundled::list_examples().into_iter().find(|(path, _)| *path == Path::new(DEFAULT_LIST))
        {
            self.lists.entry(DEFAULT_LIST.into()).or_insert_with(|| ListContent::new(bytes));
            self.book.list = DEFAULT_LIST.into();
        }
    }

    /// Returns a form of this state that is the same whichever views have been visited.
    pub fn normalize_visits(&self) -> AppState {
        let mut state = self.clone();
        for view in View::ALL {
            state.view = view;
            state.populate_view();
        }
        state
    }

    pub fn copy_example(&mut self, path: &str) -> String {
        copy_with_dependencies(&EXAMPLES, path, &mut self.files, IfIdentical::Reuse)
    }

    /// Adds a file at `path`, or at a numbered variant if that exists. Returns the path used.
    pub fn create_file(&mut self, path: &str, text: String) -> String {
        copy_with_dependencies(&VirtualFs::from_iter([(path, text)]), path, &mut self.files, IfIdentical::Duplicate)
    }

    /// Adds and selects a copy of the starter script, with a scenario called `name`.
    pub fn create_script(&mut self, name: &str) {
        let script = self.create_file(&format!("{}.rhai", slugify(name)), bundled::STARTER_SCRIPT.into());
        self.custom_scenario = self.create_scenario_for_script(name, &script);
    }

    fn create_scenario_for_script(&mut self, name: &str, script: &str) -> String {
        let path = format!("{}/{}.toml", get_directory(script), get_stem(script));
        self.create_file(path.trim_start_matches('/'), format_script_scenario(name, get_file_name(script)))
    }

    /// Removes the unedited examples that are neither selected nor needed by another file.
    pub fn remove_unused_examples(&mut self) {
        let index = self.index_files();
        let user_paths = self.files.paths().filter(|path| index.find_unedited_example(path).is_none());
        let retained = index.extract_closure(user_paths.chain(self.get_selected_paths()));
        let unused: Vec<String> =
            self.files.paths().filter(|path| !retained.contains(path)).map(String::from).collect();
        for path in unused {
            self.files.remove(&path);
        }
    }

    /// Uses `path` in the current view, or switches to the view that can show it.
    pub fn select_file(&mut self, path: String) {
        let index = self.index_files();
        let has_script = index.find_script(&path).is_some();
        match (self.view, index.get_role(&path)) {
            (_, FileRole::Script) => {
                let scenario = index.find_dependents(&path).next().map(String::from);
                let title = index.get_title(&path);
                self.custom_scenario = scenario.unwrap_or_else(|| self.create_scenario_for_script(&title, &path));
                self.view = View::Own;
            }
            (view, FileRole::Caster)
                if view != View::Book
                    && let Some(scenario) = self.find_party_of(&path) =>
            {
                self.scenario = scenario;
                self.view = View::Spell;
            }
            (_, FileRole::Caster) => {
                self.view = View::Book;
                self.populate_book();
                push_unique(&mut self.book.casters, path);
            }
            (View::Book, _) | (_, FileRole::Base) => self.select_base(path),
            (View::Compare, _) => push_unique(&mut self.compare.files, path),
            (View::Own, _) if has_script => self.custom_scenario = path,
            (view, _) => {
                self.scenario = path;
                self.view = if view.shows_scenario() { view } else { View::Spell };
            }
        }
    }

    /// Makes `base` the base of the current list, restoring the settings that the pair last had.
    pub fn select_base(&mut self, base: String) {
        self.view = View::Book;
        let index = self.index_files();
        let book = if let Some(book) = self.books().rfind(|book| book.list == self.book.list && book.base == base) {
            book.clone()
        } else if index.find_system(&base) == index.find_system(&self.book.base) {
            BookSettings { base, ..self.book.clone() }
        } else {
            // Casters, headings and columns name the keys of one system.
            let casters = self.books().rfind(|book| book.base == base).map(|book| book.casters.clone());
            let BookSettings { list, sheets, export, .. } = self.book.clone();
            BookSettings { list, base, sheets, export, casters: casters.unwrap_or_default(), ..BookSettings::default() }
        };
        self.activate_book(book);
    }

    /// Selects the list called `list`, with the settings that it last had, or else a copy of the current ones.
    pub fn select_list(&mut self, list: String) {
        self.view = View::Book;
        let book = self.books().rfind(|book| book.list == list).cloned().unwrap_or_else(|| {
            let export = ExportSettings { title: String::new(), ..self.book.export.clone() };
            BookSettings { list, export, sheets: Vec::new(), ..self.book.clone() }
        });
        self.activate_book(book);
    }

    /// Makes `book` current. The previous one becomes inactive, unless it is for the same list and base.
    fn activate_book(&mut self, book: BookSettings) {
        let previous = std::mem::replace(&mut self.book, book);
        if !previous.list.is_empty() && !previous.base.is_empty() {
            self.inactive_books.push(previous);
        }
        self.inactive_books.retain(|book| book.list != self.book.list || book.base != self.book.base);
    }
}
