//! Sets cells in the worksheets of an xlsx archive. Each keeps its style.

use std::collections::{BTreeMap, HashMap};

use spellodds_core::{Error, Result};

use super::xml_archive::{XmlArchive, XmlElement, create_formula_error, find_elements, splice_xml};
use super::{CellEdit, EditsByRow};

const WORKBOOK_PATH: &str = "xl/workbook.xml";
const RELATIONSHIPS_PATH: &str = "xl/_rels/workbook.xml.rels";

pub fn edit_worksheets(archive: &mut XmlArchive<'_>, edits: &HashMap<&str, EditsByRow<'_>>) -> Result<()> {
    let workbook = archive.read(WORKBOOK_PATH)?;
    let relationships_xml = archive.read(RELATIONSHIPS_PATH)?;
    let relationships = find_elements(&relationships_xml, &["Relationship"])?;
    for sheet in find_elements(&workbook, &["sheet"])? {
        let name = sheet.get_attribute("name").unwrap_or_default();
        let Some(edits_by_row) = edits.get(name.as_str()) else { continue };
        let relationship =
            relationships.iter().find(|element| element.get_attribute("Id") == sheet.get_attribute("id"));
        let target = relationship.and_then(|element| element.get_attribute("Target"));
        let target = target.ok_or_else(|| Error::input(format!("the worksheet {name:?} has no file")))?;
        let path = target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), String::from);
        let xml = edit_worksheet(&archive.read(&path)?, edits_by_row)?;
        archive.replace(&path, xml);
    }
    // Formulas that read the edited cells have stale results.
    let settings = find_elements(&workbook, &["calcPr"])?.into_iter();
    let replacements =
        settings.map(|element| (element.span.clone(), element.with_attribute("fullCalcOnLoad", 1).format_with("")));
    archive.replace(WORKBOOK_PATH, splice_xml(&workbook, replacements.collect()));
    Ok(())
}

fn edit_worksheet(xml: &str, edits_by_row: &EditsByRow<'_>) -> Result<String> {
    let mut replacements = Vec::new();
    let mut row_number = 0;
    for element in find_elements(xml, &["dimension", "row"])? {
        // `dimension` and `spans` are optional bounds, which a new column would exceed.
        if element.name.ends_with("dimension") {
            replacements.push((element.span, String::new()));
            continue;
        }
        row_number = element.get_attribute("r").and_then(|number| number.parse().ok()).unwrap_or(row_number + 1);
        if let Some(edits) = edits_by_row.get(&row_number) {
            let content = edit_row(&element, edits)?;
            replacements
                .push((element.span.clone(), element.filter_attributes(|name| name != "spans").format_with(&content)));
        }
    }
    Ok(splice_xml(xml, replacements))
}

fn edit_row(row: &XmlElement<'_>, edits: &BTreeMap<usize, &CellEdit>) -> Result<String> {
    let prefix = row.name.trim_end_matches("row");
    let mut cells = BTreeMap::new();
    let mut next_column = 0;
    for cell in find_elements(row.content, &["c"])? {
        let column = cell.get_attribute("r").and_then(|reference| parse_column(&reference)).unwrap_or(next_column);
        cells.insert(column, cell);
        next_column = column + 1;
    }
    let mut replacements = Vec::new();
    for (column, edit) in edits {
        let previous_cell = cells.range(..=column).next_back().map(|(_, cell)| cell);
        let span = match cells.get(column) {
            Some(cell) if !find_elements(cell.content, &["f"])?.is_empty() => return Err(create_formula_error(edit)),
            Some(cell) => cell.span.clone(),
            None => previous_cell.map_or(0..0, |cell| cell.span.end..cell.span.end),
        };
        // A new heading takes the style of the one before it. Another new cell must not inherit a number format.
        let template = if edit.value == edit.heading { previous_cell } else { cells.get(column) };
        let cell = template.cloned().unwrap_or_else(|| XmlElement::new(format!("{prefix}c")));
        let cell = cell.filter_attributes(|name| name == "s").with_attribute("r", edit.format_reference());
        let text = html_escape::encode_text(&edit.value);
        let xml = if edit.is_numeric() {
            cell.format_with(&format!("<{prefix}v>{text}</{prefix}v>"))
        } else {
            cell.with_attribute("t", "inlineStr")
                .format_with(&format!("<{prefix}is><{prefix}t>{text}</{prefix}t></{prefix}is>"))
        };
        replacements.push((span, xml));
    }
    Ok(splice_xml(row.content, replacements))
}

/// Returns the 0-based column of a reference such as `AB12`.
fn parse_column(reference: &str) -> Option<usize> {
    let mut letters = reference.bytes().take_while(u8::is_ascii_uppercase);
    letters
        .try_fold(0_usize, |number, letter| number.checked_mul(26)?.checked_add(usize::from(letter - b'A') + 1))?
        .checked_sub(1)
}
