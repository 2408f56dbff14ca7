//! Writes the answer of a tune into its scenario file.

use std::io;
use std::path::Path;
use std::sync::Arc;

use toml_edit::{DocumentMut, InlineTable, Item, Table};

use super::encoded_text::{EncodedText, find_line_ending, normalize_line_endings};
use super::toml_items::{get_or_create_child, replace_value};
use crate::request::{OutputFile, TuneRequest};
use crate::rules::{KeyValue, Settings, format_spell_key_path};
use crate::scenario::{Draft, FileKind, Files, KeyPath, Layers, read_bytes};
use crate::study::Tuning;
use crate::{Control, Error, Location, Result};

const MAX_SCENARIO_MEGABYTES: u64 = 1;

/// Returns the scenario file of `request` with the best values of `tuning`, and its comments and layout unchanged.
/// The result is empty if the file already has those values.
///
/// # Errors
///
/// If the goals are not met, `request` has not exactly one scenario file, or a caster overrides a varied key.
pub fn apply_tuning(files: Arc<dyn Files>, request: &TuneRequest, tuning: &Tuning) -> Result<Vec<OutputFile>> {
    let path = request.find_applicable_file()?;
    if let Some(shortfall) = tuning.find_shortfall() {
        return Err(shortfall);
    }
    let bytes = read_bytes(&*files, path, MAX_SCENARIO_MEGABYTES)?;
    let source = EncodedText::decode(&bytes).map_err(|error| error.with_context(path.display()))?;
    let editor = ScenarioEditor { files, request, path };
    let original_text = normalize_line_endings(&source.text);
    let mut text = original_text.clone();
    let part = tuning.first();
    for (axis, value_index) in part.grid.cell_values(part.best_cell) {
        text = editor.set_value(text, &axis.key_path, &axis.values[value_index])?;
    }
    if text == original_text {
        return Ok(Vec::new());
    }
    let bytes = source.encode(&text.replace('\n', find_line_ending(&source.text).unwrap_or("\n")))?;
    Ok(vec![OutputFile { name: path.into(), bytes }])
}

impl TuneRequest {
    /// Returns the file that [`apply_tuning`] would edit. Fails unless there is one scenario file and one answer.
    pub fn find_applicable_file(&self) -> Result<&Path> {
        match &self.files[..] {
            [_] if self.casters.len() > 1 => {
                Err(Error::input("each caster has its own answer, so none can be applied")
                    .with_advice(Control::Caster.advice("give one caster")))
            }
            [path] if FileKind::from_path(path).is_none_or(|kind| kind == FileKind::Scenario) => Ok(path),
            _ => Err(Error::input("an answer can be applied to exactly one scenario file")),
        }
    }
}

struct ScenarioEditor<'a> {
    files: Arc<dyn Files>,
    request: &'a TuneRequest,
    path: &'a Path,
}

impl ScenarioEditor<'_> {
    /// Returns `text` with `value` at `key_path`. An element is edited where the file has it, and otherwise its whole
    /// key is written. Each edit is verified by reading the scenario back.
    fn set_value(&self, text: String, key_path: &KeyPath, value: &KeyValue) -> Result<String> {
        let current = self.read_settings(&text)?;
        let mut expected = current.clone();
        key_path.assign(&mut expected, value.clone(), &Location::named(self.path.display().to_string()))?;
        if list_values(&current) == list_values(&expected) {
            return Ok(text);
        }
        let edits = [Some((key_path.to_string(), value.clone())), find_root_assignment(&expected, key_path)];
        let mut candidates = edits.into_iter().flatten().filter_map(|(path, value)| write_value(&text, &path, &value));
        let edited_text = candidates.find(|candidate| {
            self.read_settings(candidate).is_ok_and(|actual| list_values(&actual) == list_values(&expected))
        });
        edited_text.ok_or_else(|| {
            let message = format!("`{key_path}` cannot be set in {}: another file overrides it", self.path.display());
            Error::input(message).with_advice(format!("write `{key_path} = {}` in that file", format_toml(value)))
        })
    }

    /// Returns the settings that the request would have, were `text` its scenario file.
    fn read_settings(&self, text: &str) -> Result<Settings> {
        let files = EditedFiles { inner: self.files.clone(), path: self.path.into(), text: text.into() };
        let mut draft = Draft::read(Arc::new(files), self.path)?;
        for caster_path in &self.request.casters {
            draft.overlay(&Layers::read(self.files.clone(), caster_path)?)?;
        }
        Ok(draft.settings)
    }
}

fn list_values(settings: &Settings) -> Vec<(String, String)> {
    KeyPath::list_scalars(settings).iter().map(|(key_path, value)| (key_path.to_string(), value.to_toml())).collect()
}

/// Returns the path and the value in `settings` of the declared key that `key_path` is inside.
fn find_root_assignment(settings: &Settings, key_path: &KeyPath) -> Option<(String, KeyValue)> {
    let root_path = key_path.root_path();
    let Some(spell) = key_path.spell() else { return Some((root_path.into(), settings.get(root_path)?)) };
    let value = settings.spell_overrides(settings.find_spell(spell)?).get(root_path)?;
    Some((format_spell_key_path(spell, root_path.strip_prefix("spell.")?), value))
}

fn format_toml(value: &KeyValue) -> String {
    value.as_single_integer().map_or_else(|| value.to_toml(), |number| number.to_string())
}

/// Returns `None` if a segment of `key_path` is inside a scalar, or past the end of an array.
fn write_value(text: &str, key_path: &str, value: &KeyValue) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let mut item = document.as_item_mut();
    let mut is_inline = false;
    for segment in key_path.split('.') {
        if item.is_none() {
            let mut table = Table::new();
            table.set_implicit(true);
            *item = if is_inline { InlineTable::new().into() } else { Item::Table(table) };
        }
        is_inline = !item.is_table();
        item = if item.is_table_like() {
            get_or_create_child(item, segment)?
        } else {
            item.get_mut(segment.parse::<usize>().ok()?.checked_sub(1)?)?
        };
    }
    replace_value(item, format_toml(value).parse().ok()?);
    Some(document.to_string())
}

/// A file system in which one file is replaced.
struct EditedFiles {
    inner: Arc<dyn Files>,
    path: Box<Path>,
    text: String,
}

impl Files for EditedFiles {
    fn read(&self, path: &Path, max_len: u64) -> io::Result<Vec<u8>> {
        if *path == *self.path { Ok(self.text.clone().into_bytes()) } else { self.inner.read(path, max_len) }
    }

    fn is_same_file(&self, first: &Path, second: &Path) -> bool {
        self.inner.is_same_file(first, second)
    }
}
