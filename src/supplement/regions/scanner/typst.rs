//! Block comments in Typst. A pushdown automaton tracks the syntax mode, since `"` starts a string only in code.

use super::{Comment, CommentContext, skip_character, skip_past};

/// The punctuation that continues an automatic link.
const LINK_PUNCTUATION: &str = "!#$%&*+,-./:;=?@_~'";

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// The top level, or a content block.
    Markup,
    /// In parentheses or braces.
    Code,
    /// After `#` in markup: an identifier, its fields and its arguments.
    Expression,
    /// After `#let`, `#set` and the like, up to the end of the line.
    Statement,
    /// After `#if`, `#for` or `#while`, up to its body.
    Condition,
}

pub fn find_comments(text: &str) -> Vec<Comment> {
    let mut scanner = TypstScanner { text, modes: Vec::new(), comments: Vec::new() };
    let mut offset = 0;
    while offset < text.len() {
        offset = scanner.scan_token(offset);
    }
    scanner.comments
}

struct TypstScanner<'a> {
    text: &'a str,
    /// The open modes, above the top level's markup.
    modes: Vec<Mode>,
    comments: Vec<Comment>,
}

impl TypstScanner<'_> {
    /// Consumes the token at `offset`, or leaves a mode. Returns the next offset.
    fn scan_token(&mut self, offset: usize) -> usize {
        let text = self.text;
        let suffix = &text[offset..];
        let mode = self.modes.last().copied().unwrap_or(Mode::Markup);
        let next_offset = skip_character(text, offset);
        match (mode, text.as_bytes()[offset]) {
            (Mode::Expression, b'(') => self.modes.push(Mode::Code),
            (Mode::Expression, b'[') => self.modes.push(Mode::Markup),
            (Mode::Expression, _)
                if suffix.strip_prefix('.').unwrap_or(suffix).starts_with(is_identifier_character) => {}
            (Mode::Expression, _) | (Mode::Statement, b']' | b'\n' | b';') => {
                self.modes.pop();
                return offset;
            }
            (_, b'/') if suffix.starts_with("/*") => return self.read_comment(offset, mode),
            (_, b'/') if suffix.starts_with("//") => {
                return suffix.find('\n').map_or(text.len(), |index| offset + index);
            }
            (_, b'`') => return skip_raw_text(text, offset),
            (Mode::Markup, b'h') if suffix.starts_with("http://") || suffix.starts_with("https://") => {
                let is_link_character = |c: char| c.is_ascii_alphanumeric() || LINK_PUNCTUATION.contains(c);
                return text.len() - suffix.trim_start_matches(is_link_character).len();
            }
            (Mode::Markup, b'\\') => return skip_character(text, next_offset),
            (Mode::Markup, b'#') => return self.enter_embedded_code(next_offset),
            (Mode::Condition, opening @ (b'[' | b'{')) => {
                self.modes.pop();
                self.modes.push(if opening == b'[' { Mode::Markup } else { Mode::Code });
            }
            (_, b'[') => self.modes.push(Mode::Markup),
            (Mode::Markup, b']') | (Mode::Code, b')' | b'}') => _ = self.modes.pop(),
            (Mode::Markup, _) => {}
            (_, b'"') => return skip_string(text, next_offset),
            (_, b'(' | b'{') => self.modes.push(Mode::Code),
            _ => {}
        }
        next_offset
    }

    fn enter_embedded_code(&mut self, offset: usize) -> usize {
        let code = &self.text[offset..];
        let code = code.strip_prefix("context ").unwrap_or(code);
        let code_start = self.text.len() - code.len();
        self.modes.push(match code.split(|c| !is_identifier_character(c)).next() {
            Some("let" | "set" | "show" | "import" | "include") => Mode::Statement,
            Some("if" | "for" | "while") => Mode::Condition,
            _ => Mode::Expression,
        });
        if code.starts_with('"') {
            return skip_string(self.text, code_start + 1);
        }
        if code.starts_with('{') {
            self.modes.push(Mode::Code);
            return code_start + 1;
        }
        code_start
    }

    /// Block comments nest.
    fn read_comment(&mut self, start: usize, mode: Mode) -> usize {
        let bytes = self.text.as_bytes();
        let mut depth = 1_usize;
        let mut end = start + 2;
        while depth > 0 && end < bytes.len() {
            match bytes.get(end..end + 2) {
                Some(b"/*") => depth += 1,
                Some(b"*/") => depth -= 1,
                _ => {
                    end += 1;
                    continue;
                }
            }
            end += 2;
        }
        let is_terminated = depth == 0;
        let context = if mode == Mode::Markup { CommentContext::Markup } else { CommentContext::Code };
        let body = start + 2..if is_terminated { end - 2 } else { end };
        self.comments.push(Comment { span: start..end, body, is_terminated, context });
        end
    }
}

fn is_identifier_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

/// Two backticks are empty raw text. Any other run is closed by one of the same length.
fn skip_raw_text(text: &str, start: usize) -> usize {
    let content_start = text.len() - text[start..].trim_start_matches('`').len();
    let fence = &text[start..content_start];
    if fence.len() == 2 { content_start } else { skip_past(text, content_start, fence) }
}

fn skip_string(text: &str, mut offset: usize) -> usize {
    while let Some(index) = text[offset..].find(['"', '\\']) {
        offset += index + 1;
        if text[..offset].ends_with('"') {
            return offset;
        }
        offset = skip_character(text, offset);
    }
    text.len()
}
