//! The verdict of `compare`, and the measures and causes in `run` and `compare`.

mod headlines;
mod lineups;
mod measures;

use crate::support::*;

/// Each casting fails 2 times in 3, and the third failure is a Doom and ruin.
const THREE_FAILURE_DOOM: &str = "system = 'mythos-earth'\nspell.failure_insanity = 1\ncaster.insanity_limit = 3\n";

/// Returns a directory with the examples, and `frail.toml`, which has four castings of [`THREE_FAILURE_DOOM`].
fn create_directory() -> TestDirectory {
    let directory = TestDirectory::with_examples();
    directory.write("frail.toml", format!("{THREE_FAILURE_DOOM}plan.casts = 4\n"));
    directory
}

/// Ignores how the text is wrapped and padded.
#[track_caller]
fn assert_lacks(text: &str, phrases: &[&str]) {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(!flat.contains(phrase), "unexpected {phrase:?} in:\n{text}");
    }
}
