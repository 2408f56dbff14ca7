//! From decoded rows to a [`SpellSheet`]: finds each worksheet's header, gives each column a role, and classifies each row.

mod aliases;
mod cell_address;
mod cell_parser;
mod column_matcher;
mod column_role;
mod header;
mod header_search;
mod loader;
mod name_markup;
mod notices;
mod row_classifier;
mod sheet;
mod spell_table;

pub(super) use aliases::HeadingAliases;
pub(super) use cell_parser::{apply_cell, find_caster, parse_target};
pub(super) use column_role::{ColumnRole, MatchRank, is_essential_key, is_label_key};
pub(super) use loader::LoadedFile;
pub use loader::{ImportOptions, WorksheetInfo, check_spell_list};
pub(crate) use notices::join_truncated;
pub(super) use sheet::SheetColumn;
pub use sheet::{ListedSpell, SpellSheet};
pub(super) use spell_table::SpellTable;
