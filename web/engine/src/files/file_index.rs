//! Each file's role, title and dependencies, derived from its TOML alone. No script is run.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::Serialize;
use spellodds::rules::Manual;
use spellodds::scenario::System;
use spellodds_core::text::{capitalize, normalize_name};
use tsify::Tsify;

use super::toml_view::TomlView;
use super::virtual_fs::{
    EXAMPLES, VirtualFs, get_directory, get_stem, is_rule_tables, is_system, is_toml, normalize_path,
    split_copy_directory,
};

/// The library rejects a scenario with more files than this, so the search stops there.
const MAX_CLOSURE_LEN: usize = 102;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum FileRole {
    Scenario,
    /// The keys that the spells of a book share.
    Base,
    /// A partial scenario with no `system`.
    Caster,
    /// A system of the user's: a script, or rule tables.
    Script,
}

/// A file system whose files are parsed lazily, at most once.
pub struct FileIndex<'a> {
    files: &'a VirtualFs,
    parsed: BTreeMap<&'a str, OnceCell<TomlView>>,
}

impl<'a> FileIndex<'a> {
    pub fn new(files: &'a VirtualFs) -> Self {
        FileIndex {
            files,
            parsed: files.paths().filter(|path| is_toml(path)).map(|path| (path, OnceCell::new())).collect(),
        }
    }

    pub fn get_toml(&self, path: &str) -> Option<&TomlView> {
        Some(self.parsed.get(path)?.get_or_init(|| TomlView::new(self.files.get_text(path))))
    }

    /// Returns the normalised paths that `path` refers to directly, whether or not they exist.
    pub fn get_references(&self, path: &str) -> Vec<String> {
        let references = self.get_toml(path).into_iter().flat_map(TomlView::get_references).take(MAX_CLOSURE_LEN);
        references.map(|reference| normalize_path(&format!("{}/{reference}", get_directory(path)))).collect()
    }

    /// Returns `path` and its transitive dependencies, in breadth-first order.
    pub fn find_closure(&self, path: &str) -> IndexSet<&'a str> {
        let mut closure = IndexSet::from_iter(self.files.resolve(path));
        let mut next_index = 0;
        while closure.len() <= MAX_CLOSURE_LEN
            && let Some(&path) = closure.get_index(next_index)
        {
            closure.extend(self.get_references(path).iter().filter_map(|reference| self.files.resolve(reference)));
            next_index += 1;
        }
        closure
    }

    /// Returns a file system of `roots` and their transitive dependencies.
    pub fn extract_closure(&self, roots: impl IntoIterator<Item = impl AsRef<str>>) -> VirtualFs {
        let paths: IndexSet<&str> = roots.into_iter().flat_map(|root| self.find_closure(root.as_ref())).collect();
        paths.into_iter().map(|path| (path, self.files.get_text(path))).collect()
    }

    /// Returns the transitive references of `path` that resolve to no file.
    pub fn find_missing(&self, path: &str) -> impl Iterator<Item = String> {
        let references = self.find_closure(path).into_iter().flat_map(|path| self.get_references(path));
        references.filter(|reference| self.files.resolve(reference).is_none())
    }

    /// Returns the other files that depend on `dependency`.
    pub fn find_dependents(&self, dependency: &str) -> impl Iterator<Item = &'a str> {
        self.files.paths().filter(move |&path| path != dependency && self.find_closure(path).contains(dependency))
    }

    /// Returns the value of `key_path` in the file, or else in the nearest include that sets it.
    pub fn find_value(&self, path: &str, key_path: &str) -> Option<String> {
        self.find_closure(path).into_iter().find_map(|path| self.get_toml(path)?.get_text(key_path))
    }

    /// Returns the path of the script or the rule tables that `path` uses.
    pub fn find_script(&self, path: &str) -> Option<&'a str> {
        self.find_closure(path).into_iter().find(|path| is_system(path))
    }

    pub fn find_built_in_system(&self, path: &str) -> Option<&'static Manual> {
        let name = normalize_name(&self.find_value(path, "system")?);
        let mut manuals = System::built_in().iter().map(|system| &system.manual);
        manuals.find(|manual| normalize_name(&manual.name) == name || normalize_name(&manual.title) == name)
    }

    /// Returns the script's path or the built-in system's name, as a request takes it.
    pub fn find_system(&self, path: &str) -> Option<String> {
        let built_in_name = || self.find_built_in_system(path).map(|manual| manual.name.clone());
        self.find_script(path).map(String::from).or_else(built_in_name).or_else(|| self.find_value(path, "system"))
    }

    pub fn get_role(&self, path: &str) -> FileRole {
        let Some(toml) = self.get_toml(path) else { return FileRole::Script };
        // Invalid TOML, or a file with a missing include, may still be a scenario.
        if self.find_value(path, "system").is_none() && toml.has_keys() && self.find_missing(path).next().is_none() {
            return FileRole::Caster;
        }
        let has_base_stem = get_stem(path).split('-').any(|word| word == "base");
        let has_spell = ["name", "spell", "spells"].iter().any(|key| toml.contains(key));
        if has_base_stem && !has_spell { FileRole::Base } else { FileRole::Scenario }
    }

    /// Returns the user's name for the file, or else its stem as words.
    pub fn get_title(&self, path: &str) -> String {
        if is_rule_tables(path)
            && let Some(name) = TomlView::new(self.files.get_text(path)).get_text("name")
        {
            return name;
        }
        let name_key = if self.get_role(path) == FileRole::Caster { "caster.name" } else { "spell.name" };
        let name = self.get_toml(path).and_then(|toml| toml.get_text("name").or_else(|| toml.get_text(name_key)));
        name.unwrap_or_else(|| capitalize(&get_stem(path).replace('-', " ")))
    }

    /// Returns the bundled example that `path` is a copy of, if neither it nor any dependency has been edited.
    pub fn find_unedited_example<'p>(&self, path: &'p str) -> Option<&'p str> {
        let is_unedited = |path: &str| EXAMPLES.get(split_copy_directory(path).1) == Some(self.files.get_text(path));
        (is_unedited(path) && self.find_closure(path).into_iter().all(is_unedited))
            .then(|| split_copy_directory(path).1)
    }
}
