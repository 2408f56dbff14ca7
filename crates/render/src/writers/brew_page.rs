//! Estimates, in lines, how much of a two-column page of Homebrewery or GM Binder is used.

use super::line_breaking::wrap_text;
use super::table_layout::TableFrame;

/// The usable height of a page. It holds 58 lines; the remainder is a margin for estimation error.
pub const PAGE_HEIGHT: f64 = 55.0;
/// The vertical margin between blocks.
pub const BLOCK_MARGIN: f64 = 1.0;

// The width of each font relative to the table font.
pub const HEADING_FONT_SCALE: f64 = 2.6;
pub const CODE_FONT_SCALE: f64 = 2.0;
pub const TITLE_FONT_SCALE: f64 = 1.55;
pub const LIST_FONT_SCALE: f64 = 1.3;
pub const PARAGRAPH_FONT_SCALE: f64 = 1.2;

/// Returns an upper estimate of the width of `text` in the 5e theme's table font, in digit widths.
pub fn estimate_width(text: &str) -> f64 {
    let char_width = |c: char| match c {
        ' ' | '.' | ',' | ':' | ';' | '’' | 'i' | 'j' | 'l' => 0.52,
        'f' | 'r' | 't' | '(' | ')' | '-' | 'I' | 'J' => 0.7,
        '0'..='9' | 'a' | 'c' | 'e' | 'k' | 's' | 'v' | 'x' | 'y' | 'z' | '–' => 1.0,
        'm' | 'M' | 'W' | '%' | '@' => 1.8,
        'w' | 'A'..='Z' => 1.45,
        _ if c.is_ascii() => 1.12,
        // The browser uses a fallback font for these.
        _ if c < 'Ā' => 1.5,
        _ => 2.0,
    };
    text.chars().map(char_width).sum()
}

/// The page columns that a block spans.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnSpan {
    One,
    Both,
}

impl ColumnSpan {
    pub fn frame(self) -> TableFrame {
        let width = if self == ColumnSpan::Both { 110.0 } else { 52.0 };
        TableFrame { measure: estimate_width, ..TableFrame::new(width, 0.6) }
    }

    /// Wraps `text` in a font that is `font_scale` times as wide as the table font.
    pub fn wrap_text(self, text: &str, font_scale: f64) -> Vec<String> {
        wrap_text(text, self.frame().width / font_scale, estimate_width)
    }
}

/// The heights of the blocks on one page.
#[derive(Clone, Default)]
pub struct PageUsage {
    /// The height from the top of the page to the end of the last two-column block.
    spanned_height: f64,
    /// The heights of the one-column blocks after it.
    block_heights: Vec<f64>,
    /// The height of the left column, if an explicit break ended it. `block_heights` are then the right column's.
    left_height: Option<f64>,
}

impl PageUsage {
    pub fn add_block(&mut self, span: ColumnSpan, height: f64) {
        match span {
            ColumnSpan::One => self.block_heights.push(height),
            ColumnSpan::Both => {
                self.spanned_height = self.compute_height() + height;
                self.block_heights.clear();
                self.left_height = None;
            }
        }
    }

    /// Ends the current column. A break in the right column fills the page.
    pub fn break_column(&mut self) {
        let column_height = self.block_heights.drain(..).sum();
        self.left_height = Some(if self.left_height.is_some() { f64::INFINITY } else { column_height });
    }

    /// Returns the used height, with the column break at the block boundary that minimises it.
    pub fn compute_height(&self) -> f64 {
        let total_height: f64 = self.block_heights.iter().sum();
        if let Some(left_height) = self.left_height {
            return self.spanned_height + left_height.max(total_height);
        }
        let mut left_height = 0.0;
        let mut min_height = total_height;
        for height in &self.block_heights {
            left_height += height;
            min_height = min_height.min(f64::max(left_height, total_height - left_height));
        }
        self.spanned_height + min_height
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_height_uses_the_best_column_break_between_blocks() {
        let mut page = PageUsage::default();
        for (span, height, expected) in [
            (ColumnSpan::One, 20.0, 20.0),
            (ColumnSpan::One, 10.0, 20.0),
            (ColumnSpan::One, 25.0, 30.0),
            (ColumnSpan::Both, 5.0, 35.0),
            (ColumnSpan::One, 8.0, 43.0),
        ] {
            page.add_block(span, height);
            assert_eq!(page.compute_height(), expected);
        }
    }
}
