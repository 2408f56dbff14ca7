//! Markdown with pipe tables, in the dialects of GitHub, Homebrewery and GM Binder.

use itertools::{Itertools, chain, izip};
use textwrap::core::display_width;

use super::markup::{MarkupWriter, format_non_empty, join_non_empty};
use super::table_layout::{ColumnLayout, TableFrame, TablePart};
use crate::document::Table;
use crate::sanitize::{sanitize_line, sanitize_multiline};

/// Cells are padded so that the source aligns, within these bounds.
const MIN_PADDED_WIDTH: usize = 4;
const MAX_PADDED_WIDTH: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum MarkdownDialect {
    Github,
    Homebrewery,
    Gmbinder,
}

impl MarkdownDialect {
    /// Formats a part's title, pipe table and footnote.
    pub fn format_part(self, part: &TablePart) -> String {
        let title = format_non_empty(&part.title, |title| match self {
            MarkdownDialect::Github => format!("### {}\n", self.escape_inline(title)),
            _ => format!("##### {}", self.escape_inline(title)),
        });
        let titled_table = join_non_empty([title, self.format_pipe_table(part)], "\n");
        join_non_empty([titled_table, self.format_paragraph(&part.footnote)], "\n\n")
    }

    pub fn escape_inline(self, text: &str) -> String {
        let mut output = String::with_capacity(text.len());
        for (offset, c) in text.char_indices() {
            let suffix = &text[offset + c.len_utf8()..];
            let needs_escape = match c {
                '\\' | '|' | '*' | '_' | '~' | '^' | '[' | ']' | '<' | '>' | '$' | '&' | '`' => true,
                '{' | '}' => self != MarkdownDialect::Github,
                ':' => is_markup_colon(&text[..offset], suffix),
                // Obsidian's `==highlight==` and `%%comment%%`.
                '=' | '%' => self == MarkdownDialect::Github && output.ends_with(c),
                // An ATX heading drops its trailing hashes.
                '#' => suffix.is_empty(),
                _ => false,
            };
            if needs_escape {
                output.push('\\');
            }
            output.push(c);
        }
        output
    }

    fn format_pipe_table(self, part: &TablePart) -> String {
        let header = part.columns.iter().map(|column| self.escape_inline(&column.name)).collect_vec();
        let body = part.rows.iter().map(|row| row.iter().map(|text| self.escape_inline(text)).collect_vec());
        let body = body.collect_vec();
        let mut widths = vec![MIN_PADDED_WIDTH; header.len()];
        for row in chain!([&header], &body) {
            for (width, text) in widths.iter_mut().zip(row) {
                *width = display_width(text).clamp(*width, MAX_PADDED_WIDTH);
            }
        }
        let delimiters = part.columns.iter().zip(&widths).map(|(column, width)| {
            let dashes = "-".repeat(width - 1);
            if column.is_numeric { dashes + ":" } else { format!(":{dashes}") }
        });
        let delimiter_row = delimiters.collect_vec();
        chain!([&header, &delimiter_row], &body).map(|row| format_row(row, &part.columns, &widths)).join("\n")
    }
}

fn format_row(cells: &[String], columns: &[ColumnLayout], widths: &[usize]) -> String {
    let padded_cells = izip!(cells, columns, widths).map(|(text, column, width)| {
        let padding = " ".repeat(width.saturating_sub(display_width(text)));
        if column.is_numeric { format!("{padding}{text}") } else { format!("{text}{padding}") }
    });
    format!("| {} |", padded_cells.format(" | "))
}

/// Returns whether a colon between `prefix` and `suffix` could be markup: a leading blank line or alignment, a
/// definition's `::`, a link's `://`, or the start of an `:emoji:`.
fn is_markup_colon(prefix: &str, suffix: &str) -> bool {
    let after_name = suffix.trim_start_matches(|c: char| c.is_alphanumeric() || "_+-".contains(c));
    prefix.is_empty() || prefix.ends_with(':') || suffix.starts_with("//") || after_name.starts_with(':')
}

impl MarkupWriter for MarkdownDialect {
    fn format_heading(&self, text: &str) -> String {
        format!("## {}", self.escape_inline(&sanitize_line(text)))
    }

    /// Also escapes a leading list, heading or thematic-break marker.
    fn format_paragraph(&self, text: &str) -> String {
        let mut text = self.escape_inline(&sanitize_line(text));
        let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let digit_count = text.len() - after_digits.len();
        let starts_block = match digit_count {
            0 => after_digits.starts_with(['#', '-', '+', '=']),
            _ => matches!(after_digits.split(' ').next(), Some("." | ")")),
        };
        if starts_block {
            text.insert(digit_count, '\\');
        }
        text
    }

    fn format_list(&self, items: &[String]) -> String {
        items.iter().map(|item| format!("- {}", self.format_paragraph(item))).join("\n")
    }

    fn format_code(&self, text: &str) -> String {
        let max_backtick_run = text.split(|c| c != '`').map(str::len).fold(2, usize::max);
        let fence = "`".repeat(max_backtick_run + 1);
        format!("{fence}\n{}\n{fence}", sanitize_multiline(text))
    }

    fn format_table(&self, table: &Table) -> String {
        join_non_empty(TableFrame::UNBOUNDED.split_table(table).iter().map(|part| self.format_part(part)), "\n\n")
    }
}
