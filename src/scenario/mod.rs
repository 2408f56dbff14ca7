//! Loads and validates scenarios: from files and options to a system under a plan.

pub mod bundled;
mod draft;
mod files;
mod key_path;
mod layers;
mod named_measures;
mod no_effect;
mod partial;
mod party;
mod party_odds;
pub mod rule_tables;
mod syntax;
mod system;
mod validate;
mod validated;

pub use draft::{Draft, KeyAssignment};
pub(crate) use files::read_bytes;
pub use files::{DiskFiles, FileKind, Files, MemoryFiles, decode_text, normalize_path};
pub use key_path::KeyPath;
pub use layers::Layers;
pub use partial::PartialDraft;
pub use party::PARTY_NAME;
pub use system::System;
pub use validated::Scenario;
