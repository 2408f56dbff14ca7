//! From a [`SpellSheet`](super::SpellSheet) to a [`Book`]: overlays each row on each caster, and computes its odds.

mod error_summary;
mod outliers;
mod overlay;
mod provenance;
mod spell_result;
mod spellbook;
mod suggestion;

pub use outliers::{OUTLIER_THRESHOLD, Outlier};
pub use overlay::NoOddsReason;
pub use provenance::{PrintedValueKind, SourcedValue, ValueSource};
pub use spell_result::SpellResult;
pub use spellbook::{Book, BookOptions};
pub use suggestion::{SpellIntent, Suggestion, SuggestionSearch};
