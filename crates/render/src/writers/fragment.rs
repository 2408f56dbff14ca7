//! Fragments of an author's own document: a value in a sentence, blocks, and a link to an image.

use std::io;

use itertools::Itertools;

use super::brew_page::{BLOCK_MARGIN, ColumnSpan, PAGE_HEIGHT, PageUsage};
use super::brew_source::{is_page_break, measure_source};
pub use super::fragment_reader::{read_tables, unescape_text};
use super::homebrewery::{get_page_break, write_pages};
use super::html::{self, HtmlFragmentWriter};
use super::markdown::MarkdownDialect;
use super::markup::MarkupWriter;
use super::{Page, latex_escape, typst, validate_row_lengths};
use crate::document::Document;
use crate::format::Format;
use crate::sanitize::sanitize_line;

/// The height of a line and the width of a column, on a page of Homebrewery or GM Binder.
const BREW_LINE_HEIGHT_MM: f64 = 4.2;
const BREW_COLUMN_WIDTH_MM: f64 = 85.0;
const BREW_PAGE_WIDTH_MM: f64 = 178.0;

/// Escapes `text` for the middle of a sentence. Markdown gets character references, which also hold inside its HTML.
pub fn escape_inline(format: Format, text: &str) -> String {
    let text = sanitize_line(text);
    if matches!(format, Format::Latex | Format::LatexDnd) {
        return latex_escape::prepend_macros(latex_escape::escape_text(&text)).replace("\n\n", "%\n");
    }
    let escaped = text.chars().map(|c| match c {
        _ if !c.is_ascii_punctuation() || "%,.()".contains(c) => c.to_string(),
        _ if format == Format::Typst => format!("\\{c}"),
        '+' | '-' | '/' => c.to_string(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        _ => format!("&#{};", u32::from(c)),
    });
    escaped.collect()
}

/// Replaces the non-ASCII characters of `fragment` with escapes, as far as `format` has them, for a document whose
/// encoding is not known to be Unicode.
pub fn escape_non_ascii(format: Format, fragment: &str) -> String {
    let escaped = fragment.chars().map(|c| match format {
        _ if c.is_ascii() => c.to_string(),
        Format::Typst => format!("\\u{{{:X}}}", u32::from(c)),
        Format::Latex | Format::LatexDnd => latex_escape::find_punctuation_command(c).map_or(c.into(), String::from),
        _ => format!("&#{};", u32::from(c)),
    });
    escaped.collect()
}

/// A link to an image file.
pub struct ImageLink {
    /// The path from the document. It must have no character that is markup in a path.
    pub path: String,
    /// The alternative text.
    pub description: String,
    /// The printed width.
    pub width_mm: f64,
    /// The printed height.
    pub height_mm: f64,
}

/// Writes the fragments of one document in reading order. For Homebrewery and GM Binder it tracks how full the page is.
#[derive(Default)]
pub struct FragmentWriter {
    page: PageUsage,
}

impl FragmentWriter {
    /// Accounts for `markdown` that is in the document before the next fragment.
    pub fn skip_source(&mut self, markdown: &str) {
        measure_source(markdown, &mut self.page);
    }

    /// Serialises the blocks of `document`, with no final line break.
    ///
    /// # Errors
    ///
    /// As [`super::write`].
    pub fn write_blocks(&mut self, format: Format, document: &Document) -> io::Result<String> {
        validate_row_lengths(document)?;
        let text = match find_paginated_dialect(format) {
            Some(dialect) => write_pages(dialect, &document.blocks, &mut self.page),
            None if format == Format::Html => HtmlFragmentWriter.write_blocks(&document.blocks),
            None => String::from_utf8_lossy(&super::write(format, document, &Page::default())?).into_owned(),
        };
        Ok(text.trim_end_matches('\n').into())
    }

    /// Formats `image`, at its printed width or the width of the text, whichever is less.
    pub fn write_image(&mut self, format: Format, image: &ImageLink) -> String {
        let ImageLink { path, width_mm, .. } = image;
        let description = sanitize_line(&image.description);
        match format {
            Format::Typst => format!("#image(\"{path}\", alt: {})", typst::quote_string(&description, "")),
            Format::Latex | Format::LatexDnd => {
                let width = format!(r"\ifdim{width_mm:.1}mm>\linewidth\linewidth\else{width_mm:.1}mm\fi");
                format!(r"\par\medskip\noindent\includegraphics[width={width}]{{{path}}}\par\medskip")
            }
            Format::Html => format_image_element(image, &format!("width: {width_mm:.1}mm; max-width: 100%")),
            _ => match find_paginated_dialect(format) {
                Some(dialect) => self.write_paginated_image(dialect, image),
                None => format!("![{}]({path})", MarkdownDialect::Github.escape_inline(&description)),
            },
        }
    }

    /// Returns a page break if `format` has fixed pages, and the author's `following_markdown` would overflow this one.
    pub fn write_trailing_break(&mut self, format: Format, following_markdown: &str) -> Option<&'static str> {
        let dialect = find_paginated_dialect(format)?;
        let mut projected_page = self.page.clone();
        measure_source(
            &following_markdown.lines().take_while(|line| !is_page_break(line)).join("\n"),
            &mut projected_page,
        );
        let height = projected_page.compute_height();
        if height <= PAGE_HEIGHT || height == self.page.compute_height() {
            return None;
        }
        self.page = PageUsage::default();
        Some(get_page_break(dialect))
    }

    fn write_paginated_image(&mut self, dialect: MarkdownDialect, image: &ImageLink) -> String {
        let is_wide = image.width_mm > 1.2 * BREW_COLUMN_WIDTH_MM;
        let span = if is_wide { ColumnSpan::Both } else { ColumnSpan::One };
        let available_width_mm = if is_wide { BREW_PAGE_WIDTH_MM } else { BREW_COLUMN_WIDTH_MM };
        let aspect_ratio = image.height_mm / image.width_mm;
        let max_width_mm = (PAGE_HEIGHT - BLOCK_MARGIN) * BREW_LINE_HEIGHT_MM / aspect_ratio;
        let width_mm = image.width_mm.min(available_width_mm).min(max_width_mm);
        let height = width_mm * aspect_ratio / BREW_LINE_HEIGHT_MM + BLOCK_MARGIN;

        let element = format_image_element(image, &format!("width: {width_mm:.1}mm"));
        let block = format!("<div{}>{element}</div>", if is_wide { " class='wide'" } else { "" });
        let is_page_empty = self.page.compute_height() == 0.0;
        self.page.add_block(span, height);
        if is_page_empty || self.page.compute_height() <= PAGE_HEIGHT {
            return block;
        }
        self.page = PageUsage::default();
        self.page.add_block(span, height);
        format!("{}\n\n{block}", get_page_break(dialect))
    }
}

/// Returns whether `format` has fixed pages, whose overflow is hidden.
pub fn is_paginated(format: Format) -> bool {
    find_paginated_dialect(format).is_some()
}

fn find_paginated_dialect(format: Format) -> Option<MarkdownDialect> {
    match format {
        Format::Homebrewery => Some(MarkdownDialect::Homebrewery),
        Format::Gmbinder => Some(MarkdownDialect::Gmbinder),
        _ => None,
    }
}

fn format_image_element(image: &ImageLink, style: &str) -> String {
    format!(r#"<img src="{}" alt="{}" style="{style}">"#, image.path, html::escape_text(&image.description))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inline_text_is_escaped_and_read_back() {
        for (format, expected) in [
            (Format::Markdown, "&lt;1%"),
            (Format::Html, "&lt;1%"),
            (Format::Typst, r"\<1%"),
            (Format::Latex, r"\textless{}1\%"),
        ] {
            assert_eq!(escape_inline(format, "<1%"), expected);
            for text in ["<1%", ">99%", "1 in 2,400", "+5", "–", "2d6*2 [a_b] #1"] {
                let escaped = escape_non_ascii(format, &escape_inline(format, text));
                assert!(escaped.is_ascii(), "{escaped}");
                assert_eq!(unescape_text(format, &escaped), text);
            }
        }
    }
}
