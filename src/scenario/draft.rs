//! A scenario under construction, to which layers are applied: includes, the file, a caster, a row and assignments.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use spellodds_core::text::{find_closest_match, quote_input};

use super::files::{DiskFiles, FileKind, Files};
use super::key_path::KeyPath;
use super::layers::{Layer, Layers};
use super::named_measures::{is_measures_table, merge_measures};
use super::system::System;
use super::validate;
use crate::rules::{ErrorList, Settings, SystemKind};
use crate::{Control, Error, Location, Notice, Result};

/// An unvalidated `KEY=VALUE` pair.
#[derive(Clone, Debug)]
pub struct KeyAssignment {
    /// The key's path, as entered.
    pub key: String,
    /// The value, as entered.
    pub value: String,
}

impl FromStr for KeyAssignment {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, such as spell.dc=15")?;
        let value = value.trim();
        // Text needs no quotes, but they are accepted as in TOML.
        let unquoted =
            value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"'));
        Ok(KeyAssignment { key: key.trim().into(), value: unquoted.unwrap_or(value).into() })
    }
}

impl KeyAssignment {
    /// Applies the assignment to each of `drafts` that has the key. Returns an error if none has.
    pub fn apply_to_all(&self, drafts: &mut [Draft]) -> Result<()> {
        let is_unknown = !drafts.iter().any(|draft| draft.has_key(&self.key));
        drafts
            .iter_mut()
            .filter(|draft| is_unknown || draft.has_key(&self.key))
            .try_for_each(|draft| draft.assign(self))
    }
}

/// A scenario whose keys have been validated individually, but not against one another.
#[derive(Clone)]
pub struct Draft {
    /// Its magic system.
    pub system: Arc<System>,
    /// The values set so far.
    pub settings: Settings,
    /// The name used if `name` is not set.
    default_name: Arc<str>,
    files: Vec<PathBuf>,
    notices: Vec<Notice>,
}

impl Draft {
    /// Creates a scenario of `system` with no key set.
    pub fn new(system: Arc<System>, name: &str) -> Self {
        let settings = Settings::new(&system.manual.keys, Location::named(name));
        Draft { system, settings, default_name: name.into(), files: Vec::new(), notices: Vec::new() }
    }

    /// Reads the scenario file at `path` from the disk, with its includes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Arc::new(DiskFiles), path.as_ref())
    }

    /// Reads the scenario file at `path` from `file_system`, with its includes. A script is read as a scenario of
    /// that system with no key set. The error lists every invalid key.
    pub fn read(file_system: Arc<dyn Files>, path: &Path) -> Result<Self> {
        let (draft, validation) = Self::read_valid_keys(file_system, path)?;
        validation.map(|()| draft)
    }

    /// Parses `text` as the TOML file `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let (draft, validation) = Self::from_layers(&Layers::parse(name, text)?)?;
        validation.map(|()| draft)
    }

    /// Returns a draft of the valid keys of the file at `path`, and the errors of the invalid ones.
    pub(super) fn read_valid_keys(file_system: Arc<dyn Files>, path: &Path) -> Result<(Self, Result<()>)> {
        if !System::is_defined_by(&*file_system, path) {
            return Self::from_layers(&Layers::read(file_system, path)?);
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = FileKind::get_stem(path);
        let mut notices = Vec::new();
        let system = System::find(&name, &*file_system, path.parent().unwrap_or(Path::new("")), &mut notices)?;
        Ok((Draft { files: vec![path.into()], notices, ..Draft::new(system, &stem) }, Ok(())))
    }

    fn from_layers(layers: &Layers) -> Result<(Self, Result<()>)> {
        let top_layer = &layers.layers[layers.layers.len() - 1];
        let file_location = Location::named(top_layer.path.display().to_string());
        let Some((layer, node)) = layers.layers.iter().rev().find_map(|layer| Some((layer, layer.get("system")?)))
        else {
            return Err(missing_system_error(layers).with_location(&file_location));
        };
        let name = node.as_text("`system`")?.trim().replace('\\', "/");
        let mut notices = layers.notices.clone();
        let system = System::find(&name, &*layers.file_system, layer.directory(), &mut notices)
            .map_err(|error| error.with_location(&node.location))?;
        let script_path = (system.manual.kind == SystemKind::Script).then(|| layer.directory().join(&name));
        let files = layers.files().map(PathBuf::from).chain(script_path).collect();

        let mut draft = Draft { files, notices, ..Draft::new(system, &layers.stem) };
        draft
            .settings
            .set_default_location(top_layer.get("system").map_or(file_location, |node| node.location.clone()));
        let validation = draft.apply_layers(layers);
        Ok((draft, validation))
    }

    fn apply_layers(&mut self, layers: &Layers) -> Result<()> {
        let mut errors = ErrorList::default();
        for layer in &layers.layers {
            errors.record(self.settings.update_each_member(|settings| validate::apply_file(&layer.entries, settings)));
            if let Some(table) = layer.entries.iter().find(|entry| is_measures_table(entry, self.settings.keys())) {
                let mut manual = self.system.manual.clone();
                errors.record(merge_measures(table, &mut manual.measures));
                self.system = self.system.with_manual(manual);
            }
        }
        errors.into_result()
    }

    /// Applies part of a scenario, such as a caster, over this one. The valid keys are applied even if the error
    /// lists invalid ones.
    pub fn overlay(&mut self, layers: &Layers) -> Result<()> {
        layers.layers.iter().try_for_each(|layer| self.check_same_system(layer, &*layers.file_system))?;
        self.files.extend(layers.files().map(PathBuf::from));
        self.notices.extend_from_slice(&layers.notices);
        self.apply_layers(layers)
    }

    fn check_same_system(&self, layer: &Layer, file_system: &dyn Files) -> Result<()> {
        let Some(node) = layer.get("system") else { return Ok(()) };
        let name = node.as_text("`system`")?;
        let system = System::find(name, file_system, layer.directory(), &mut Vec::new())
            .map_err(|error| error.with_location(&node.location))?;
        if system.manual.title != self.system.manual.title {
            let message =
                format!("this is for {}, but the base is for `{}`", quote_input(name), self.system.manual.name);
            return Err(Error::input(message).with_location(&node.location));
        }
        Ok(())
    }

    /// Returns the name of the caster that `layers` describe: their `name`, `caster.name`, or file stem.
    pub fn read_caster_name(&self, layers: &Layers) -> Result<String> {
        let mut caster = Draft::new(self.system.clone(), &layers.stem);
        caster.overlay(layers)?;
        let names = [caster.settings.text("name"), caster.settings.text("caster.name")];
        Ok(names.iter().find(|name| !name.is_empty()).unwrap_or(&caster.default_name).to_string())
    }

    /// Parses `value` and assigns it to the path `key`. Text needs no quotes, and a list needs no brackets.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        self.assign(&KeyAssignment { key: key.into(), value: value.into() })
    }

    /// Applies `assignment`.
    pub fn assign(&mut self, assignment: &KeyAssignment) -> Result<()> {
        let location = Location::Argument(Control::Set, assignment.key.as_str().into());
        let key_path =
            KeyPath::new(self.settings.keys(), &assignment.key).map_err(|error| error.with_location(&location))?;
        let value = key_path.parse_value(&assignment.value, &location)?;
        key_path.assign(&mut self.settings, value, &location)
    }

    /// Returns whether `path` resolves to a key of this scenario.
    pub fn has_key(&self, path: &str) -> bool {
        let Ok(key_path) = KeyPath::new(self.settings.keys(), path) else { return false };
        key_path.spell().is_none_or(|spell| self.settings.find_spell(spell).is_some())
    }

    /// The files that it was read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Notices about how those files were decoded.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// Its `name`, or else its file's stem.
    pub fn name(&self) -> String {
        let name = self.settings.text("name");
        if name.is_empty() { &self.default_name } else { &name }.to_string()
    }
}

fn missing_system_error(layers: &Layers) -> Error {
    let mut entries = layers.layers.iter().flat_map(|layer| &layer.entries).peekable();
    if entries.peek().is_none() {
        return Error::input("the file is empty, so it names no `system`")
            .with_advice(Control::Starter.advice("start from a sample scenario"));
    }
    match entries.find(|entry| find_closest_match(&entry.name, ["system"]).is_some()) {
        Some(entry) => Error::input(format!("unknown key {}", quote_input(&entry.raw_name)))
            .with_location(&entry.location)
            .with_advice("did you mean `system`?"),
        None => Error::input("`system` is required, above the first table").with_advice(System::advise_names("")),
    }
}
