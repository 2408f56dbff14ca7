//! The figures that a region prints, and how each is identified from one build to the next.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use spellodds_core::text::append_number;

use crate::report::chart::Chart;
use crate::report::document::{Block, Document, Table};

/// A row is named by at most this many leading cells.
const MAX_LABEL_COLUMN_COUNT: usize = 4;

/// The printed text of a region's tables and sentences. Footnotes state assumptions, and are not figures.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct PrintedFigures {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tables: Vec<TextTable>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sentences: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct TextTable {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    title: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

/// A figure's row label and column heading.
pub type FigureKey = (String, String);

impl PrintedFigures {
    pub fn from_tables(tables: &[Table]) -> Self {
        PrintedFigures { tables: tables.iter().map(TextTable::new).collect(), sentences: Vec::new() }
    }

    pub fn add_value(&mut self, row: &str, column: &str, text: &str) {
        let header = vec!["Scenario".into(), column.into()];
        self.tables.push(TextTable { title: String::new(), header, rows: vec![vec![row.into(), text.into()]] });
    }

    pub fn add_document(&mut self, document: &Document) {
        self.add_blocks(&document.blocks);
    }

    fn add_blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            match block {
                Block::Table(table) => self.tables.push(TextTable::new(table)),
                Block::Paragraph(text) => self.add_sentences(text),
                Block::List(items) => items.iter().for_each(|item| self.add_sentences(item)),
                Block::Folded(_, children) => self.add_blocks(children),
                Block::Heading(_) | Block::Code(_) | Block::Chart(_) => {}
            }
        }
    }

    fn add_sentences(&mut self, text: &str) {
        self.sentences.extend(text.split_inclusive(". ").map(|sentence| sentence.trim().into()));
    }

    /// Adds the label of each point of `chart`, with a row for each category.
    pub fn add_chart(&mut self, chart: &Chart) {
        let series_names = chart.series.iter().map(|series| series.name.clone());
        let rows = chart.categories.iter().enumerate().map(|(index, category)| {
            let points = chart.series.iter().map(|series| series.points.get(index).and_then(Option::as_ref));
            let labels = points.map(|point| point.map(|point| point.label.clone()).unwrap_or_default());
            [category.clone()].into_iter().chain(labels).collect()
        });
        let header = [chart.category_title.clone()].into_iter().chain(series_names).collect();
        self.tables.push(TextTable { title: chart.title.clone(), header, rows: rows.collect() });
    }

    /// Returns each figure of `old` and of `new` by its key. The keys are chosen for both together, so that a figure
    /// has the same key in each.
    pub fn index_pair(old: &Self, new: &Self) -> [IndexMap<FigureKey, String>; 2] {
        let mut label_counts: HashMap<&str, usize> = HashMap::new();
        for table in old.tables.iter().chain(&new.tables) {
            let count = label_counts.entry(table.first_heading()).or_default();
            *count = table.count_label_columns().max(*count);
        }
        let lists = [old, new].map(|figures| figures.list_figures(&label_counts));
        let ambiguous_keys: HashSet<FigureKey> = lists
            .iter()
            .flat_map(|list| {
                list.iter().unique_by(|figure| (figure.title, &figure.key)).map(|figure| &figure.key).duplicates()
            })
            .cloned()
            .collect();
        lists.map(|list| index_figures(list, &ambiguous_keys))
    }

    fn list_figures(&self, label_counts: &HashMap<&str, usize>) -> Vec<Figure<'_>> {
        let cells = self.tables.iter().flat_map(|table| table.list_figures(label_counts[table.first_heading()]));
        cells.chain(self.sentences.iter().flat_map(|sentence| list_sentence_figures(sentence))).collect()
    }
}

struct Figure<'a> {
    /// The title of its table.
    title: &'a str,
    key: FigureKey,
    text: &'a str,
}

/// A key that several tables have is prefixed with the table's title, and any remaining duplicate is numbered.
fn index_figures(figures: Vec<Figure<'_>>, ambiguous_keys: &HashSet<FigureKey>) -> IndexMap<FigureKey, String> {
    let mut counts: HashMap<FigureKey, usize> = HashMap::new();
    let mut texts_by_key = IndexMap::new();
    for Figure { title, mut key, text } in figures {
        if ambiguous_keys.contains(&key) {
            key.0 = format!("{title}: {}", key.0);
        }
        let count = counts.entry(key.clone()).or_default();
        *count += 1;
        if *count > 1 {
            key.0 = append_number(&key.0, *count);
        }
        texts_by_key.insert(key, text.into());
    }
    texts_by_key
}

/// A figure is a word with a digit. Its row is the sentence with an ellipsis for each figure.
fn list_sentence_figures(sentence: &str) -> Vec<Figure<'_>> {
    let mut texts = Vec::new();
    let mut words = sentence.split(' ').map(|word| {
        if !word.contains(|c: char| c.is_ascii_digit()) {
            return word.to_owned();
        }
        let text = word.trim_start_matches('(').trim_end_matches(['.', ',', ';', ':', ')']);
        texts.push(text);
        word.replacen(text, "…", 1)
    });
    let row = words.join(" ");
    let figures = texts.into_iter().zip(1..);
    figures.map(|(text, number)| Figure { title: "", key: (row.clone(), format!("Figure {number}")), text }).collect()
}

impl TextTable {
    fn new(table: &Table) -> Self {
        let rows = table.rows.iter().map(|row| row.iter().map(|cell| cell.text().into()).collect()).collect();
        TextTable { title: table.title.clone(), header: table.header.clone(), rows }
    }

    fn first_heading(&self) -> &str {
        self.header.first().map_or("", String::as_str)
    }

    /// Returns the least number of leading columns that tell the rows apart and hold no percentage, or else 1.
    fn count_label_columns(&self) -> usize {
        let has_percentage =
            |index: usize| self.rows.iter().any(|row| row.get(index).is_some_and(|cell| cell.ends_with('%')));
        let max_count = MAX_LABEL_COLUMN_COUNT.min(self.header.len().saturating_sub(1));
        let mut counts = (1..=max_count).take_while(|&count| count == 1 || !has_percentage(count - 1));
        counts.find(|&count| self.rows.iter().map(|row| row.get(..count)).all_unique()).unwrap_or(1)
    }

    /// A label that is a number follows its heading, as in `DC 12`.
    fn list_figures(&self, label_count: usize) -> Vec<Figure<'_>> {
        let label_count = label_count.min(self.header.len().saturating_sub(1));
        let mut figures = Vec::new();
        for row in &self.rows {
            let mut cells = self.header.iter().zip(row);
            let labels = cells.by_ref().take(label_count).filter(|(_, cell)| !cell.is_empty());
            let label = labels
                .map(|(heading, cell)| match cell.trim_end_matches('%').parse::<f64>() {
                    Ok(_) if !heading.is_empty() => format!("{heading} {cell}"),
                    _ => cell.clone(),
                })
                .join(", ");
            figures.extend(cells.map(|(heading, text)| Figure {
                title: &self.title,
                key: (label.clone(), heading.clone()),
                text,
            }));
        }
        figures
    }
}
