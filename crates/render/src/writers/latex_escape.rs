//! Escapes plain text for LaTeX, in any font encoding and with no package.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::line_breaking::escape_with_breaks;
use super::markup::join_non_empty;
use crate::sanitize::sanitize_line;

const UNICODE_MACRO: &str = r"\spelloddschar";
const T1_MACRO: &str = r"\spelloddslatin";
const BREAK_MARKER: &str = r"\allowbreak{}";
/// Characters that the T1 font encoding has and the default OT1 lacks.
const T1_ONLY_CHARS: &str = "ÐðÞþĐđŊŋĄąĘęĮįŲųǪǫ«»‹›‚„˛";

const SYMBOL_COMMANDS: [(char, &str); 16] = [
    ('\\', r"\textbackslash{}"),
    ('<', r"\textless{}"),
    ('>', r"\textgreater{}"),
    ('|', r"\textbar{}"),
    ('~', r"\textasciitilde{}"),
    ('^', r"\textasciicircum{}"),
    ('`', r"\textasciigrave{}"),
    ('×', r"$\times$"),
    ('±', r"$\pm$"),
    ('·', r"$\cdot$"),
    ('−', "$-$"),
    ('≥', r"$\geq$"),
    ('≤', r"$\leq$"),
    ('≈', r"$\approx$"),
    ('∞', r"$\infty$"),
    ('→', r"$\rightarrow$"),
];
const PUNCTUATION_COMMANDS: [(char, &str); 7] = [
    ('–', r"\textendash{}"),
    ('—', r"\textemdash{}"),
    ('‘', r"\textquoteleft{}"),
    ('’', r"\textquoteright{}"),
    ('“', r"\textquotedblleft{}"),
    ('”', r"\textquotedblright{}"),
    ('…', r"\textellipsis{}"),
];

/// Character support depends on the book's engine and packages, so these macros test for it at compile time.
const MACRO_DEFINITIONS: [(&str, &str); 2] = [
    (
        UNICODE_MACRO,
        r"% Sets a character if LaTeX can. Otherwise it prints the code point, and warns.
\providecommand{\spelloddschar}[2]{\ifdefined\Umathcode#1\else\ifcsname u8:\detokenize{#1}\endcsname#1\else
  {\scriptsize[U+#2]}\PackageWarning{spellodds}{Cannot set U+#2; try LuaLaTeX}\fi\fi}",
    ),
    (
        T1_MACRO,
        r"% Sets a character that the default font encoding of pdfLaTeX lacks.
\providecommand{\spelloddslatin}[1]{{\ifdefined\Umathcode\else\fontencoding{T1}\selectfont\fi#1}}",
    ),
];

/// Prepends the definitions of the macros that `fragment` uses.
pub fn prepend_macros(fragment: String) -> String {
    let used_macros = MACRO_DEFINITIONS.iter().filter(|(name, _)| fragment.contains(name));
    join_non_empty([used_macros.map(|(_, definition)| definition).join("\n"), fragment], "\n\n")
}

/// Escapes prose as one line, in Unicode normalisation form C.
pub fn escape_text(text: &str) -> String {
    escape_with_breaks(&sanitize_line(text).nfc().collect::<String>(), BREAK_MARKER, escape_char)
}

/// Escapes one `line` of code, preserving its spaces and straight quotes.
pub fn escape_code(line: &str) -> String {
    escape_with_breaks(line, BREAK_MARKER, |output, c, next| match c {
        ' ' | '\t' => output.push_str(r"\ "),
        '\'' => output.push_str(r"\textquotesingle{}"),
        // The default typewriter font has other glyphs in these slots.
        '–' | '—' | '“' | '”' | 'Ł' | 'ł' => output.push_str(&format!(r"\textrm{{{c}}}")),
        _ => escape_char(output, c, next),
    })
}

fn escape_char(output: &mut String, c: char, next: Option<char>) {
    if let Some(command) = find_symbol_command(c) {
        return output.push_str(command);
    }
    match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => output.extend(['\\', c]),
        // After `\\` or `\item`, these would be parsed as an argument of the command.
        '[' | ']' | '*' => output.extend(['{', c, '}']),
        _ if next.is_some_and(|next| is_ligature(c, next)) => output.extend([c, '{', '}']),
        '"' => output.push_str(&format!(r"{T1_MACRO}{{\textquotedbl}}")),
        _ if !c.is_ascii() && T1_ONLY_CHARS.contains(c) => output.push_str(&format!("{T1_MACRO}{{{c}}}")),
        ' '..='ÿ' | '–' | '—' | '‘' | '’' | '“' | '”' | '…' => output.push(c),
        _ => output.push_str(&format!("{UNICODE_MACRO}{{{c}}}{{{:04X}}}", u32::from(c))),
    }
}

/// Returns whether TeX fonts combine the pair into a dash, a quotation mark or inverted punctuation.
fn is_ligature(first: char, second: char) -> bool {
    matches!((first, second), ('-' | '–', '-') | ('\'' | '’', '\'' | '’') | (',', ',') | ('!' | '?' | '‘', '‘'))
}

fn find_symbol_command(c: char) -> Option<&'static str> {
    SYMBOL_COMMANDS.iter().find(|(symbol, _)| *symbol == c).map(|(_, command)| *command)
}

/// Returns the command for typographic punctuation that Latin-1 lacks.
pub fn find_punctuation_command(c: char) -> Option<&'static str> {
    PUNCTUATION_COMMANDS.iter().find(|(symbol, _)| *symbol == c).map(|(_, command)| *command)
}

/// Reverses [`escape_text`]. Other commands, grouping braces and comments are dropped.
pub fn unescape_text(mut source: &str) -> String {
    let mut text = String::new();
    while let Some(c) = source.chars().next() {
        let mut commands = SYMBOL_COMMANDS.iter().chain(&PUNCTUATION_COMMANDS).chain(&[('"', r"\textquotedbl")]);
        let rest = &source[c.len_utf8()..];
        source = if let Some((symbol, command)) = commands.find(|(_, command)| source.starts_with(command)) {
            text.push(*symbol);
            &source[command.len()..]
        } else if c == '\\' && rest.starts_with(|c: char| c.is_ascii_punctuation()) {
            text.push_str(if rest.starts_with('\\') { " " } else { &rest[..1] });
            &rest[1..]
        } else if c == '\\' {
            let arguments = rest.trim_start_matches(|c: char| c.is_ascii_alphabetic());
            arguments.trim_start_matches("[r]").trim_start_matches("[l]")
        } else if c == '%' {
            rest.split_once('\n').map_or("", |(_, next_lines)| next_lines)
        } else {
            text.extend((c != '{' && c != '}').then_some(c));
            rest
        };
    }
    text
}
