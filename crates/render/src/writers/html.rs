//! A self-contained HTML page.

use std::io;

use itertools::Itertools;

use super::markup::{MarkupWriter, format_non_empty};
use super::table_layout::{TableFrame, TablePart};
use crate::chart::{self, Chart, ChartStyle};
use crate::document::{Block, Document, Table};
use crate::sanitize::{sanitize_line, sanitize_multiline};

/// A wide chart is rendered again at this width for phones, where scaling would make it illegible.
const PHONE_CHART_WIDTH_MM: f64 = 85.0;
/// The widest chart that the page shows unscaled, on screen or in print.
const MAX_CHART_WIDTH_MM: f64 = 190.0;
/// A column with a longer cell wraps. Other columns stay on one line, and the table scrolls.
const MAX_UNWRAPPED_CELL_LEN: usize = 28;
/// A printed page at the body font size.
const NORMAL_FRAME: TableFrame = TableFrame::new(85.0, 2.0);
/// A printed page with a smaller font and column gap.
const COMPACT_FRAME: TableFrame = TableFrame::new(112.0, 1.2);

/// Expands `details` elements for printing, in browsers that lack `::details-content`.
const PRINT_SCRIPT: &str = r#"addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details:not([open])")) {
    fold.open = true;
    addEventListener("afterprint", () => { fold.open = false; }, { once: true });
  }
});"#;

pub fn write_page(document: &Document, chart_style: &ChartStyle) -> io::Result<String> {
    let title = escape_text(&document.title);
    Ok(format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>
{style}</style>
</head>
<body>
<main>
{heading}{body}</main>
<script>
{PRINT_SCRIPT}
</script>
</body>
</html>
"#,
        style = include_str!("html.css"),
        heading = format_non_empty(&title, |title| format!("<h1>{title}</h1>\n")),
        body = format_blocks(&document.blocks, chart_style)?,
    ))
}

/// A fragment of another page, which has neither this writer's styles nor its charts.
pub struct HtmlFragmentWriter;

impl MarkupWriter for HtmlFragmentWriter {
    fn format_heading(&self, text: &str) -> String {
        format!("<h2>{}</h2>", escape_text(text))
    }

    fn format_paragraph(&self, text: &str) -> String {
        format!("<p>{}</p>", escape_text(text))
    }

    fn format_list(&self, items: &[String]) -> String {
        format!("<ul>\n{}</ul>", items.iter().map(|item| format!("<li>{}</li>\n", escape_text(item))).join(""))
    }

    fn format_code(&self, text: &str) -> String {
        format!("<pre><code>{}</code></pre>", html_escape::encode_text(&sanitize_multiline(text)))
    }

    fn format_table(&self, table: &Table) -> String {
        let parts = TableFrame::UNBOUNDED.split_table(table);
        parts.iter().map(|part| format_part(part, "spellodds", select_style_attribute)).join("\n")
    }
}

pub fn escape_text(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(&sanitize_line(text)).into()
}

fn format_blocks(blocks: &[Block], chart_style: &ChartStyle) -> io::Result<String> {
    blocks.iter().map(|block| Ok(format_block(block, chart_style)? + "\n")).collect()
}

fn format_block(block: &Block, chart_style: &ChartStyle) -> io::Result<String> {
    Ok(match block {
        Block::Heading(text) => HtmlFragmentWriter.format_heading(text),
        Block::Paragraph(text) => HtmlFragmentWriter.format_paragraph(text),
        Block::List(items) => HtmlFragmentWriter.format_list(items),
        Block::Code(text) => HtmlFragmentWriter.format_code(text),
        Block::Table(table) => format_table(table),
        Block::Chart(chart) => format_chart(chart, chart_style)?,
        Block::Folded(title, children) => {
            let content = format_blocks(children, chart_style)?;
            format!("<details>\n<summary>{}</summary>\n{content}</details>", escape_text(title))
        }
    })
}

/// A table wider than a printed page is written twice: whole for the screen, and split for print.
fn format_table(table: &Table) -> String {
    let unsplit = TableFrame::UNBOUNDED.split_table(table);
    if NORMAL_FRAME.fits_unwrapped(table) {
        return format_parts(&unsplit, "table");
    }
    let print_parts = COMPACT_FRAME.split_table(table);
    if print_parts.len() <= 1 {
        return format_parts(&unsplit, "table tight");
    }
    [format_parts(&unsplit, "table screen"), format_parts(&print_parts, "table tight paper")].join("\n")
}

fn format_parts(parts: &[TablePart], class: &str) -> String {
    parts.iter().map(|part| format_part(part, class, select_class_attribute)).join("\n")
}

fn format_part(part: &TablePart, class: &str, select_attribute: fn(&TablePart, usize) -> &'static str) -> String {
    let attributes = (0..part.columns.len()).map(|index| select_attribute(part, index)).collect_vec();
    let header = part
        .columns
        .iter()
        .zip(&attributes)
        .map(|(column, attribute)| format!(r#"<th scope="col"{attribute}>{}</th>"#, escape_text(&column.name)));
    let rows = part.rows.iter().map(|row| {
        let cells =
            row.iter().zip(&attributes).map(|(text, attribute)| format!("<td{attribute}>{}</td>", escape_text(text)));
        format!("<tr>{}</tr>\n", cells.format(""))
    });
    let title = escape_text(&part.title);
    format!(
        r#"<figure class="{class}">
{caption}<div class="scroll" tabindex="0" role="group" aria-label="{title}">
<table>
<thead><tr>{header}</tr></thead>
<tbody>
{rows}</tbody>
</table>
</div>
{footnote}</figure>"#,
        caption = format_non_empty(&title, |title| format!("<figcaption>{title}</figcaption>\n")),
        header = header.format(""),
        rows = rows.format(""),
        footnote = format_non_empty(&part.footnote, |note| format!("<p class=\"note\">{}</p>\n", escape_text(note))),
    )
}

fn select_class_attribute(part: &TablePart, column_index: usize) -> &'static str {
    if part.columns[column_index].is_numeric {
        r#" class="figure""#
    } else if part.rows.iter().any(|row| row[column_index].chars().count() > MAX_UNWRAPPED_CELL_LEN) {
        r#" class="prose""#
    } else {
        ""
    }
}

fn select_style_attribute(part: &TablePart, column_index: usize) -> &'static str {
    if part.columns[column_index].is_numeric { r#" style="text-align: right""# } else { r#" style="text-align: left""# }
}

fn format_chart(chart: &Chart, chart_style: &ChartStyle) -> io::Result<String> {
    let render_variant = |class: &str, width_mm: f64| {
        let svg = chart::render_svg(chart, &ChartStyle { width_mm, ..*chart_style })?;
        io::Result::Ok(format!("<div class=\"{class}\" style=\"--width: {width_mm}mm\">\n{svg}</div>\n"))
    };
    let variants = if chart_style.width_mm > PHONE_CHART_WIDTH_MM * 1.2 {
        let desktop_variant = render_variant("broad", chart_style.width_mm.min(MAX_CHART_WIDTH_MM))?;
        desktop_variant + &render_variant("phone", PHONE_CHART_WIDTH_MM)?
    } else {
        render_variant("any", chart_style.width_mm)?
    };
    Ok(format!("<figure class=\"chart\">\n{variants}</figure>"))
}
