//! Keeps the figures in an author's document up to date, and writes tuned values back to their files.
//!
//! A *region* is a command in a comment, its result, and a closing comment. [`build_document`] recomputes every region,
//! and changes no other byte. Nothing here writes a file: each function reads from [`Files`](crate::scenario::Files)
//! and returns the new contents.
//!
//! ```
//! use std::sync::Arc;
//! use spellodds::scenario::MemoryFiles;
//! use spellodds::supplement::build_document;
//!
//! let files = MemoryFiles::from_iter([
//!     ("ward.toml", "system = 'formula'\nspell.level = 1\ncaster.bonus = 8"),
//!     ("ward.md", "The DC is <!-- spellodds tune ward.toml --vary spell.dc --target success=65% -->15<!-- /spellodds -->."),
//! ]);
//! let built = build_document(Arc::new(files), "ward.md".as_ref(), &Default::default())?;
//! assert!(built.document.bytes.ends_with(b"-->17<!-- /spellodds -->."));
//! assert_eq!([&built.changes[0].old, &built.changes[0].new], ["15", "17"]);
//! # Ok::<(), spellodds::Error>(())
//! ```

mod encoded_text;
#[cfg(feature = "arguments")]
mod regions;
mod spell_list;
#[doc(hidden)]
pub mod toml_items;
mod tuning;

#[cfg(feature = "arguments")]
pub use regions::*;
pub use spell_list::{RewrittenList, rewrite_spell_list};
pub use tuning::apply_tuning;
