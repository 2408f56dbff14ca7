//! Comments in HTML.

use std::ops::Range;

use super::{Comment, CommentContext, skip_past};

/// The elements whose content is code or raw text.
const LITERAL_ELEMENTS: [&str; 5] = ["pre", "script", "style", "textarea", "title"];

/// Returns the comments in `range` of `text`.
pub fn find_comments(text: &str, range: Range<usize>) -> Vec<Comment> {
    let text = &text[..range.end];
    let mut comments = Vec::new();
    let mut offset = range.start;
    while let Some(index) = text[offset..].find('<') {
        let start = offset + index;
        offset = if text[start..].starts_with("<!--") {
            comments.push_mut(read_comment(text, start)).span.end
        } else {
            skip_element_start(text, start + 1)
        };
    }
    comments
}

fn read_comment(text: &str, start: usize) -> Comment {
    // The delimiters may share their hyphens, as in `<!-->`.
    let end = skip_past(text, start + "<!".len(), "-->");
    let is_terminated = text[..end].ends_with("-->");
    let body_start = start + "<!--".len();
    let body_end = if is_terminated { body_start.max(end - "-->".len()) } else { end };
    Comment { span: start..end, body: body_start..body_end, is_terminated, context: CommentContext::Markup }
}

/// Returns the offset after the start tag whose name is at `name_start`, and after its content if that is literal.
fn skip_element_start(text: &str, name_start: usize) -> usize {
    if !text[name_start..].starts_with(|c: char| c.is_ascii_alphabetic()) {
        return name_start;
    }
    let name = text[name_start..].split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next().unwrap_or_default();
    let content_start = skip_attributes(text, name_start);
    if !LITERAL_ELEMENTS.iter().any(|element| element.eq_ignore_ascii_case(name)) {
        return content_start;
    }
    let mut end_tag_names = text[content_start..].match_indices("</").map(|(index, _)| content_start + index + 2);
    end_tag_names
        .find(|&offset| {
            text.get(offset..offset + name.len()).is_some_and(|end_name| end_name.eq_ignore_ascii_case(name))
        })
        .unwrap_or(text.len())
}

fn skip_attributes(text: &str, mut offset: usize) -> usize {
    while let Some(index) = text[offset..].find(['=', '>', '<']) {
        offset += index;
        let Some(value) = text[offset..].strip_prefix('=').map(str::trim_ascii_start) else { return offset };
        offset = text.len() - value.len();
        if value.starts_with(['"', '\'']) {
            offset = skip_past(text, offset + 1, &value[..1]);
        }
    }
    text.len()
}
