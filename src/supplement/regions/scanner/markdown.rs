//! Comments in Markdown, which are in its HTML blocks and inline HTML.

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::{Comment, CommentContext, html};

pub fn find_comments(text: &str) -> Vec<Comment> {
    let mut comments = Vec::new();
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES).into_offset_iter() {
        match event {
            Event::InlineHtml(_) => comments.extend(html::find_comments(text, range)),
            Event::Start(Tag::HtmlBlock) => {
                let mut block_comments = html::find_comments(text, range.clone());
                if let Some(first) = block_comments.first_mut()
                    && text[range.start..first.span.start].trim().is_empty()
                {
                    first.context = CommentContext::BlockStart;
                }
                comments.append(&mut block_comments);
            }
            _ => {}
        }
    }
    comments
}
