//! Formats each region's result for its position in the document.

use itertools::Itertools;

use super::document_kind::DocumentKind;
use super::evaluation::RegionContent;
use super::markers::{MarkerError, Region};
use super::scanner::CommentContext;
use super::source::DocumentSource;
use crate::report::writers::fragment::{FragmentWriter, escape_inline, escape_non_ascii, is_paginated};
use crate::request::Format;
use crate::{Error, Result};

/// A region with its result.
pub struct FilledRegion<'a> {
    pub region: &'a Region,
    pub format: Format,
    pub content: &'a RegionContent,
}

impl FilledRegion<'_> {
    fn is_block(&self) -> bool {
        matches!(self.content, RegionContent::Blocks(_) | RegionContent::Image(_))
    }
}

/// Returns the new text between the markers of each of `regions`. It is empty for one that adds to `errors`.
pub fn format_regions(
    source: &DocumentSource,
    regions: &[FilledRegion<'_>],
    errors: &mut Vec<MarkerError>,
) -> Vec<String> {
    let mut layout = DocumentLayout {
        source,
        writer: FragmentWriter::default(),
        has_pages: regions.iter().any(|filled| is_paginated(filled.format)),
    };
    layout.skip_source(&collect_prose(source, 0, regions));
    let texts = regions.iter().enumerate().map(|(index, filled)| {
        layout.format_region(filled, &regions[index + 1..]).unwrap_or_else(|error| {
            errors.push((filled.region.opening.clone(), error));
            String::new()
        })
    });
    texts.collect()
}

/// Returns the text from `start` to the first block of `regions`, with the new value of each inline one before that.
fn collect_prose(source: &DocumentSource, mut start: usize, regions: &[FilledRegion<'_>]) -> String {
    let mut prose = String::new();
    for filled in regions {
        prose.push_str(source.text().get(start..filled.region.opening.start).unwrap_or_default());
        if filled.is_block() {
            return prose;
        }
        if let RegionContent::Inline(value) = filled.content {
            prose.push_str(&value.text);
        }
        start = filled.region.content.end;
    }
    prose + &source.text()[start..]
}

/// Returns whether `line_prefix` is only indentation and block quote markers.
fn is_indentation(line_prefix: &str) -> bool {
    line_prefix.chars().all(|c| matches!(c, ' ' | '\t' | '>'))
}

struct DocumentLayout<'a> {
    source: &'a DocumentSource,
    writer: FragmentWriter,
    /// Whether any region needs the height of the text around it.
    has_pages: bool,
}

impl DocumentLayout<'_> {
    fn skip_source(&mut self, markdown: &str) {
        if self.has_pages {
            self.writer.skip_source(markdown);
        }
    }

    fn format_region(&mut self, filled: &FilledRegion<'_>, later_regions: &[FilledRegion<'_>]) -> Result<String> {
        let FilledRegion { region, format, content } = *filled;
        let source = self.source;
        let mut text = match content {
            RegionContent::Inline(value) => self.enclose_inline(region, escape_inline(format, &value.text))?,
            RegionContent::Empty if !source.text()[region.content.clone()].contains('\n') => String::new(),
            RegionContent::Empty => format!("\n{}", self.get_closing_indentation(region)),
            RegionContent::Blocks(document) => {
                let body =
                    self.writer.write_blocks(format, document).map_err(|error| Error::failure(error.to_string()))?;
                self.enclose_block(filled, body, later_regions)?
            }
            RegionContent::Image(link) => {
                let body = self.writer.write_image(format, link);
                self.enclose_block(filled, body, later_regions)?
            }
        };
        // A browser decodes HTML as its `<meta>` element says, which an ASCII file does not reveal.
        if !source.encoded.is_unicode() || source.kind == DocumentKind::Html {
            text = escape_non_ascii(format, &text);
        }
        source.encoded.encode(&text)?;
        Ok(text.replace('\n', source.get_line_ending(region.opening.end)))
    }

    fn enclose_inline(&self, region: &Region, value: String) -> Result<String> {
        let starts_line = is_indentation(self.source.get_line_prefix(region.opening.start));
        match self.source.kind {
            DocumentKind::Markdown if starts_line || region.context == CommentContext::BlockStart => {
                Err(Error::input("an inline region starts this line, so it would split its paragraph")
                    .with_advice("join it to the line above, or put a word before it"))
            }
            DocumentKind::Latex => Ok(format!("\n{value}%\n{}", self.get_closing_indentation(region))),
            _ if region.context == CommentContext::Code => Ok(format!("[{value}]")),
            _ => Ok(value),
        }
    }

    /// Also accounts for the prose after the block, and ends the page if that would not fit.
    fn enclose_block(
        &mut self,
        filled: &FilledRegion<'_>,
        mut body: String,
        later_regions: &[FilledRegion<'_>],
    ) -> Result<String> {
        let FilledRegion { region, format, .. } = *filled;
        if self.has_pages {
            if !is_paginated(format) {
                self.writer.skip_source(&body);
            }
            let prose = collect_prose(self.source, region.content.end, later_regions);
            if let Some(page_break) = self.writer.write_trailing_break(format, &prose) {
                body = format!("{body}\n\n{page_break}");
            }
            self.writer.skip_source(&prose);
        }
        let closing_indentation = self.get_closing_indentation(region);
        if self.source.kind != DocumentKind::Markdown {
            let body = if region.context == CommentContext::Code { format!("[\n{body}\n]") } else { body };
            return Ok(format!("\n{body}\n{closing_indentation}"));
        }

        let indentation = self.source.get_line_prefix(region.opening.start);
        if !is_indentation(indentation) || is_paginated(format) && indentation.contains('>') {
            return Err(Error::input("this region gives a table or a chart, so its marker must start a line")
                .with_advice("for a figure in a sentence, use `run` with one `--measure`, or `tune` with one answer"));
        }
        let indentation = if is_paginated(format) { "" } else { indentation };
        let lines = [""].into_iter().chain(body.lines()).chain([""]).map(|line| match line {
            "" => indentation.trim_end().to_owned(),
            _ => format!("{indentation}{line}"),
        });
        Ok(format!("\n{}\n{closing_indentation}", lines.format("\n")))
    }

    /// Returns the indentation of the closing marker if it starts a line, and otherwise that of the opening marker.
    fn get_closing_indentation(&self, region: &Region) -> &str {
        let prefixes = [region.content.end, region.opening.start].map(|offset| self.source.get_line_prefix(offset));
        prefixes.into_iter().find(|prefix| is_indentation(prefix)).unwrap_or_default()
    }
}
