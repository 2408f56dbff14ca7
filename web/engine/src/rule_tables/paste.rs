//! Parses rows that were copied from a spreadsheet, a Markdown table or the text of a book.

use itertools::Itertools;
use serde::Serialize;
use spellodds::scenario::rule_tables::parse_ranges;
use spellodds::{Error, Result};
use spellodds_core::text::{normalize_name, quote_input};
use tsify::Tsify;

use super::effect::Effect;
use super::names::Names;
use crate::files::toml_edits::parse_document;

const MAX_TEXT_KILOBYTES: usize = 256;
/// A range at the start of a line has at most this many words.
const MAX_RANGE_WORD_COUNT: usize = 24;
const DASHES: [char; 4] = ['-', '–', '—', '−'];

#[derive(Debug, Default, Serialize, Tsify)]
pub struct PastedTable {
    /// The dice in the heading. They become the roll of a table that has none.
    pub roll: Option<String>,
    pub rows: Vec<PastedRow>,
    /// Says what became of any text that is in no row.
    pub notes: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Serialize, Tsify)]
pub struct PastedRow {
    pub total: String,
    pub natural: String,
    pub when: String,
    pub label: String,
    pub effects: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Total,
    Natural,
    When,
    Label,
    Effects,
}

/// Parses `text` with the names that the file `rules_text` declares.
pub fn preview_paste(rules_text: &str, text: &str) -> Result<PastedTable> {
    PastedTable::parse(text, &Names::read(parse_document(rules_text)?.as_item()))
}

impl PastedTable {
    pub(super) fn parse(text: &str, names: &Names) -> Result<Self> {
        if text.len() > MAX_TEXT_KILOBYTES << 10 {
            return Err(Error::input(format!("the pasted text is past the limit of {MAX_TEXT_KILOBYTES} KB")));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let mut table = PastedTable::default();
        if lines.iter().any(|line| line.contains('\t')) {
            table.read_records(split_delimited(&text, b'\t')?, names);
        } else if 2 * lines.iter().filter(|line| line.contains('|')).count() > lines.len() {
            table.read_records(split_markdown(&lines), names);
        } else if is_csv(&lines) {
            table.read_records(split_delimited(&text, b',')?, names);
        } else {
            table.read_lines(&lines);
        }
        if table.rows.is_empty() { Err(Error::input("the pasted text has no rows")) } else { Ok(table) }
    }

    fn read_heading(&mut self, heading: &str) {
        self.roll = heading.split_whitespace().map(trim_punctuation).find(|word| is_dice(word)).map(String::from);
        self.notes.push(format!("{} is read as a heading", quote_input(heading)));
    }

    fn read_records(&mut self, mut records: Vec<Vec<String>>, names: &Names) {
        records.retain(|record| record.iter().any(|cell| !cell.is_empty()));
        let heading_count = records.iter().take_while(|record| is_heading(record)).count();
        // Without any range, only the first record can be a heading, and only if it names a column.
        let heading_count = match records.first() {
            Some(first) if heading_count == records.len() => usize::from(parse_column(&first[0]).is_some()),
            _ => heading_count,
        };
        let headings: Vec<Vec<String>> = records.drain(..heading_count).collect();
        if !headings.is_empty() {
            self.read_heading(&headings.iter().flatten().filter(|cell| !cell.is_empty()).join(" "));
        }
        let records = unfold_columns(records);
        let column_count = records.iter().map(Vec::len).max().unwrap_or(0);
        let columns: Vec<Column> =
            (0..column_count).map(|index| classify_column(index, headings.last(), &records, names)).collect();
        for record in records {
            let mut row = PastedRow::default();
            for (cell, column) in record.into_iter().zip(&columns).filter(|(cell, _)| !cell.is_empty()) {
                match column {
                    Column::Total => row.set_range(&cell),
                    Column::Natural => row.natural = cell,
                    Column::When => row.when = cell,
                    Column::Label => row.append_label(": ", &cell),
                    Column::Effects => row.effects.extend(split_effects(&cell)),
                }
            }
            self.rows.push(row);
        }
    }

    /// A line that starts with a range starts a row, and any other line continues the previous row.
    fn read_lines(&mut self, lines: &[&str]) {
        let Some(first_row_index) = lines.iter().position(|line| split_leading_range(line).is_some()) else {
            return self.number_lines(lines);
        };
        if first_row_index > 0 {
            self.read_heading(&lines[..first_row_index].join(" "));
        }
        for line in &lines[first_row_index..] {
            match split_leading_range(line) {
                Some((range, label)) if !self.is_continuation(&range, &label) => {
                    self.rows.push_mut(PastedRow { label, ..PastedRow::default() }).set_range(&range);
                }
                _ if let Some(row) = self.rows.last_mut() => row.append_label(" ", line),
                _ => {}
            }
        }
    }

    /// Detects a wrapped line such as "10 feet away": lower-case text after a number that is out of sequence.
    fn is_continuation(&self, range: &str, label: &str) -> bool {
        let Some(previous) = self.rows.last() else { return false };
        let previous_end = list_numbers(&previous.total).chain(list_numbers(&previous.natural)).last();
        let is_in_sequence = previous_end.and_then(|end| end.checked_add(1)) == list_numbers(range).next();
        let has_lower_case_rows = self.rows[0].label.starts_with(char::is_lowercase);
        label.starts_with(char::is_lowercase) && !is_in_sequence && !has_lower_case_rows
    }

    fn number_lines(&mut self, lines: &[&str]) {
        let rows = lines.iter().zip(1..).map(|(line, number): (&&str, usize)| PastedRow {
            total: number.to_string(),
            label: line.trim_start_matches(['•', '*', '-', ' ']).into(),
            ..PastedRow::default()
        });
        self.rows = rows.collect();
        self.roll = Some(format!("d{}", lines.len()));
        self.notes.push("no line starts with a number, so the lines are numbered from 1".into());
    }
}

impl PastedRow {
    fn set_range(&mut self, text: &str) {
        match strip_natural(text) {
            Some(range) => self.natural = range.into(),
            None => self.total = text.into(),
        }
    }

    fn append_label(&mut self, separator: &str, text: &str) {
        if !self.label.is_empty() {
            self.label.push_str(separator);
        }
        self.label.push_str(text);
    }
}

fn split_delimited(text: &str, delimiter: u8) -> Result<Vec<Vec<String>>> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let records = reader.records().map_ok(|record| record.iter().map(collapse_whitespace).collect());
    records.collect::<std::result::Result<_, _>>().map_err(|error| Error::input(format!("the pasted cells: {error}")))
}

fn split_markdown(lines: &[&str]) -> Vec<Vec<String>> {
    let is_rule = |line: &str| line.chars().all(|character| "|-: ".contains(character));
    let split_cells = |line: &&str| {
        let cells = line.strip_prefix('|').unwrap_or(line).split('|');
        cells.map(|cell| collapse_whitespace(&cell.replace("**", ""))).collect()
    };
    lines.iter().filter(|line| !is_rule(line)).map(split_cells).collect()
}

/// Returns whether every line after the first starts with a range, a comma and no space.
fn is_csv(lines: &[&str]) -> bool {
    let is_record = |line: &&str| {
        line.split_once(',').is_some_and(|(first, remainder)| {
            is_range(first.trim_matches('"')) && (line.starts_with('"') || !remainder.starts_with(' '))
        })
    };
    lines.last().is_some_and(is_record) && lines.iter().skip(1).all(is_record)
}

fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().join(" ")
}

fn trim_punctuation(word: &str) -> &str {
    word.trim_matches(['(', ')', ':', '.', ','])
}

fn strip_natural(text: &str) -> Option<&str> {
    let (word, range) = text.split_once(' ')?;
    ["natural", "nat"].contains(&trim_punctuation(word).to_lowercase().as_str()).then_some(range)
}

fn is_range(text: &str) -> bool {
    !text.is_empty() && parse_ranges(strip_natural(text).unwrap_or(text)).is_ok()
}

fn is_dice(word: &str) -> bool {
    word.split_once(['d', 'D']).is_some_and(|(count, sides)| {
        count.chars().all(|digit| digit.is_ascii_digit()) && (sides == "%" || sides.parse::<u32>().is_ok())
    })
}

/// A first cell that starts with a digit is data even if it is no range, such as a range that became a date.
fn is_heading(record: &[String]) -> bool {
    let first = &record[0];
    let starts_with_dice = first.split_whitespace().next().is_some_and(is_dice);
    let is_data = first.starts_with(|character: char| character.is_ascii_digit()) && !starts_with_dice;
    !first.is_empty() && !is_data && !record.iter().any(|cell| is_range(cell))
}

fn list_numbers(text: &str) -> impl Iterator<Item = u64> {
    text.split(|character: char| !character.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

/// Splits `line` into the longest range that starts it, and the text after that.
fn split_leading_range(line: &str) -> Option<(String, String)> {
    let words: Vec<&str> = line.split_whitespace().collect();
    (1..=words.len().min(MAX_RANGE_WORD_COUNT)).rev().find_map(|word_count| {
        let (range_words, label_words) = words.split_at(word_count);
        let range = range_words.join(" ");
        let range = range.trim_end_matches([':', '.', ')', ',']);
        // A dash that stands alone separates the range from its text.
        let ends_with_separator = range_words[word_count - 1].trim_matches(DASHES).is_empty();
        let label = label_words.iter().skip_while(|word| word.trim_matches(DASHES).is_empty()).join(" ");
        (!ends_with_separator && is_range(range)).then(|| (range.to_owned(), label))
    })
}

/// Converts a table that is printed as two halves side by side (range, text, range, text) to one list.
fn unfold_columns(records: Vec<Vec<String>>) -> Vec<Vec<String>> {
    let is_pair = |cells: &[String]| cells.len() == 2 && is_range(&cells[0]) && !is_range(&cells[1]);
    let halves: Vec<(&[String], &[String])> =
        records.iter().map(|record| record.split_at(record.len().min(2))).collect();
    let right_halves = halves.iter().map(|(_, right)| *right).filter(|right| right.iter().any(|cell| !cell.is_empty()));
    let all_halves: Vec<&[String]> = halves.iter().map(|(left, _)| *left).chain(right_halves).collect();
    if all_halves.iter().all(|half| is_pair(half)) { all_halves.into_iter().map(Vec::from).collect() } else { records }
}

fn parse_column(heading: &str) -> Option<Column> {
    match normalize_name(heading).as_str() {
        "total" | "roll" | "range" => Some(Column::Total),
        "natural" | "nat" => Some(Column::Natural),
        "when" | "if" | "condition" => Some(Column::When),
        "label" | "name" => Some(Column::Label),
        "do" => Some(Column::Effects),
        _ => None,
    }
}

/// A column is what its heading says. Otherwise the first holds ranges, and a later one holds effects only if every
/// cell of it is a list of known effects. Everything else is part of the label.
fn classify_column(index: usize, headings: Option<&Vec<String>>, records: &[Vec<String>], names: &Names) -> Column {
    if let Some(column) = headings.and_then(|headings| parse_column(headings.get(index)?)) {
        return column;
    }
    let mut effects = records.iter().filter_map(|record| record.get(index)).flat_map(|cell| split_effects(cell));
    match index {
        0 => Column::Total,
        2.. if effects.all(|effect| Effect::parse(&effect, names).is_resolved(names)) => Column::Effects,
        _ => Column::Label,
    }
}

/// Splits `cell` at each comma or semicolon that is outside brackets.
fn split_effects(cell: &str) -> Vec<String> {
    let mut depth = 0;
    let pieces = cell.split(|character| {
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' => depth -= 1,
            _ => {}
        }
        depth <= 0 && matches!(character, ',' | ';')
    });
    pieces.map(str::trim).filter(|piece| !piece.is_empty()).map(String::from).collect()
}
