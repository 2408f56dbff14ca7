//! Decodes CSV, TSV and Markdown tables, detecting the separator.

use csv::StringRecord;
use spellodds_core::{Error, Result};

use crate::limits::{HEADER_SEARCH_ROW_COUNT, check_column_count, check_row_count};
use crate::quote_scanner::{CharacterClass, classify_characters};
use crate::worksheet::Row;

/// The candidates. The last wins a tie.
pub const SEPARATORS: [char; 4] = ['|', '\t', ';', ','];
/// Appended as a last line. If it is not parsed as a record of its own, a quote was never closed.
const SENTINEL: &str = "\u{0}";
/// Replaces Markdown's escaped `\|` while the text is split.
const ESCAPED_PIPE: &str = "\u{1}";

/// Splits `text` into rows. `count_known_headings` scores the best header among a candidate separator's rows.
pub fn parse_rows(text: &str, count_known_headings: &dyn Fn(&[Row]) -> usize) -> Result<Vec<Row>> {
    let separator = detect_separator(text, count_known_headings);
    let has_escaped_pipes = separator == '|' && text.contains("\\|");
    let mut text = if has_escaped_pipes { text.replace("\\|", ESCAPED_PIPE) } else { text.to_owned() };
    text.extend(["\n", SENTINEL]);

    let mut rows = Vec::new();
    for (number, record) in read_records(&text, separator) {
        if has_unclosed_quote(&record, &text, separator) {
            let error = Error::input(format!("row {number} opens a quote that is not closed"));
            return Err(error.with_advice("close the quote, or remove it"));
        }
        let Some(mut row) = Row::new(number, &record).filter(|row| row.cell(0) != SENTINEL) else { continue };
        if has_escaped_pipes {
            row.cells.iter_mut().for_each(|cell| *cell = cell.replace(ESCAPED_PIPE, "|"));
        }
        check_column_count(row.cells.len())?;
        rows.push(row);
        check_row_count(rows.len())?;
    }
    Ok(rows)
}

/// Prefers a separator that yields a header, then the one that splits the most rows, then the one that yields the most
/// known headings, and then the tab, which is rare in text.
fn detect_separator(text: &str, count_known_headings: &dyn Fn(&[Row]) -> usize) -> char {
    let sample = mask_quoted_separators(text);
    let score = |&separator: &char| {
        let rows: Vec<Row> = sample.lines().filter_map(|line| Row::new(0, line.split(separator))).collect();
        let known_count = count_known_headings(&rows);
        let split_count = rows.iter().filter(|row| row.width > 1).count();
        (known_count > 0, split_count, known_count, separator == '\t' && split_count > 0)
    };
    SEPARATORS.into_iter().max_by_key(score).unwrap_or(',')
}

/// Returns the leading records, unquoted, with every separator and newline inside a quoted field replaced by a space.
/// A table inside a description then cannot be mistaken for the list.
fn mask_quoted_separators(text: &str) -> String {
    let mut sample = String::new();
    let mut record_count = 0;
    for (character, class) in classify_characters(text, &SEPARATORS) {
        match class {
            CharacterClass::Quote => {}
            CharacterClass::Quoted if character == '\n' || SEPARATORS.contains(&character) => sample.push(' '),
            _ => sample.push(character),
        }
        record_count += usize::from(class == CharacterClass::Newline);
        if record_count == HEADER_SEARCH_ROW_COUNT {
            break;
        }
    }
    sample
}

/// Yields each record with its row number. The `csv` reader skips empty lines, which a spreadsheet counts.
fn read_records(text: &str, separator: char) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator as u8).has_headers(false).flexible(true);
    // UTF-8 in memory, split at ASCII, cannot produce a read error.
    builder.from_reader(text.as_bytes()).into_records().flatten().scan(0, |number: &mut usize, record| {
        let empty_line_count = text[get_offset(&record)..].bytes().take_while(|&byte| byte == b'\n').count();
        *number += 1 + empty_line_count;
        Some((*number, record))
    })
}

fn get_offset(record: &StringRecord) -> usize {
    record.position().map_or(0, |position| position.byte() as usize)
}

/// An unclosed quote absorbs the following rows, up to the end of `text` or the next field's opening quote.
fn has_unclosed_quote(record: &StringRecord, text: &str, separator: char) -> bool {
    if record.iter().any(|cell| cell != SENTINEL && cell.contains(SENTINEL)) {
        return true;
    }
    record.iter().any(|cell| contains_data_rows(cell, record.len(), separator))
        && has_text_after_closing_quote(&text[get_offset(record)..], separator)
}

/// Returns whether `cell` has a continuation line of at least `column_count` fields, and a numeric field.
fn contains_data_rows(cell: &str, column_count: usize, separator: char) -> bool {
    cell.lines().skip(1).any(|line| line.split(separator).count() >= column_count.max(3))
        && cell.split(separator).skip(1).any(|field| field.trim().parse::<u32>().is_ok())
}

/// Examines the first record of `text`.
fn has_text_after_closing_quote(text: &str, separator: char) -> bool {
    classify_characters(text.trim_start_matches('\n'), &[separator])
        .take_while(|&(_, class)| class != CharacterClass::Newline)
        .any(|(_, class)| class == CharacterClass::AfterClosingQuote)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::count_common_headings;

    fn parse_cells(text: &str) -> Result<Vec<Vec<String>>> {
        Ok(parse_rows(text, &count_common_headings)?.into_iter().map(|row| row.cells).collect())
    }

    #[test]
    fn separators_inside_quotes_are_ignored() {
        let rows = parse_cells("name;text\nWard;\"a,b\nname,level\nc,d\"\n").unwrap();
        assert_eq!(rows, [["name", "text"], ["Ward", "a,b\nname,level\nc,d"]]);
    }

    #[test]
    fn tab_wins_a_tie_without_a_header() {
        assert_eq!(parse_cells("Ward\tV, S\nGate\tV, M").unwrap(), [["Ward", "V, S"], ["Gate", "V, M"]]);
    }

    #[test]
    fn escaped_pipe_stays_in_its_cell() {
        assert_eq!(parse_cells("name|level\nthis \\| that|2").unwrap()[1], ["this | that", "2"]);
    }

    #[test]
    fn unclosed_quote_names_its_row() {
        for text in ["name,level,dc\n\n\"Ward,1,10\n", "name,level,text\n\nA,1,\"open\nB,2,x\nC,3,\"shut\"\n"] {
            assert!(parse_cells(text).unwrap_err().message().starts_with("row 3 "), "{text}");
        }
    }

    #[test]
    fn limits_hold_at_their_boundaries() {
        assert_eq!(parse_cells(&"a,1\n".repeat(25_000)).unwrap().len(), 25_000);
        assert!(parse_cells(&"a,1\n".repeat(25_001)).unwrap_err().message().contains("25,000"));
        assert_eq!(parse_cells(&"a,".repeat(200)).unwrap()[0].len(), 200);
        assert!(parse_cells(&"a,".repeat(201)).unwrap_err().message().contains("200 columns"));
    }
}
