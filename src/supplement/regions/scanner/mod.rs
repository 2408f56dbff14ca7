//! Finds the comments of a document, skipping code blocks and strings.

mod html;
mod latex;
mod markdown;
mod typst;

use std::ops::Range;

use super::document_kind::DocumentKind;

/// One comment. Its ranges are byte offsets in the document.
pub struct Comment {
    /// With its delimiters. A LaTeX comment excludes its line ending.
    pub span: Range<usize>,
    /// Without its delimiters.
    pub body: Range<usize>,
    pub is_terminated: bool,
    pub context: CommentContext,
}

/// The syntax around a comment, where that affects what may follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentContext {
    Markup,
    /// Markdown, in which the comment starts an HTML block.
    BlockStart,
    /// Typst's code mode.
    Code,
}

/// Returns the comments of `text` in order. Its lines must end in `\n` or `\r\n`.
pub fn find_comments(kind: DocumentKind, text: &str) -> Vec<Comment> {
    match kind {
        DocumentKind::Markdown => markdown::find_comments(text),
        DocumentKind::Html => html::find_comments(text, 0..text.len()),
        DocumentKind::Typst => typst::find_comments(text),
        DocumentKind::Latex => latex::find_comments(text),
    }
}

/// Returns the offset after the first `terminator` from `start`, or the length of `text` if there is none.
fn skip_past(text: &str, start: usize, terminator: &str) -> usize {
    text[start..].find(terminator).map_or(text.len(), |index| start + index + terminator.len())
}

/// Returns the offset after the character at `offset`.
fn skip_character(text: &str, offset: usize) -> usize {
    text.ceil_char_boundary(offset + 1)
}

#[cfg(test)]
mod tests {
    use super::DocumentKind::*;
    use super::*;

    #[test]
    fn only_real_comments_are_found() {
        for (kind, text) in [
            (Markdown, "`<!--no-->` a <!--yes-->\n\n```\n<!--no-->\n```\n\n    <!--no-->\n\n\\<!--no--> <!--yes-->"),
            (Markdown, "<pre>\n<!--no-->\n</pre>\n\n<div>\n<!--yes-->\n</div>\n\n| a |\n|--|\n| b <!--yes--> |"),
            (Html, "<PRE><!--no--></pre><!--yes--><script>'<!--no-->'</script><a title='<!--no-->'>it's<!--yes-->"),
            (Typst, "`/*no*/` \"a /*yes*/ https://a.b/*no ```\n/*no*/\n``` // /*no*/\n#f(\"/*no*/\")[\"/*yes*/]"),
            (Typst, "#let a = \"/*no*/\"\n\\/*no #if a [\"] \" /*yes*/ #image(\"a/*.png\") #a. \"/*yes*/"),
            (Latex, "\\%no \\\\%yes\r\n\\verb|%no| \\url{a%no}\n\\begin{verbatim}\n%no\n\\end{verbatim} é%yes"),
        ] {
            let bodies: Vec<&str> = find_comments(kind, text).into_iter().map(|comment| &text[comment.body]).collect();
            assert_eq!(bodies, ["yes", "yes"], "{text}");
        }
    }
}
