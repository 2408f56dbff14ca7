//! Comments in LaTeX.

use super::{Comment, CommentContext, skip_character, skip_past};

/// The environments in which `%` is text, or whose content is not typeset.
const VERBATIM_ENVIRONMENTS: [&str; 7] =
    ["verbatim", "Verbatim", "BVerbatim", "lstlisting", "minted", "alltt", "comment"];

pub fn find_comments(text: &str) -> Vec<Comment> {
    let mut comments = Vec::new();
    let mut offset = 0;
    while let Some(index) = text[offset..].find(['%', '\\']) {
        let start = offset + index;
        if text[start..].starts_with('\\') {
            offset = skip_command(text, start + 1);
            continue;
        }
        offset = text[start..].find(['\r', '\n']).map_or(text.len(), |index| start + index);
        let context = CommentContext::Markup;
        comments.push(Comment { span: start..offset, body: start + 1..offset, is_terminated: true, context });
    }
    comments
}

/// Returns the offset after the command whose name is at `name_start`, and after any verbatim text that it introduces.
fn skip_command(text: &str, name_start: usize) -> usize {
    let arguments = text[name_start..].trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let name_end = text.len() - arguments.len();
    match &text[name_start..name_end] {
        "" => skip_character(text, name_start),
        "url" | "href" if arguments.starts_with('{') => skip_past(text, name_end, "}"),
        "lstinline" if arguments.starts_with(['{', '[']) => skip_past(text, name_end, "}"),
        "verb" | "lstinline" => {
            let delimiter_start = name_end + usize::from(arguments.starts_with('*'));
            let code_start = skip_character(text, delimiter_start);
            skip_past(text, code_start, &text[delimiter_start..code_start])
        }
        "begin" if let Some(name) = find_verbatim_environment(arguments) => {
            skip_past(text, name_end, &format!("\\end{{{name}"))
        }
        _ => name_end,
    }
}

fn find_verbatim_environment(arguments: &str) -> Option<&'static str> {
    let argument = arguments.trim_ascii_start().strip_prefix('{')?;
    VERBATIM_ENVIRONMENTS
        .into_iter()
        .find(|name| argument.strip_prefix(name).is_some_and(|suffix| suffix.starts_with(['}', '*'])))
}
