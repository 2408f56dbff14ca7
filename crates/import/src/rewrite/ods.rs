//! Sets cells in the tables of an ods archive, whose rows and cells are run-length encoded.

use std::collections::{BTreeMap, HashMap};

use spellodds_core::Result;

use super::xml_archive::{XmlArchive, XmlElement, create_formula_error, find_elements, splice_xml};
use super::{CellEdit, EditsByRow};

pub const CONTENT_PATH: &str = "content.xml";
const ROW_REPEAT_ATTRIBUTE: &str = "table:number-rows-repeated";
const CELL_REPEAT_ATTRIBUTE: &str = "table:number-columns-repeated";

pub fn edit_worksheets(archive: &mut XmlArchive<'_>, edits: &HashMap<&str, EditsByRow<'_>>) -> Result<()> {
    let xml = archive.read(CONTENT_PATH)?;
    let mut replacements = Vec::new();
    for table in find_elements(&xml, &["table"])? {
        let Some(edits_by_row) = edits.get(table.get_attribute("name").unwrap_or_default().as_str()) else { continue };
        let rows = find_elements(table.content, &["table-row"])?;
        let content = edit_runs(table.content, &rows, ROW_REPEAT_ATTRIBUTE, 1, edits_by_row, edit_row)?;
        replacements.push((table.span.clone(), table.format_with(&content)));
    }
    archive.replace(CONTENT_PATH, splice_xml(&xml, replacements));
    Ok(())
}

/// Returns `xml` with each item of `runs` that has an index in `edits` split from its run, and replaced by the result
/// of `edit_item`. The first item has `first_index`.
fn edit_runs<T>(
    xml: &str,
    runs: &[XmlElement<'_>],
    repeat_attribute: &str,
    first_index: usize,
    edits: &BTreeMap<usize, T>,
    edit_item: fn(XmlElement<'_>, &T) -> Result<String>,
) -> Result<String> {
    let mut replacements = Vec::new();
    let mut run_start = first_index;
    for run in runs {
        let run_end = run_start.saturating_add(get_run_len(run, repeat_attribute));
        let format_run = |len: usize| match len {
            0 => String::new(),
            _ => run.clone().with_attribute(repeat_attribute, len).format_with(run.content),
        };
        let mut text = String::new();
        for (&index, edit) in edits.range(run_start..run_end) {
            text += &format_run(index - run_start);
            text += &edit_item(run.clone().filter_attributes(|name| name != repeat_attribute), edit)?;
            run_start = index + 1;
        }
        if !text.is_empty() {
            replacements.push((run.span.clone(), text + &format_run(run_end - run_start)));
        }
        run_start = run_end;
    }
    Ok(splice_xml(xml, replacements))
}

fn get_run_len(run: &XmlElement<'_>, repeat_attribute: &str) -> usize {
    run.get_attribute(repeat_attribute.trim_start_matches("table:")).and_then(|len| len.parse().ok()).unwrap_or(1)
}

fn edit_row(row: XmlElement<'_>, edits: &BTreeMap<usize, &CellEdit>) -> Result<String> {
    let find_cells = |xml| find_elements(xml, &["table-cell", "covered-table-cell"]);
    let run_lens = find_cells(row.content)?.into_iter().map(|cell| get_run_len(&cell, CELL_REPEAT_ATTRIBUTE));
    let required_count = edits.keys().next_back().map_or(0, |column| column + 1);
    let padding_count = required_count.saturating_sub(run_lens.fold(0, usize::saturating_add));
    let content = format!("{}{}", row.content, "<table:table-cell/>".repeat(padding_count));
    Ok(row.format_with(&edit_runs(&content, &find_cells(&content)?, CELL_REPEAT_ATTRIBUTE, 0, edits, edit_cell)?))
}

/// Keeps the cell's style, its spans and its comment.
fn edit_cell(cell: XmlElement<'_>, edit: &&CellEdit) -> Result<String> {
    if cell.get_attribute("formula").is_some() {
        return Err(create_formula_error(edit));
    }
    let annotations = find_elements(cell.content, &["annotation"])?;
    let mut content: String = annotations.into_iter().map(|annotation| &cell.content[annotation.span]).collect();
    content += &format!("<text:p>{}</text:p>", html_escape::encode_text(&edit.value));
    let cell = cell.filter_attributes(|name| name.starts_with("table:"));
    let cell = if edit.is_numeric() {
        cell.with_attribute("office:value-type", "float").with_attribute("office:value", &edit.value)
    } else {
        cell.with_attribute("office:value-type", "string")
    };
    Ok(cell.format_with(&content))
}
