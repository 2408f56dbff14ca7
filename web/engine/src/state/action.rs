//! Every change that the user can make to an [`AppState`].

use serde::{Deserialize, Serialize};
use spellodds::{Error, Notice, Result};
use spellodds_core::text::join_list;
use tsify::Tsify;

use super::app_state::{AppState, View};
use super::parties::{MemberSource, PartyReferences};
use super::selection::push_unique;
use super::settings::{
    BalanceSettings, BestPlaySettings, BookSettings, CompareSettings, DetailSettings, DiceSettings, ExportSettings,
    SimulationSettings,
};
use super::templates::{format_base, format_caster, format_scenario};
use crate::files::copy::{IfIdentical, copy_with_dependencies};
use crate::files::file_index::FileRole;
use crate::files::toml_edits::{TomlEdit, apply_edits};
use crate::files::virtual_fs::{ListContent, VirtualFs, slugify};
use crate::rule_tables::creation::RulesSource;

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Visit {
        view: View,
    },
    /// Uses one of the user's files in the current view.
    SelectFile {
        path: String,
    },
    /// Uses a bundled example in the current view.
    SelectExample {
        path: String,
    },
    /// Shows the scenario at `path` in `view`.
    ShowScenario {
        path: String,
        view: View,
    },
    SelectList {
        name: String,
    },
    /// Switches the book to a built-in system, with the base and settings that it last had there.
    SelectBookSystem {
        system: String,
    },
    CreateScenario {
        name: String,
        system: String,
    },
    CreateRuleTables {
        name: String,
        source: RulesSource,
    },
    /// Selects a copy of a scenario whose system is its rule tables as a script.
    ConvertToScript {
        path: String,
    },
    CreateScript {
        name: String,
    },
    CreateCaster,
    /// Adds a caster to the party of `scenario`.
    AddMember {
        scenario: String,
        source: MemberSource,
    },
    RemoveMember {
        scenario: String,
        path: String,
    },
    /// Selects a deep copy of a scenario.
    Duplicate {
        path: String,
    },
    EditFile {
        path: String,
        edits: Vec<TomlEdit>,
    },
    SetFileText {
        path: String,
        text: String,
    },
    EditSharedPlan {
        edits: Vec<TomlEdit>,
    },
    SetSettings {
        settings: ViewSettings,
    },
    SetExportSettings {
        subject: String,
        item: String,
        settings: ExportSettings,
    },
    SetName {
        name: String,
    },
    SetPasteDraft {
        text: String,
    },
    /// Adds a list of pasted cells.
    AddCells {
        text: String,
    },
    /// Replaces the cells of the current list.
    ReplaceCells {
        text: String,
    },
    /// Replaces the current list with one that has its suggested values, and keeps the old one under another name.
    UseSuggestedList {
        content: ListContent,
    },
    SelectDocument {
        name: String,
    },
    SetDocument {
        name: String,
        content: ListContent,
    },
    /// Adds a document under an unused name. It is also the inverse of `DeleteDocument`.
    AddDocument {
        name: String,
        content: ListContent,
    },
    DeleteDocument {
        name: String,
    },
    DeleteFile {
        path: String,
    },
    DeleteList {
        name: String,
    },
    /// The inverse of `DeleteFile`.
    RestoreFile {
        deleted: DeletedFile,
    },
    /// The inverse of `DeleteList`.
    RestoreList {
        name: String,
        content: ListContent,
        books: Vec<BookSettings>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum ViewSettings {
    Detail(DetailSettings),
    Balance(BalanceSettings),
    Best(BestPlaySettings),
    Compare(CompareSettings),
    Book(Box<BookSettings>),
    Dice(DiceSettings),
    Simulation(SimulationSettings),
}

/// A deleted file with its dependencies, and where it was in use.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct DeletedFile {
    path: String,
    files: VirtualFs,
    was_scenario: bool,
    was_custom_scenario: bool,
    was_compared: bool,
    was_caster: bool,
    parties: PartyReferences,
    /// The inactive books of which it was the base.
    books: Vec<BookSettings>,
}

#[derive(Debug, Default)]
pub struct ActionOutcome {
    pub notices: Vec<Notice>,
    /// An action that reverts this one and nothing else, whatever has been done since.
    pub inverse: Option<Action>,
}

impl AppState {
    /// Applies `action`. On an error the state may be partly changed, so the caller applies it to a clone.
    pub fn apply(&mut self, action: Action) -> Result<ActionOutcome> {
        let mut outcome = ActionOutcome::default();
        let changes_selection = matches!(
            action,
            Action::SelectFile { .. }
                | Action::SelectExample { .. }
                | Action::CreateScenario { .. }
                | Action::DeleteFile { .. }
        );
        match action {
            Action::Visit { view } => self.view = view,
            Action::SelectFile { path } => self.select_file(self.check_exists(path)?),
            Action::SelectExample { path } => {
                let path = self.copy_example(&path);
                self.select_file(path);
            }
            Action::ShowScenario { path, view } => {
                self.view = view;
                self.select_file(self.check_exists(path)?);
            }
            Action::SelectList { name } => self.select_list(name),
            Action::SelectBookSystem { system } => self.select_book_system(&system)?,
            Action::CreateScenario { name, system } => {
                let path =
                    self.create_file(&format!("{}.toml", slugify(&name)), format_scenario(name.trim(), &system)?);
                self.select_file(path);
            }
            Action::CreateRuleTables { name, source } => self.create_rule_tables(name.trim(), &source)?,
            Action::ConvertToScript { path } => self.convert_to_script(&path)?,
            Action::CreateScript { name } => self.create_script(name.trim()),
            Action::CreateCaster => self.create_caster()?,
            Action::AddMember { scenario, source } => self.add_member(self.check_exists(scenario)?, source)?,
            Action::RemoveMember { scenario, path } => self.remove_member(&scenario, &path),
            Action::Duplicate { path } => self.duplicate_file(&self.check_exists(path)?),
            Action::EditFile { path, edits } => {
                let path = self.check_exists(path)?;
                self.files.insert(&path, apply_edits(self.files.get_text(&path), &edits)?);
            }
            Action::SetFileText { path, text } => self.files.insert(path, text),
            Action::EditSharedPlan { edits } => self.compare.plan = apply_edits(&self.compare.plan, &edits)?,
            Action::SetSettings { settings } => self.set_settings(settings),
            Action::SetExportSettings { subject, item, settings } => {
                self.export_defaults.format.clone_from(&settings.format);
                self.export_defaults.greyscale = settings.greyscale;
                self.exports.entry(subject).or_default().insert(item, settings);
            }
            Action::SetName { name } => self.name = name,
            Action::SetPasteDraft { text } => self.paste_draft = text,
            Action::AddCells { text } => {
                outcome.notices = self.import_cells(&text)?;
                self.clear_paste_draft(&text);
            }
            Action::ReplaceCells { text } => {
                self.replace_cells(&text)?;
                self.clear_paste_draft(&text);
            }
            Action::UseSuggestedList { content } => {
                outcome.notices.extend(self.import_list(self.book.list.clone(), content));
                self.book.suggest.clear();
            }
            Action::SelectDocument { name } => {
                self.document = name;
                self.view = View::Document;
            }
            Action::SetDocument { name, content } => self.set_document(name, content)?,
            Action::AddDocument { name, content } => outcome.notices.extend(self.add_document(&name, content)?),
            Action::DeleteDocument { name } => {
                outcome.inverse = self.documents.remove(&name).map(|content| Action::AddDocument { name, content });
            }
            Action::DeleteFile { path } => outcome.inverse = Some(self.delete_file(self.check_exists(path)?)?),
            Action::DeleteList { name } => outcome.inverse = self.delete_list(name),
            Action::RestoreFile { deleted } => self.restore_file(&deleted),
            Action::RestoreList { name, content, books } => self.restore_list(&name, content, books),
        }
        self.populate_view();
        if changes_selection {
            self.remove_unused_examples();
        }
        self.files.check_size()?;
        Ok(outcome)
    }

    pub fn check_exists(&self, path: String) -> Result<String> {
        if self.files.contains(&path) { Ok(path) } else { Err(Error::input(format!("{path} is no longer here"))) }
    }

    fn set_settings(&mut self, settings: ViewSettings) {
        match settings {
            ViewSettings::Detail(detail) => self.detail = detail,
            ViewSettings::Balance(balance) => self.balance = balance,
            ViewSettings::Best(best) => self.best = best,
            ViewSettings::Compare(compare) => self.compare = compare,
            ViewSettings::Book(book) => self.book = *book,
            ViewSettings::Dice(dice) => self.dice = dice,
            ViewSettings::Simulation(simulation) => {
                // A newly entered seed replays that seed's trial.
                if simulation.seed != self.simulation.seed {
                    self.detail.replay = 0;
                }
                self.simulation = simulation;
            }
        }
    }

    fn clear_paste_draft(&mut self, accepted_text: &str) {
        if self.paste_draft == accepted_text {
            self.paste_draft.clear();
        }
    }

    fn select_book_system(&mut self, system: &str) -> Result<()> {
        let index = self.index_files();
        let books = self.books().filter(|book| index.find_system(&book.base).as_deref() == Some(system));
        match books.max_by_key(|book| book.list == self.book.list).map(|book| book.base.clone()) {
            Some(base) => self.select_base(base),
            None => {
                let base = self.create_file(&format!("{system}-base.toml"), format_base(system));
                self.select_base(base);
                self.create_caster()?;
            }
        }
        Ok(())
    }

    fn create_caster(&mut self) -> Result<()> {
        let system = self.index_files().find_system(&self.book.base).unwrap_or_default();
        let name = format!("Caster {}", self.book.casters.len() + 1);
        let path = self.create_file(&format!("{}.toml", slugify(&name)), format_caster(&name, &system)?);
        self.book.casters.push(path);
        Ok(())
    }

    fn duplicate_file(&mut self, path: &str) {
        let index = self.index_files();
        let rename = TomlEdit::set_string("name", &format!("{} (copy)", index.get_title(path)));
        let source = index.extract_closure([path]);
        let copy = copy_with_dependencies(&source, path, &mut self.files, IfIdentical::Duplicate);
        // Invalid TOML cannot be edited, and is copied unchanged.
        if let Ok(text) = rename.apply(self.files.get_text(&copy)) {
            self.files.insert(&copy, text);
        }
        self.duplicate_party(path, &copy);
        self.select_file(copy);
    }

    /// Deletes a file that nothing depends on. Returns the inverse action.
    fn delete_file(&mut self, path: String) -> Result<Action> {
        let index = self.index_files();
        let dependents =
            index.find_dependents(&path).filter(|dependent| !index.find_closure(&path).contains(dependent));
        let titles: Vec<String> = dependents.map(|dependent| index.get_title(dependent)).collect();
        if !titles.is_empty() {
            let message = format!("{} is needed by {}", index.get_title(&path), join_list(titles, "and"));
            return Err(Error::input(message).with_advice("delete that first"));
        }
        if self.book.base == path {
            let message = format!("{} is the system of the spellbook", index.get_title(&path));
            return Err(Error::input(message).with_advice("choose another there first"));
        }
        let deleted = DeletedFile {
            files: index.extract_closure([&path]),
            was_scenario: self.scenario == path,
            was_custom_scenario: self.custom_scenario == path,
            was_compared: self.compare.files.contains(&path),
            was_caster: self.book.casters.contains(&path),
            parties: self.remove_party_references(&path),
            books: self.inactive_books.extract_if(.., |book| book.base == path).collect(),
            path,
        };
        self.files.remove(&deleted.path);
        self.exports.remove(&deleted.path);
        let caster_lists = self.inactive_books.iter_mut().chain([&mut self.book]).map(|book| &mut book.casters);
        for paths in caster_lists.chain([&mut self.compare.files]) {
            paths.retain(|path| *path != deleted.path);
        }
        if deleted.was_scenario {
            self.scenario.clear();
        }
        if deleted.was_custom_scenario {
            let index = self.index_files();
            let is_custom =
                |path: &&str| index.get_role(path) == FileRole::Scenario && index.find_script(path).is_some();
            let replacement = self.files.paths().find(is_custom).unwrap_or_default().to_owned();
            self.custom_scenario = replacement;
        }
        Ok(Action::RestoreFile { deleted })
    }

    fn restore_file(&mut self, deleted: &DeletedFile) {
        let is_in_place = |(path, text): (&str, &str)| self.files.get(path).is_none_or(|existing| existing == text);
        let path = if deleted.files.iter().all(is_in_place) {
            deleted.files.iter().for_each(|(path, text)| self.files.insert(path, text));
            deleted.path.clone()
        } else {
            copy_with_dependencies(&deleted.files, &deleted.path, &mut self.files, IfIdentical::Reuse)
        };
        self.restore_party_references(&path, &deleted.parties);
        if deleted.was_scenario {
            self.scenario.clone_from(&path);
        }
        if deleted.was_custom_scenario {
            self.custom_scenario.clone_from(&path);
        }
        if deleted.was_compared {
            push_unique(&mut self.compare.files, path.clone());
        }
        let books = deleted.books.iter().filter(|book| self.lists.contains_key(&book.list));
        self.inactive_books.extend(books.map(|book| BookSettings { base: path.clone(), ..book.clone() }));
        if deleted.was_caster {
            push_unique(&mut self.book.casters, path);
        }
    }

    /// Deletes a list and its books. Returns the inverse action.
    fn delete_list(&mut self, name: String) -> Option<Action> {
        let content = self.lists.remove(&name)?;
        let mut books: Vec<BookSettings> = self.inactive_books.extract_if(.., |book| book.list == name).collect();
        if self.book.list == name {
            let replacement = self.inactive_books.pop().unwrap_or_default();
            books.push(std::mem::replace(&mut self.book, replacement));
        }
        Some(Action::RestoreList { name, content, books })
    }

    fn restore_list(&mut self, name: &str, content: ListContent, books: Vec<BookSettings>) {
        let name = self.find_unused_list_name(name);
        self.lists.insert(name.clone(), content);
        self.inactive_books.extend(books.into_iter().map(|book| BookSettings { list: name.clone(), ..book }));
        self.select_list(name);
    }
}
