//! Paginated Markdown for Homebrewery and GM Binder.
//!
//! Both have fixed two-column pages, and hide overflow. This writer estimates the height of each block in lines, and
//! inserts a page break before a block that would overflow.

use std::mem::take;

use itertools::Itertools;

use super::brew_page::{
    BLOCK_MARGIN, CODE_FONT_SCALE, ColumnSpan, HEADING_FONT_SCALE, LIST_FONT_SCALE, PAGE_HEIGHT, PARAGRAPH_FONT_SCALE,
    PageUsage, TITLE_FONT_SCALE, estimate_width,
};
use super::line_breaking::{MeasuredRow, split_row, wrap_text};
use super::markdown::MarkdownDialect;
use super::markup::{MarkupWriter, join_blocks};
use super::table_layout::{TableFrame, TablePart, format_continued_title};
use crate::document::{Block, Table, flatten_blocks};
use crate::sanitize::{sanitize_line, sanitize_multiline};

/// A table up to this height is never split.
const MAX_UNSPLIT_TABLE_HEIGHT: f64 = PAGE_HEIGHT - 4.0;
/// A taller table starts on the next page if fewer of its body lines fit the current one.
const MIN_TABLE_PART_HEIGHT: f64 = 12.0;
/// A taller paragraph, list or table row is split.
const MAX_BLOCK_LINE_COUNT: usize = 30;
/// A table with more columns spans both page columns, even if it would fit one.
const MAX_NARROW_COLUMN_COUNT: usize = 6;

/// Serialises `blocks` in `dialect`, with a page break wherever a page is full. They start on `page`, which is
/// updated to the usage of the last page.
pub fn write_pages(dialect: MarkdownDialect, blocks: &[Block], page: &mut PageUsage) -> String {
    let mut paginator =
        Paginator { dialect, output: Vec::new(), page: take(page), pending_headings: Vec::new(), pending_height: 0.0 };
    for block in flatten_blocks(blocks) {
        match block {
            Block::Heading(text) | Block::Folded(text, _) => paginator.add_heading(text),
            Block::Paragraph(text) => paginator.add_paragraph(text),
            Block::List(items) => paginator.add_list(items),
            Block::Code(text) => paginator.add_code(text),
            Block::Table(table) => paginator.add_table(table),
            Block::Chart(_) => {}
        }
    }
    // An empty block flushes any trailing headings.
    if !paginator.pending_headings.is_empty() {
        paginator.push_block(ColumnSpan::One, String::new(), 0.0);
    }
    *page = paginator.page;
    join_blocks(paginator.output)
}

/// Returns the line that starts a new page in `dialect`.
pub fn get_page_break(dialect: MarkdownDialect) -> &'static str {
    if dialect == MarkdownDialect::Gmbinder { r"\pagebreak" } else { r"\page" }
}

struct Paginator {
    dialect: MarkdownDialect,
    /// The formatted blocks and page breaks.
    output: Vec<String>,
    page: PageUsage,
    /// Headings are deferred, so that they are on the same page as the next block.
    pending_headings: Vec<String>,
    pending_height: f64,
}

impl Paginator {
    /// Returns the page's usage after adding the pending headings and a block of `height`.
    fn project_usage(&self, span: ColumnSpan, height: f64) -> PageUsage {
        let mut page = self.page.clone();
        match span {
            ColumnSpan::One => page.add_block(span, height + self.pending_height),
            ColumnSpan::Both => {
                page.add_block(ColumnSpan::One, self.pending_height);
                page.add_block(span, height);
            }
        }
        page
    }

    fn has_space(&self, span: ColumnSpan, height: f64) -> bool {
        self.project_usage(span, height).compute_height() <= PAGE_HEIGHT
    }

    /// Starts a new page, unless the current one is empty or has space for a block of `height`.
    fn reserve_space(&mut self, span: ColumnSpan, height: f64) {
        if !self.has_space(span, height) && self.page.compute_height() > 0.0 {
            self.output.push(get_page_break(self.dialect).into());
            self.page = PageUsage::default();
        }
    }

    fn push_block(&mut self, span: ColumnSpan, markdown: String, height: f64) {
        self.reserve_space(span, height);
        self.page = self.project_usage(span, height);
        self.output.append(&mut self.pending_headings);
        self.pending_height = 0.0;
        self.output.push(markdown);
    }

    fn add_heading(&mut self, text: &str) {
        let line_count = ColumnSpan::One.wrap_text(&sanitize_line(text), HEADING_FONT_SCALE).len();
        self.pending_headings.push(self.dialect.format_heading(text));
        self.pending_height += 2.0 * line_count as f64;
    }

    fn add_paragraph(&mut self, text: &str) {
        for lines in ColumnSpan::One.wrap_text(&sanitize_line(text), PARAGRAPH_FONT_SCALE).chunks(MAX_BLOCK_LINE_COUNT)
        {
            let markdown = self.dialect.format_paragraph(lines.concat().trim_end());
            self.push_block(ColumnSpan::One, markdown, lines.len() as f64 + BLOCK_MARGIN);
        }
    }

    fn add_list(&mut self, items: &[String]) {
        let mut block_items = Vec::new();
        let mut line_count = 0;
        for item in items {
            for lines in ColumnSpan::One.wrap_text(&sanitize_line(item), LIST_FONT_SCALE).chunks(MAX_BLOCK_LINE_COUNT) {
                if line_count + lines.len() > MAX_BLOCK_LINE_COUNT {
                    self.push_list(&take(&mut block_items), take(&mut line_count));
                }
                block_items.push(lines.concat());
                line_count += lines.len();
            }
        }
        self.push_list(&block_items, line_count);
    }

    fn push_list(&mut self, items: &[String], line_count: usize) {
        if !items.is_empty() {
            self.push_block(ColumnSpan::One, self.dialect.format_list(items), line_count as f64 + 2.0 * BLOCK_MARGIN);
        }
    }

    fn add_code(&mut self, text: &str) {
        for lines in sanitize_multiline(text).lines().collect_vec().chunks(MAX_BLOCK_LINE_COUNT / 2) {
            let line_count: usize =
                lines.iter().map(|line| ColumnSpan::One.wrap_text(line, CODE_FONT_SCALE).len()).sum();
            let markdown = self.dialect.format_code(&lines.join("\n"));
            self.push_block(ColumnSpan::One, markdown, line_count as f64 + 2.0 * BLOCK_MARGIN);
        }
    }

    fn add_table(&mut self, table: &Table) {
        let is_narrow = self.dialect == MarkdownDialect::Homebrewery
            && table.header.len() <= MAX_NARROW_COLUMN_COUNT
            && ColumnSpan::One.frame().fits_unwrapped(table);
        let span = if is_narrow { ColumnSpan::One } else { ColumnSpan::Both };
        let continued_title = format_continued_title(&sanitize_line(&table.title));
        for panel in span.frame().split_table(table) {
            self.add_panel(panel, span, &continued_title);
        }
    }

    /// Adds all rows of one panel of columns, repeating its header in each column or page that it continues on.
    fn add_panel(&mut self, mut part: TablePart, span: ColumnSpan, continued_title: &str) {
        let widths = estimate_column_widths(&part, &span.frame());
        let rows = take(&mut part.rows).into_iter();
        let rows = rows.flat_map(|cells| split_row(cells, &widths, MAX_BLOCK_LINE_COUNT, estimate_width)).collect_vec();
        let head_height = estimate_head_height(&part, &widths, span, continued_title);
        let footnote = take(&mut part.footnote);
        let footnote_height = match footnote.as_str() {
            "" => 0.0,
            text => span.wrap_text(text, PARAGRAPH_FONT_SCALE).len() as f64 + BLOCK_MARGIN,
        };

        let total_height = head_height + rows.iter().map(measure_row).sum::<f64>() + footnote_height;
        let min_part_height = head_height + MIN_TABLE_PART_HEIGHT;
        let mut required_height = if total_height <= MAX_UNSPLIT_TABLE_HEIGHT { total_height } else { min_part_height };
        let mut rows = rows.into_iter().peekable();
        let mut height;
        loop {
            self.reserve_space(span, required_height.max(head_height + rows.peek().map_or(0.0, measure_row)));
            height = head_height;
            while let Some(row) =
                rows.next_if(|row| part.rows.is_empty() || self.has_space(span, height + measure_row(row)))
            {
                height += measure_row(&row);
                part.rows.push(row.cells);
            }
            if rows.peek().is_none() {
                break;
            }
            self.push_table_part(&part, span, height);
            part.rows.clear();
            part.title = continued_title.into();
            required_height = min_part_height;
        }

        if self.has_space(span, height + footnote_height) {
            part.footnote = footnote;
            self.push_table_part(&part, span, height + footnote_height);
        } else {
            self.push_table_part(&part, span, height);
            if !footnote.is_empty() {
                self.add_paragraph(&footnote);
            }
        }
    }

    /// Wraps the title, table and footnote in one container, so that no column break separates them.
    fn push_table_part(&mut self, part: &TablePart, span: ColumnSpan, height: f64) {
        let (opening, closing) = match (self.dialect, span) {
            (MarkdownDialect::Gmbinder, _) => ("<div class='wide'>\n", "</div>"),
            (_, ColumnSpan::Both) => ("{{wide", "}}"),
            // A plain `{{` is an inline block. Adjacent ones are line boxes of one paragraph, which the browser does
            // not break between columns as estimated here. A lone colon adds the missing bottom margin.
            (_, ColumnSpan::One) => ("{{display:block", ":\n\n}}"),
        };
        self.push_block(span, format!("{opening}\n{}\n\n{closing}", self.dialect.format_part(part)), height);
    }
}

fn measure_row(row: &MeasuredRow) -> f64 {
    row.line_count as f64
}

/// Returns the height of `title`, the header row and their margins.
fn estimate_head_height(part: &TablePart, widths: &[f64], span: ColumnSpan, title: &str) -> f64 {
    let header_line_counts =
        part.columns.iter().zip(widths).map(|(column, &width)| wrap_text(&column.name, width, estimate_width).len());
    let line_count = header_line_counts.fold(1, usize::max) + span.wrap_text(title, TITLE_FONT_SCALE).len();
    line_count as f64 + 0.5 + BLOCK_MARGIN
}

/// Approximates CSS automatic table layout: interpolates between the min-content and max-content widths.
fn estimate_column_widths(part: &TablePart, frame: &TableFrame) -> Vec<f64> {
    let mut min_widths = Vec::new();
    let mut max_widths = Vec::new();
    for (index, column) in part.columns.iter().enumerate() {
        let texts = part.rows.iter().map(|row| row[index].as_str()).chain([column.name.as_str()]);
        let words = texts.clone().flat_map(|text| text.split(' '));
        let min_width = words.map(estimate_width).fold(1.0, f64::max).min(frame.width / 2.0);
        min_widths.push(min_width);
        max_widths.push(texts.map(estimate_width).fold(min_width, f64::max));
    }
    let min_total = frame.sum_widths(min_widths.iter().copied());
    let max_total = frame.sum_widths(max_widths.iter().copied());
    let ratio =
        if max_total <= frame.width { 1.0 } else { ((frame.width - min_total) / (max_total - min_total)).max(0.0) };
    min_widths.iter().zip(&max_widths).map(|(min, max)| min + (max - min) * ratio).collect()
}
