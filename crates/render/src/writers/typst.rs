//! Typst fragments. All text is in string literals, which Typst never parses as markup.

use itertools::Itertools;

use super::line_breaking::escape_with_breaks;
use super::markup::{MarkupWriter, format_non_empty, join_non_empty};
use super::table_layout::{ColumnLayout, TableFrame, TablePart};
use crate::document::Table;
use crate::sanitize::{sanitize_line, sanitize_multiline};

/// A book's text block at its body font size.
const NORMAL_FRAME: TableFrame = TableFrame::new(66.0, 2.0);
/// The text block of Typst's default page, with a smaller font and column gap.
const COMPACT_FRAME: TableFrame = TableFrame::new(110.0, 1.5);
const ZERO_WIDTH_SPACE: &str = r"\u{200B}";

pub struct TypstWriter;

impl MarkupWriter for TypstWriter {
    fn format_heading(&self, text: &str) -> String {
        format!("#heading(level: 2, {})", quote_line(text))
    }

    fn format_paragraph(&self, text: &str) -> String {
        format!("#par({})", quote_line(text))
    }

    fn format_list(&self, items: &[String]) -> String {
        format!("#list(\n{})", items.iter().map(|item| format!("  {},\n", quote_line(item))).join(""))
    }

    fn format_code(&self, text: &str) -> String {
        format!("#raw(block: true, {})", quote_string(&sanitize_multiline(text), ""))
    }

    fn format_table(&self, table: &Table) -> String {
        let is_compact = !NORMAL_FRAME.fits_unwrapped(table);
        let frame = if is_compact { COMPACT_FRAME } else { NORMAL_FRAME };
        frame.split_table(table).iter().map(|part| format_part(part, is_compact)).join("\n\n")
    }
}

fn format_part(part: &TablePart, is_compact: bool) -> String {
    // Once a column wraps, `auto` widths would let text columns squeeze the numeric ones.
    let widths = if part.columns.iter().any(ColumnLayout::is_wrapped) {
        format_column_list(part, |column| format!("{:.1}fr", column.width + COMPACT_FRAME.column_gap))
    } else {
        format_column_list(part, |_| "auto".into())
    };
    let alignments = format_column_list(part, |column| if column.is_numeric { "right" } else { "left" }.into());
    let header = format_column_list(part, |column| format!("strong({})", quote_line(&column.name)));
    let font_size = if is_compact { "#set text(size: 0.75em)\n" } else { "" };
    let inset = if is_compact { 0.35 } else { 0.5 };
    let rows = part.rows.iter().map(|row| format!("  {},", row.iter().map(|text| quote_line(text)).format(", ")));
    let lines = [
        format_non_empty(&part.title, |title| {
            format!("#block(sticky: true, below: 0.7em, strong({}))", quote_line(title))
        }),
        // Justification inherited from the book would stretch a wrapped cell.
        format!("#[#set par(justify: false)\n{font_size}#table("),
        format!("  columns: ({widths}),"),
        format!("  align: ({alignments}),"),
        format!("  stroke: none,\n  inset: (x: {inset}em, y: 0.35em),"),
        "  table.header(\n    table.hline(stroke: 0.8pt),".into(),
        format!("    {header}"),
        "    table.hline(stroke: 0.4pt),\n  ),".into(),
        join_non_empty(rows, "\n"),
        "  table.hline(stroke: 0.8pt),\n)]".into(),
        format_non_empty(&part.footnote, |note| {
            format!("#block(above: 0.7em, text(size: 0.75em, {}))", quote_line(note))
        }),
    ];
    join_non_empty(lines, "\n")
}

/// Formats one item per column, each with a trailing comma so that a single item is still an array.
fn format_column_list(part: &TablePart, format_column: fn(&ColumnLayout) -> String) -> String {
    part.columns.iter().map(|column| format_column(column) + ",").join(" ")
}

fn quote_line(text: &str) -> String {
    quote_string(&sanitize_line(text), ZERO_WIDTH_SPACE)
}

pub fn quote_string(text: &str, break_marker: &str) -> String {
    let escaped = escape_with_breaks(text, break_marker, |output, c, _| match c {
        '"' | '\\' | '\n' | '\t' => output.extend(c.escape_default()),
        _ => output.push(c),
    });
    format!("\"{escaped}\"")
}
