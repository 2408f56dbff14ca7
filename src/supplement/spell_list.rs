//! Writes a book's suggested values into a copy of its spell list.

use std::path::Path;

use itertools::Itertools;
use spellodds_core::text::{pluralize, quote_input};
use spellodds_import::rewrite::{self, CellEdit};
use spellodds_import::{ReadOptions, Worksheet, count_common_headings, read_worksheets};

use super::encoded_text::EncodedText;
use crate::request::OutputFile;
use crate::scenario::{Files, read_bytes};
use crate::study::book::{ListedSpell, Suggestion, SuggestionSearch};
use crate::study::{Book, SearchVerdict};
use crate::{Control, Error, Notice, Result};

const MAX_LIST_MEGABYTES: u64 = 10;

/// A spell list with a book's suggested values.
pub struct RewrittenList {
    /// The list, in its own format and encoding.
    pub bytes: Vec<u8>,
    /// The number of spells' cells that differ from the original.
    pub changed_count: usize,
    /// What the user should know before publishing it.
    pub notices: Vec<Notice>,
}

/// Returns the list of `book` with each suggested value in its key's column, which is added if there is none. Every
/// other cell is unchanged.
///
/// # Errors
///
/// If `book` has no search, casters disagree on a spell's value, or a cell cannot hold the value alone.
pub fn rewrite_spell_list(files: &dyn Files, book: &Book) -> Result<RewrittenList> {
    let Some(search) = &book.book_options.search else {
        return Err(Error::input("there are no suggested values to save")
            .with_advice(Control::Vary.advice("give a key to search, and a target")));
    };
    let suggestions: Vec<Option<&Suggestion>> =
        (0..book.sheet.spells.len()).map(|index| select_suggestion(book, index)).try_collect()?;
    let (edits, changed_count) = list_edits(book, search, &suggestions)?;
    let path = Path::new(&book.sheet.name);
    let bytes = edit_list(&read_bytes(files, path, MAX_LIST_MEGABYTES)?, book, &edits)
        .map_err(|error| error.with_context(path.display()))?;

    let unmet_count =
        suggestions.iter().flatten().filter(|suggestion| suggestion.verdict != SearchVerdict::Met).count();
    let mut notices = Vec::new();
    if unmet_count > 0 {
        let spells = pluralize(unmet_count as u64, "spell");
        notices.push(Notice::note(format!("no value meets the goals of {spells}, so the list has the nearest")));
    }
    if changed_count > 0 && book.sheet.spells.iter().any(ListedSpell::has_total_row) {
        let notice = Notice::note("the row of totals is copied as it was");
        notices.push(notice.with_advice("update or delete it, or it may be read as a spell"));
    }
    Ok(RewrittenList { bytes, changed_count, notices })
}

impl RewrittenList {
    /// Returns the list of `book` as the file `path`. A workbook or JSON is converted if `path` ends in `.csv`; any
    /// other change of format is an error.
    pub fn into_file(self, book: &Book, path: &Path) -> Result<OutputFile> {
        let source_path = Path::new(&book.sheet.name);
        let (source_format, format) = (classify_extension(source_path), classify_extension(path));
        if source_format == format {
            return Ok(OutputFile { name: path.into(), bytes: self.bytes });
        }
        let worksheet_names = book.sheet.spells.iter().map(|spell| spell.worksheet_name());
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
            && let Ok(name) = worksheet_names.dedup().exactly_one()
            && let Some(worksheet) = read_all_worksheets(&self.bytes)?.iter().find(|worksheet| worksheet.name == name)
        {
            return Ok(OutputFile::from_csv(path, rewrite::format_csv(worksheet).into_bytes()));
        }
        let extension = source_path.extension().unwrap_or_default().display();
        Err(Error::input(format!("{} cannot be saved in the format of {}", source_path.display(), path.display()))
            .with_advice(format!("end the new name in .{extension}")))
    }
}

/// Returns the extension of a structured format, or `None` for delimited text.
fn classify_extension(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    ["xlsx", "xlsm", "ods", "json"].into_iter().find(|known| extension.eq_ignore_ascii_case(known))
}

fn select_suggestion(book: &Book, spell_index: usize) -> Result<Option<&Suggestion>> {
    let suggestions = book.results.iter().filter_map(|results| results[spell_index].suggestion.as_ref());
    suggestions.unique_by(|suggestion| suggestion.grid_index).at_most_one().map_err(|_| {
        let name = quote_input(&book.sheet.spells[spell_index].name);
        Error::input(format!("the casters need different values for {name}, and the list has one cell"))
            .with_advice(Control::Caster.advice("give one caster, or add a column that names the caster of each spell"))
    })
}

/// Returns the edits, and how many of them change a spell's value. The others add a heading or pad a new column.
fn list_edits(
    book: &Book,
    search: &SuggestionSearch,
    suggestions: &[Option<&Suggestion>],
) -> Result<(Vec<CellEdit>, usize)> {
    let key_paths = search.grid.axes.iter().map(|axis| &axis.key_path).collect_vec();
    let mut edits = Vec::new();
    let mut changed_count = 0;
    let worksheets = book.sheet.spells.iter().zip(suggestions).chunk_by(|(spell, _)| spell.worksheet_name());
    for (_, spells) in &worksheets {
        let spells = spells.collect_vec();
        let columns = spells[0].0.find_key_columns(&key_paths, book.manual())?;
        for (axis_index, column) in columns.iter().enumerate() {
            edits.extend(column.create_heading_edit());
            for (spell, suggestion) in &spells {
                let value = suggestion
                    .and_then(|suggestion| search.grid.cell_values(suggestion.grid_index).nth(axis_index))
                    .map(|(axis, value_index)| axis.values[value_index].to_string());
                let edit = column.create_value_edit(spell, value);
                changed_count += usize::from(edit.as_ref().is_some_and(|edit| !edit.value.is_empty()));
                edits.extend(edit);
            }
        }
    }
    Ok((edits, changed_count))
}

fn edit_list(bytes: &[u8], book: &Book, edits: &[CellEdit]) -> Result<Vec<u8>> {
    if rewrite::is_workbook(bytes) {
        let edited_bytes = rewrite::edit_workbook(bytes, edits)?;
        rewrite::verify_edits(&read_all_worksheets(&edited_bytes)?, edits)?;
        return Ok(edited_bytes);
    }
    let source = EncodedText::decode(bytes)?;
    source.encode(&rewrite::edit_text(&source.text, book.sheet.spells[0].source_row(), edits)?)
}

fn read_all_worksheets(bytes: &[u8]) -> Result<Vec<Worksheet>> {
    let options =
        ReadOptions { has_json_extension: false, is_selected: &|_| true, count_known_headings: &count_common_headings };
    read_worksheets(bytes, |bytes| Ok(EncodedText::decode(bytes)?.text), &options)
}
