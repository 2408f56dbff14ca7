//! Serialisers from a [`Document`] to each output format. Each is a pure function of its input.

mod brew_page;
mod brew_source;
pub mod fragment;
mod fragment_reader;
mod homebrewery;
mod html;
mod latex;
mod latex_escape;
mod line_breaking;
mod markdown;
mod markup;
mod table_layout;
mod terminal;
mod tsv;
mod typst;
#[cfg(feature = "workbooks")]
mod xlsx;

use std::io;

use crate::chart::ChartStyle;
use crate::document::Document;
use crate::format::Format;
pub use crate::format::Format as Layout;
use brew_page::PageUsage;
use latex::LatexDialect;
use markdown::MarkdownDialect;
use markup::MarkupWriter;
use terminal::TerminalWriter;
pub use tsv::spreadsheet_safe;
use typst::TypstWriter;

/// The output medium's parameters.
#[derive(Clone, Copy, Debug, Default)]
pub struct Page {
    /// The width and theme of the charts in an HTML page.
    pub chart_style: ChartStyle,
    /// The terminal's width in columns, or `None` for a pipe.
    pub terminal_width: Option<u16>,
}

/// Serialises `document` in `format`. The output is deterministic.
///
/// ```
/// use spellodds_render::document::{Block, Document};
/// use spellodds_render::writers::{Layout, Page, write};
///
/// let document = Document { blocks: vec![Block::Paragraph("50% of #1".into())], ..Document::default() };
/// assert_eq!(write(Layout::Latex, &document, &Page::default())?, b"50\\% of \\#1\n");
/// # std::io::Result::Ok(())
/// ```
///
/// # Errors
///
/// If `format` is CSV or JSON, a row's length differs from its header's, a table exceeds a workbook's limits, or an
/// HTML page's chart cannot be rendered.
pub fn write(format: Format, document: &Document, page: &Page) -> io::Result<Vec<u8>> {
    validate_row_lengths(document)?;
    let blocks = &document.blocks;
    let text = match format {
        Format::Text => TerminalWriter::new(page.terminal_width).write_blocks(blocks),
        Format::Markdown => MarkdownDialect::Github.write_blocks(blocks),
        Format::Homebrewery => {
            homebrewery::write_pages(MarkdownDialect::Homebrewery, blocks, &mut PageUsage::default())
        }
        Format::Gmbinder => homebrewery::write_pages(MarkdownDialect::Gmbinder, blocks, &mut PageUsage::default()),
        Format::Latex => latex_escape::prepend_macros(LatexDialect::Booktabs.write_blocks(blocks)),
        Format::LatexDnd => latex_escape::prepend_macros(LatexDialect::Dnd.write_blocks(blocks)),
        Format::Typst => TypstWriter.write_blocks(blocks),
        Format::Tsv => tsv::write_tables(document),
        Format::Html => html::write_page(document, &page.chart_style)?,
        #[cfg(feature = "workbooks")]
        Format::Xlsx => return xlsx::write_workbook(document),
        #[cfg(not(feature = "workbooks"))]
        Format::Xlsx => return Err(io::Error::new(io::ErrorKind::Unsupported, "xlsx needs the `workbooks` feature")),
        Format::Csv | Format::Json => {
            let message = format!("{} holds a study's data rows, not a document", format.extension());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
    };
    Ok(text.into_bytes())
}

fn validate_row_lengths(document: &Document) -> io::Result<()> {
    for table in document.tables() {
        let column_count = table.header.len();
        if let Some(index) = table.rows.iter().position(|row| row.len() != column_count) {
            let cell_count = table.rows[index].len();
            let message = format!(
                "row {index} of table {:?} has length {cell_count}; the header has {column_count}",
                table.title
            );
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
    }
    Ok(())
}
