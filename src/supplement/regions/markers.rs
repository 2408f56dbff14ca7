//! Pairs a document's opening and closing markers into regions.

use std::ops::Range;

use spellodds_core::text::format_thousands;

use super::scanner::{Comment, CommentContext, find_comments};
use super::source::DocumentSource;
use crate::supplement::encoded_text::normalize_line_endings;
use crate::{Error, Result};

pub const OPENING_KEYWORD: &str = "spellodds";
pub const CLOSING_KEYWORD: &str = "/spellodds";
const MAX_REGION_COUNT: usize = 2_000;
const MAX_COMMAND_LEN: usize = 10_000;

/// A command in a comment, its result, and a closing comment.
pub struct Region {
    /// The arguments after `spellodds`, as written.
    pub command: String,
    /// The span of the opening marker.
    pub opening: Range<usize>,
    /// The span between the markers.
    pub content: Range<usize>,
    pub context: CommentContext,
}

/// An error, and the span of the marker that it is about.
pub type MarkerError = (Range<usize>, Error);

enum Marker<'a> {
    Opening { command: &'a str },
    Closing { suffix: &'a str },
}

fn parse_marker(body: &str) -> Option<Marker<'_>> {
    let body = body.trim();
    let (keyword, suffix) = body.split_once(char::is_whitespace).unwrap_or((body, ""));
    match keyword {
        OPENING_KEYWORD => Some(Marker::Opening { command: suffix.trim_start() }),
        CLOSING_KEYWORD => Some(Marker::Closing { suffix }),
        _ => None,
    }
}

/// Returns whether `comment` of `text` opens or closes a region.
pub fn is_marker(text: &str, comment: &Comment) -> bool {
    parse_marker(&text[comment.body.clone()]).is_some()
}

/// Returns the well-formed regions, and adds an error for every other marker. Fails if there are too many.
pub fn find_regions(source: &DocumentSource, errors: &mut Vec<MarkerError>) -> Result<Vec<Region>> {
    let text = source.text();
    let mut comments = find_comments(source.kind, text);
    comments.retain(|comment| is_marker(text, comment));
    if comments.len() > 2 * MAX_REGION_COUNT {
        let limit = format_thousands(MAX_REGION_COUNT as u64);
        let message = format!("{} has more than the limit of {limit} regions", source.file.name);
        return Err(Error::input(message).with_advice("split it into chapters"));
    }

    let closing_advice = format!("end each region with `{}`", source.kind.format_comment(CLOSING_KEYWORD));
    let mut regions = Vec::new();
    let mut open_markers: Vec<(&Comment, &str)> = Vec::new();
    for comment in &comments {
        let mut report = |error: Error| errors.push((comment.span.clone(), error));
        match parse_marker(&text[comment.body.clone()]) {
            _ if !comment.is_terminated => report(Error::input("this marker's comment is never closed")),
            Some(Marker::Opening { command }) => {
                if let Err(error) = validate_command(source, command) {
                    report(error);
                    continue;
                }
                if let Some((outer, _)) = open_markers.last() {
                    let line = source.get_line_number(outer.span.start);
                    let message = format!("this region is nested in that of line {line}, which is not closed yet");
                    report(Error::input(message).with_advice(&closing_advice));
                }
                open_markers.push((comment, command));
            }
            Some(Marker::Closing { suffix }) => match open_markers.pop() {
                _ if !suffix.is_empty() => report(
                    Error::input(format!("there is text after `{CLOSING_KEYWORD}`, inside its comment"))
                        .with_advice("move it out of the comment"),
                ),
                Some((opening, command)) => regions.push(Region {
                    command: normalize_line_endings(command),
                    opening: opening.span.clone(),
                    content: opening.span.end..comment.span.start,
                    context: opening.context,
                }),
                None => report(Error::input("this closing marker has no valid opening marker before it")),
            },
            None => {}
        }
    }
    let unclosed_error = Error::input("this region is not closed").with_advice(closing_advice);
    errors.extend(open_markers.iter().map(|(comment, _)| (comment.span.clone(), unclosed_error.clone())));
    Ok(regions)
}

fn validate_command(source: &DocumentSource, command: &str) -> Result<()> {
    if command.len() > MAX_COMMAND_LEN {
        let limit = format_thousands(MAX_COMMAND_LEN as u64);
        return Err(Error::input(format!("the command is longer than the limit of {limit} bytes")));
    }
    match source.kind.find_delimiter(command) {
        Some(delimiter) => Err(Error::input(format!("a command cannot hold the comment delimiter `{delimiter}`"))),
        None => Ok(()),
    }
}
