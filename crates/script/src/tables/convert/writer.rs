//! Indented Rhai source, and the spelling of literals and names in it.

use std::fmt::Write;

/// Rhai's keywords and reserved words, which cannot follow a `.`, and its built-in properties.
const RESERVED_WORDS: &str = "as async await break call case catch const continue curry debug default do else eval exit \
    export false fn for go goto if import in is is_def_fn is_def_var is_shared len let loop match module new nil null \
    package print private protected public return shared spawn static super switch sync tag this thread throw true try \
    type_of until use var void while with yield";

#[derive(Default)]
pub struct CodeWriter {
    text: String,
    depth: usize,
}

impl CodeWriter {
    pub fn write(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}{}", "    ".repeat(self.depth), line.as_ref())
            .expect("writing to a `String` cannot fail");
    }

    /// Writes `line`, and indents what follows.
    pub fn open(&mut self, line: impl AsRef<str>) {
        self.write(line);
        self.depth += 1;
    }

    pub fn close(&mut self, line: &str) {
        self.depth -= 1;
        self.write(line);
    }

    /// Starts a function after a blank line, and after `comment` unless that is empty.
    pub fn open_function(&mut self, comment: &str, signature: &str) {
        self.text.push('\n');
        if !comment.is_empty() {
            self.write(format!("// {comment}"));
        }
        self.open(format!("fn {signature} {{"));
    }

    pub fn append_paragraph(&mut self, code: &str) {
        self.text.extend(["\n", code, "\n"]);
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// `text` must have no control characters.
pub fn quote_text(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn is_identifier(name: &str) -> bool {
    name.is_ascii() && !RESERVED_WORDS.split_whitespace().any(|word| word == name)
}

/// Formats `name` as the key of a map literal.
pub fn format_map_key(name: &str) -> String {
    if is_identifier(name) { name.into() } else { quote_text(name) }
}

pub fn format_field(object: &str, name: &str) -> String {
    if is_identifier(name) { format!("{object}.{name}") } else { format!("{object}[{}]", quote_text(name)) }
}
