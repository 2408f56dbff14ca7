//! Estimates the height of an author's own Markdown on the pages of Homebrewery or GM Binder.

use std::mem::take;

use itertools::Itertools;

use super::brew_page::{
    BLOCK_MARGIN, ColumnSpan, HEADING_FONT_SCALE, LIST_FONT_SCALE, PARAGRAPH_FONT_SCALE, PageUsage, TITLE_FONT_SCALE,
};

/// The assumed height of an image in the flow of the text, whose file is not available.
const IMAGE_HEIGHT: f64 = 20.0;
/// A chapter's title, and the drop cap that follows it.
const CHAPTER_TITLE_HEIGHT: f64 = 4.0;
/// Paragraphs are indented and not spaced, but one after a table or a list has a margin.
const PARAGRAPH_MARGIN: f64 = 0.3;
/// A container or an image with one of these classes or styles takes no space in the columns.
const OUT_OF_FLOW_MARKERS: [&str; 6] = ["absolute", "footnote", "pageNumber", "artist", "watercolor", "watermark"];
/// The delimiters of source text that is not displayed.
const HIDDEN_DELIMITERS: [(&str, &str); 4] =
    [("<!--", "-->"), ("<style", "</style>"), ("```metadata", "```"), ("```css", "```")];

/// Returns whether `line` starts a new page.
pub fn is_page_break(line: &str) -> bool {
    let suffix = line.trim_end().strip_prefix(r"\page").map(|suffix| suffix.trim_start_matches("break").trim_start());
    suffix.is_some_and(|suffix| suffix.is_empty() || suffix == "Num" || suffix.starts_with('{'))
}

/// Adds `markdown` to `page`, which is reset at each page break.
pub fn measure_source(markdown: &str, page: &mut PageUsage) {
    let visible_text =
        HIDDEN_DELIMITERS.iter().fold(markdown.to_owned(), |text, (start, end)| remove_between(&text, start, end));
    let mut measurer = SourceMeasurer { page, paragraph: Vec::new(), block_height: 0.0, container: None };
    visible_text.lines().for_each(|line| measurer.add_line(line));
    measurer.close_container();
}

fn remove_between(mut text: &str, start: &str, end: &str) -> String {
    let mut output = String::new();
    while let Some((before, after_start)) = text.split_once(start)
        && let Some((_, after)) = after_start.split_once(end)
    {
        output.push_str(before);
        text = after;
    }
    output + text
}

fn is_out_of_flow(line: &str) -> bool {
    OUT_OF_FLOW_MARKERS.iter().any(|marker| line.contains(marker))
}

/// An outermost `{{` or `<div>` block, which no column break splits.
struct Container {
    span: ColumnSpan,
    is_out_of_flow: bool,
    depth: usize,
}

struct SourceMeasurer<'a> {
    page: &'a mut PageUsage,
    /// The source lines of the current paragraph.
    paragraph: Vec<&'a str>,
    /// The height of the current container, or else of the current run of non-blank lines.
    block_height: f64,
    container: Option<Container>,
}

impl<'a> SourceMeasurer<'a> {
    fn span(&self) -> ColumnSpan {
        self.container.as_ref().map_or(ColumnSpan::One, |container| container.span)
    }

    fn add_line(&mut self, source_line: &'a str) {
        let line = source_line.trim_start_matches([' ', '\t', '>']).trim_end();
        if is_page_break(source_line) {
            self.close_container();
            *self.page = PageUsage::default();
        } else if matches!(line, r"\column" | r"\columnbreak") {
            self.end_block();
            if self.container.is_none() {
                self.page.break_column();
            }
        } else if line.starts_with("{{") && !line.contains("}}") || line.starts_with("<div") && !line.contains("</div>")
        {
            self.open_container(line);
        } else if matches!(line, "}}" | "</div>") {
            match &mut self.container {
                Some(container) if container.depth > 1 => container.depth -= 1,
                _ => self.close_container(),
            }
        } else if line.is_empty() {
            self.end_block();
        } else if line.starts_with("# ") && self.container.is_none() {
            self.end_block();
            self.page.add_block(ColumnSpan::Both, CHAPTER_TITLE_HEIGHT);
        } else if let Some(height) = self.measure_line(line) {
            self.end_paragraph();
            self.block_height += height;
        } else {
            self.paragraph.push(line);
        }
    }

    /// Returns the height of `line`, unless it is part of a paragraph.
    fn measure_line(&self, line: &str) -> Option<f64> {
        let count_lines = |font_scale: f64| self.span().wrap_text(line, font_scale).len() as f64;
        let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_list_item = ["- ", "* ", "+ "].iter().any(|bullet| line.starts_with(bullet))
            || after_number.len() < line.len() && after_number.starts_with(". ");
        Some(match line.chars().next()? {
            '!' | '{' | '<' if is_out_of_flow(line) => 0.0,
            _ if line.starts_with("![") || line.starts_with("<img") => IMAGE_HEIGHT,
            '#' if line.starts_with("####") => count_lines(TITLE_FONT_SCALE) + BLOCK_MARGIN,
            '#' => 2.0 * count_lines(HEADING_FONT_SCALE) + 0.5 * BLOCK_MARGIN,
            ':' if line.bytes().all(|byte| byte == b':') => line.len() as f64,
            // A delimiter row stands for the table's margin.
            '|' => self.span().wrap_text(&line.split([' ', '-']).filter(|word| !word.is_empty()).join(" "), 1.0).len()
                as f64,
            _ if is_list_item || line.contains("::") => count_lines(LIST_FONT_SCALE) + PARAGRAPH_MARGIN,
            _ => return None,
        })
    }

    fn end_paragraph(&mut self) {
        if !self.paragraph.is_empty() {
            let text = take(&mut self.paragraph).join(" ");
            self.block_height += self.span().wrap_text(&text, PARAGRAPH_FONT_SCALE).len() as f64 + PARAGRAPH_MARGIN;
        }
    }

    fn end_block(&mut self) {
        self.end_paragraph();
        if self.container.is_none() && self.block_height > 0.0 {
            self.page.add_block(ColumnSpan::One, take(&mut self.block_height));
        }
    }

    fn open_container(&mut self, line: &str) {
        self.end_block();
        let span = if line.contains("wide") { ColumnSpan::Both } else { ColumnSpan::One };
        self.container.get_or_insert(Container { span, is_out_of_flow: is_out_of_flow(line), depth: 0 }).depth += 1;
    }

    fn close_container(&mut self) {
        self.end_block();
        let height = take(&mut self.block_height);
        if let Some(container) = self.container.take()
            && !container.is_out_of_flow
        {
            self.page.add_block(container.span, height + 2.0 * BLOCK_MARGIN);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measure_height(markdown: &str) -> f64 {
        let mut page = PageUsage::default();
        measure_source(markdown, &mut page);
        page.compute_height()
    }

    #[test]
    fn hidden_text_and_earlier_pages_have_no_height() {
        for markdown in ["<!-- a\n\nb -->", "<style>\np {}\n</style>", "Text\n\n\\page\n", "{{footnote\nPart 1\n}}"] {
            assert_eq!(measure_height(markdown), 0.0, "{markdown}");
        }
    }

    #[test]
    fn blocks_are_balanced_unless_a_column_break_is_explicit() {
        assert_eq!(measure_height("::::\n\n::::\n"), 4.0);
        assert_eq!(measure_height("\\column\n\n::::\n\n::::\n"), 8.0);
        assert_eq!(measure_height("{{wide\n::::\n\n::::\n}}\n"), 10.0);
    }
}
