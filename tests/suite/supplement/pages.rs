//! Page breaks in Homebrewery, which allow for the text around a region.

use super::fixtures::*;

/// Builds a table of 30 rows across both columns, between so many one-line paragraphs.
fn build_page(preceding_count: usize, following_count: usize, separator: &str) -> String {
    let region = format_region("sweep spell.toml --vary spell.dc=1..30 --measure success --format gmbinder", "\n");
    let [preceding, following] = [preceding_count, following_count].map(|count| "A line.\n\n".repeat(count));
    build_text("a.md", &format!("{preceding}{separator}{region}\n\n{separator}{following}"))
}

#[test]
fn a_table_moves_to_the_next_page_after_a_full_one() {
    assert!(!build_page(4, 4, "").contains(r"\pagebreak"));
    assert!(build_page(60, 4, "").contains("-->\n\n\\pagebreak\n\n<div"));
}

#[test]
fn a_region_ends_its_page_if_the_following_text_would_be_hidden() {
    assert!(build_page(4, 60, "").contains("</div>\n\n\\pagebreak\n\n<!-- /spellodds -->"));
}

#[test]
fn text_on_other_pages_is_not_counted() {
    assert_eq!(build_page(60, 60, "\\pagebreak\n\n").matches(r"\pagebreak").count(), 2);
}
