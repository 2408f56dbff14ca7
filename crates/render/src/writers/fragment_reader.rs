//! Reads the cells of tables back from a fragment that a writer of this crate made, and an author may have edited.

use itertools::Itertools;

use super::latex_escape;
use crate::document::{Cell, Table};
use crate::format::Format;

/// One source line that is a row of a table.
enum SourceRow {
    Header(Vec<String>),
    Body(Vec<String>),
}

/// Returns the header and the rows of each table in `fragment`. A row whose length is not its header's is dropped.
pub fn read_tables(format: Format, fragment: &str) -> Vec<Table> {
    let lines = fragment.lines().map(|line| line.trim_start_matches([' ', '\t', '>']).trim_end()).collect_vec();
    let mut tables: Vec<Table> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let previous_line = lines[index.saturating_sub(1)];
        let row = match format {
            Format::Html => read_html_row(line),
            Format::Typst => read_typst_row(line),
            Format::Latex | Format::LatexDnd => read_latex_row(line, previous_line),
            _ => read_markdown_row(line, lines.get(index + 1).unwrap_or(&"")),
        };
        let unescape_cells = |cells: Vec<String>| cells.into_iter().map(|cell| unescape_text(format, &cell));
        match (row, tables.last_mut()) {
            (Some(SourceRow::Header(cells)), _) => {
                tables.push(Table { header: unescape_cells(cells).collect(), ..Table::default() });
            }
            (Some(SourceRow::Body(cells)), Some(table)) if cells.len() == table.header.len() => {
                table.rows.push(unescape_cells(cells).map(Cell::Text).collect());
            }
            _ => {}
        }
    }
    tables
}

/// Returns the text that the markup `source` of a cell or an inline value shows.
pub fn unescape_text(format: Format, source: &str) -> String {
    let text = match format {
        Format::Html => html_escape::decode_html_entities(source).into_owned(),
        Format::Typst => remove_backslashes(source),
        Format::Latex | Format::LatexDnd => latex_escape::unescape_text(source),
        _ => remove_backslashes(&html_escape::decode_html_entities(source)),
    };
    text.replace('\u{200B}', "").split_whitespace().join(" ")
}

/// Resolves backslash escapes, including Typst's `\u{…}`.
fn remove_backslashes(mut source: &str) -> String {
    let mut text = String::new();
    while let Some((before, after)) = source.split_once('\\') {
        text.push_str(before);
        if let Some((digits, rest)) = after.strip_prefix("u{").and_then(|escape| escape.split_once('}')) {
            text.extend(u32::from_str_radix(digits, 16).ok().and_then(char::from_u32));
            source = rest;
        } else {
            let (escaped, rest) = after.split_at(after.ceil_char_boundary(1));
            text.push_str(escaped);
            source = rest;
        }
    }
    text + source
}

/// Splits `line` at each `separator` that no backslash escapes.
fn split_unescaped(line: &str, separator: char) -> Vec<String> {
    let mut is_escaped = false;
    let parts = line.split(|c| {
        let is_separator = c == separator && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_separator
    });
    parts.map(String::from).collect()
}

fn read_markdown_row(line: &str, next_line: &str) -> Option<SourceRow> {
    let is_delimiter_row = |line: &str| line.contains("--") && line.chars().all(|c| "|:- ".contains(c));
    let cells = split_unescaped(line.strip_prefix('|')?.strip_suffix('|')?, '|');
    if is_delimiter_row(line) {
        return None;
    }
    Some(if is_delimiter_row(next_line) { SourceRow::Header(cells) } else { SourceRow::Body(cells) })
}

fn read_html_row(line: &str) -> Option<SourceRow> {
    let (_, row) = line.split_once("<tr>")?;
    let cells = row.split('<').filter(|tag| tag.starts_with("td") || tag.starts_with("th"));
    let cells = cells.filter_map(|tag| Some(tag.split_once('>')?.1.into())).collect();
    Some(if line.starts_with("<thead>") { SourceRow::Header(cells) } else { SourceRow::Body(cells) })
}

fn read_typst_row(line: &str) -> Option<SourceRow> {
    let strings = split_unescaped(line, '"').into_iter().skip(1).step_by(2).collect();
    if line.starts_with("strong(") {
        return Some(SourceRow::Header(strings));
    }
    line.starts_with('"').then_some(SourceRow::Body(strings))
}

fn read_latex_row(line: &str, previous_line: &str) -> Option<SourceRow> {
    let cells = split_unescaped(line.strip_suffix(r" \\").or(line.strip_suffix(r" \tabularnewline"))?, '&');
    let is_header = previous_line == r"\toprule" || previous_line.starts_with(r"\begin{DndTable}");
    Some(if is_header { SourceRow::Header(cells) } else { SourceRow::Body(cells) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{Block, Document};
    use crate::writers::fragment::FragmentWriter;

    #[test]
    fn written_tables_are_read_back() {
        let rows = [["50% | #1_{x} & \"so\"", "<1%"], ["Ægir’s Call", "–"]];
        let table = Table {
            title: "Odds".into(),
            header: vec!["Spell".into(), "Success".into()],
            rows: rows.iter().map(|row| row.map(|text| Cell::Text(text.into())).into()).collect(),
            notes: vec!["Exact.".into()],
        };
        let document = Document { blocks: vec![Block::Table(table.clone())], ..Document::default() };
        use Format::*;
        for format in [Markdown, Homebrewery, Gmbinder, Html, Typst, Latex, LatexDnd] {
            let fragment = FragmentWriter::default().write_blocks(format, &document).unwrap();
            let [actual] = &read_tables(format, &fragment)[..] else { panic!("{fragment}") };
            assert_eq!((&actual.header, &actual.rows), (&table.header, &table.rows), "{fragment}");
        }
    }
}
