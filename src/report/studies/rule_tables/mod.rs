//! The rule tables of a scenario, with the chance of each row.

use spellodds_core::text::format_heading;

use crate::report::Style;
use crate::report::document::{Block, Cell, Table};
use crate::scenario::rule_tables::TableKind;
use crate::study::{RowChance, TableChances};

/// Chances that differ by less than this are the same figure, computed twice.
const TOLERANCE: f64 = 1e-9;

/// Builds a block for each table that has rows. The first casting has a column only if it differs from the others.
pub fn build_row_chance_blocks(tables: &[TableChances], style: &Style) -> Vec<Block> {
    let shows_first = tables.iter().flat_map(|table| &table.rows).any(differs_at_first_casting);
    let tables: Vec<&TableChances> = tables.iter().filter(|table| !table.rows.is_empty()).collect();
    let blocks = tables.iter().enumerate().map(|(index, chances)| {
        let mut table = build_table(chances, shows_first, style);
        if index + 1 == tables.len() {
            table.notes.push(explain_columns(shows_first).into());
        }
        Block::Table(table)
    });
    blocks.collect()
}

fn differs_at_first_casting(row: &RowChance) -> bool {
    match row.estimates {
        [Some(overall), Some(first)] => overall.low > first.high + TOLERANCE || first.low > overall.high + TOLERANCE,
        _ => false,
    }
}

fn explain_columns(shows_first: bool) -> &'static str {
    if shows_first {
        "Each figure beside a row is the chance that a casting comes to it at least once: at the plan's first casting, \
         and over all the castings that are made."
    } else {
        "Each figure beside a row is the chance that a casting comes to it at least once."
    }
}

fn build_table(table: &TableChances, shows_first: bool, style: &Style) -> Table {
    let name = match table.kind {
        TableKind::Cast => "Casting".into(),
        TableKind::Named => format_heading(&table.name),
        TableKind::After => "After each casting".into(),
    };
    let title = table.roll.as_ref().map_or_else(|| name.clone(), |roll| format!("{name}: {roll}"));
    let has_labels = table.rows.iter().any(|row| !row.label.is_empty());
    let mut header = vec![if table.roll.is_some() { "Roll" } else { "Case" }];
    header.extend(has_labels.then_some("Result"));
    header.push("Effects");
    header.extend(if shows_first { &["First casting", "Per casting"][..] } else { &["Per casting"] });

    let rows = table.rows.iter().enumerate().map(|(index, row)| {
        let is_unconditional = index == 0 || table.is_choice || table.kind == TableKind::After;
        let condition = match row.condition.as_str() {
            "" if is_unconditional => "always",
            "" => "otherwise",
            condition => condition,
        };
        let [overall, first] = row.estimates;
        let mut cells = vec![Cell::Text(condition.into())];
        cells.extend(has_labels.then(|| Cell::Text(row.label.clone())));
        cells.push(Cell::Text(row.effects.clone()));
        cells.extend(shows_first.then(|| style.figure(first, true)));
        cells.push(style.figure(overall, true));
        cells
    });
    let own_effects = format!("First, whatever the row: {}.", table.effects);
    let notes = [
        (!table.effects.is_empty(), own_effects.as_str()),
        (table.is_choice, "The player takes the first of these rows that matches."),
        (table.can_repeat, "One casting can come to several of these rows."),
        (!table.is_exact, "These chances are simulated."),
    ];
    let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect();
    Table { title, header: header.into_iter().map(String::from).collect(), rows: rows.collect(), notes }
}
