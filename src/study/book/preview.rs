//! What an interface needs to let the user match a list's headings and choose a table's columns.

use std::path::Path;

use itertools::Itertools;
use serde::Serialize;
use spellodds_core::text::capitalize;
use spellodds_import::strip_markup;

use super::caster::{BookCaster, get_manual};
use super::import::{ColumnRole, ImportOptions, LoadedFile, SpellSheet, SpellTable, WorksheetInfo};
use super::table_columns::BookColumn;
use crate::Result;
use crate::rules::spell_list::LEVEL_KEY;
use crate::rules::{Key, Manual};
use crate::scenario::Files;
use crate::study::{Measure, Statistic};

/// The number of characters of a cell that are shown as a sample.
const SAMPLE_LEN: usize = 40;

/// A spell list's worksheets and headings, and the choices that they allow.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
pub struct SpellListPreview {
    /// Empty if the file is a single grid.
    pub worksheets: Vec<WorksheetInfo>,
    /// The headings of the worksheets that are read.
    pub headings: Vec<HeadingPreview>,
    /// The roles that a heading can be matched to.
    pub keys: Vec<PreviewChoice>,
    /// The columns that the table can have.
    pub columns: Vec<PreviewChoice>,
    /// The ids of the default columns.
    pub usual_columns: Vec<String>,
}

/// A heading and its role.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
pub struct HeadingPreview {
    /// The `THEIRS` of `THEIRS=KEY`.
    pub name: String,
    /// The `id` of one of the preview's `keys`. It is empty if the user must choose.
    pub read_as: String,
    /// The start of its first non-blank cell.
    pub sample: String,
}

/// One option of a picker.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
pub struct PreviewChoice {
    /// The text that a request takes.
    pub id: String,
    /// The text that the user sees.
    pub label: String,
    /// The title of its group of options.
    pub group: String,
}

impl PreviewChoice {
    fn new(id: String, label: &str, group: &str) -> Self {
        PreviewChoice { id, label: capitalize(label), group: capitalize(group) }
    }

    fn from_key(id: String, key: &Key) -> Self {
        match key.split_path().0 {
            "" => Self::new(id, &key.label, "caster"),
            table => Self::new(id, &key.label, table),
        }
    }
}

impl SpellListPreview {
    /// Reads a spell list, which need not be valid. `measures` and `has_search` determine the default columns.
    pub fn read(
        files: &dyn Files,
        path: &Path,
        casters: &[BookCaster],
        hints: &ImportOptions,
        measures: &[Measure],
        has_search: bool,
    ) -> Result<Self> {
        let manual = get_manual(casters)?;
        let file = LoadedFile::read(files, path, casters, hints)?;
        let headings = file.tables.iter().flat_map(preview_headings);
        let headings = headings.unique_by(|heading| heading.name.to_ascii_lowercase()).collect_vec();
        let worksheets = file.worksheets.clone();
        let sheet = SpellSheet::from_file(file);
        let default_columns = BookColumn::get_defaults(&sheet, manual, measures, has_search);
        let filled_columns = default_columns.iter().filter(|column| !is_always_zero(column, &sheet, casters));
        Ok(SpellListPreview {
            keys: list_roles(manual, &headings),
            columns: list_columns(&sheet, manual, measures),
            usual_columns: filled_columns.map(BookColumn::id).collect(),
            worksheets,
            headings,
        })
    }
}

/// Returns whether `column` is a key that the list does not set and that is 0 for every caster. A table omits such a
/// column unless it is requested, so it must not become requested when the user edits the default columns.
fn is_always_zero(column: &BookColumn, sheet: &SpellSheet, casters: &[BookCaster]) -> bool {
    let BookColumn::Key(address) = column else { return false };
    let is_zero = |caster: &BookCaster| {
        caster.draft.settings.get(address.root_path()).is_some_and(|value| value.to_string() == "0")
    };
    !sheet.columns.iter().any(|column| column.role.sets_key(address.root_path())) && casters.iter().all(is_zero)
}

fn preview_headings(table: &SpellTable) -> impl Iterator<Item = HeadingPreview> {
    table.used_columns().map(|(index, column)| {
        let first_cell = table.spells.iter().map(|spell| spell.row.formatted_cell(index)).find(|cell| !cell.is_empty());
        HeadingPreview {
            name: column.name.clone(),
            read_as: if column.is_unresolved { String::new() } else { column.role.id() },
            sample: strip_markup(first_cell.unwrap_or_default()).chars().take(SAMPLE_LEN).collect(),
        }
    })
}

fn list_roles(manual: &Manual, headings: &[HeadingPreview]) -> Vec<PreviewChoice> {
    let book_roles = [
        (ColumnRole::Carried, "not a key"),
        (ColumnRole::Name, "name"),
        (ColumnRole::Level, "level"),
        (ColumnRole::Target, "target to aim for"),
        (ColumnRole::Caster, "intended caster"),
    ];
    let book_roles = book_roles.into_iter().map(|(role, label)| PreviewChoice::new(role.id(), label, "book"));
    let parsed = manual
        .spell_list
        .parsed_columns
        .iter()
        .map(|column| PreviewChoice::new(column.name.into(), column.label, "spell"));
    let keys = list_keys(manual).map(|key| PreviewChoice::from_key(ColumnRole::for_key(key, manual).id(), key));
    // A heading may be unresolved, or name a part of a key. Neither is otherwise a choice.
    let current = headings.iter().map(|heading| match heading.read_as.as_str() {
        "" => PreviewChoice::new(String::new(), "choose one…", "book"),
        id => PreviewChoice::new(id.into(), id, "spell"),
    });
    book_roles.chain(parsed).chain(keys).chain(current).unique_by(|choice| choice.id.clone()).collect()
}

/// Every key except the names and the level, which have keywords.
fn list_keys(manual: &Manual) -> impl Iterator<Item = &Key> {
    manual.keys.iter().filter(|key| !["name", "spell.name", LEVEL_KEY, "caster.name"].contains(&key.path.as_str()))
}

fn list_columns(sheet: &SpellSheet, manual: &Manual, current_measures: &[Measure]) -> Vec<PreviewChoice> {
    let mut book_columns = BookColumn::KEYWORDS.into_iter().map(|(_, column, label)| (column, label)).collect_vec();
    book_columns.extend(sheet.has_casters().then_some((BookColumn::Caster, "intended caster")));
    book_columns.extend(sheet.has_targets().then_some((BookColumn::Target, "target")));
    let derived_columns = manual.spell_list.derived_columns.iter();
    book_columns.extend(derived_columns.map(|column| (BookColumn::Derived(column), column.label)));
    let book_columns = book_columns.into_iter().map(|(column, label)| PreviewChoice::new(column.id(), label, "book"));

    let common_measures = manual.all_tallies().iter().flat_map(|tally| {
        let measure = Measure::from_tally(manual, tally);
        [measure.clone(), Measure { statistic: Statistic::Mean, ..measure }]
    });
    let named_measures = Measure::list_named(manual).unwrap_or_default();
    let measures = current_measures.iter().cloned().chain(named_measures).chain(common_measures);
    let measures = measures.map(|measure| PreviewChoice::new(measure.to_identifier(), &measure.to_string(), "odds"));
    let headings = sheet
        .headings()
        .map(|heading| PreviewChoice::new(BookColumn::Sheet(heading.into()).id(), heading, "the sheet"));
    let has_derived_column =
        |key: &Key| manual.spell_list.derived_columns.iter().any(|column| column.names.contains(&key.path.as_str()));
    let keys = list_keys(manual).filter(|key| !has_derived_column(key));
    let keys = keys.map(|key| PreviewChoice::from_key(key.path.clone(), key));
    book_columns.chain(measures).chain(headings).chain(keys).unique_by(|choice| choice.id.clone()).collect()
}
