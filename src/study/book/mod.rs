//! `book`: the odds of every spell of a list, for every caster.
//!
//! `import` matches a file's columns to keys and selects the rows that are spells, which gives a [`SpellSheet`].
//! `evaluation` overlays each spell on each [`BookCaster`] and computes a [`SpellResult`], which records the source of
//! every printed value. A [`Book`] holds the results.

mod caster;
mod evaluation;
mod import;
mod preview;
mod table_columns;

pub use caster::BookCaster;
pub(crate) use evaluation::OUTLIER_THRESHOLD;
pub use evaluation::{
    Book, BookOptions, NoOddsReason, Outlier, PrintedValueKind, SourcedValue, SpellIntent, SpellResult, Suggestion,
    SuggestionSearch, ValueSource,
};
pub(crate) use import::join_truncated;
pub use import::{ImportOptions, ListedSpell, SpellSheet, WorksheetInfo, check_spell_list};
pub use preview::{HeadingPreview, PreviewChoice, SpellListPreview};
pub use table_columns::BookColumn;
