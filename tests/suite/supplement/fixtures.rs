use std::path::Path;
use std::sync::Arc;

use spellodds::scenario::MemoryFiles;
use spellodds::supplement::{BuiltDocument, build_document};

use crate::support::compute_three_of_five;

pub const SPELL: &str = "system = \"formula\"\n[spell]\nlevel = 1\ndc = 13\n[rules]\nnaturals = false\n";
pub const SUCCESS_COMMAND: &str = "run spell.toml --measure success";
pub const SWEEP_COMMAND: &str = "sweep spell.toml --vary spell.dc=10..12 --measure success";

/// Returns a Markdown or HTML region that holds `content`.
pub fn format_region(command: &str, content: &str) -> String {
    format!("<!-- spellodds {command} -->{content}<!-- /spellodds -->")
}

/// Returns the printed chance of `SPELL` at `dc` and `bonus`, by the binomial formula.
pub fn format_expected_chance(dc: i64, bonus: i64) -> String {
    match 100.0 * compute_three_of_five(dc, bonus) {
        0.0 => "0%".into(),
        100.0 => "100%".into(),
        ..0.5 => "<1%".into(),
        99.5.. => ">99%".into(),
        percent => format!("{}%", percent.round()),
    }
}

/// Builds the document `name` in memory, beside `spell.toml` and `other_files`.
pub fn build_in_memory(name: &str, bytes: &[u8], other_files: &[(&str, &[u8])]) -> spellodds::Result<BuiltDocument> {
    let files = [("spell.toml", SPELL.as_bytes()), (name, bytes)].into_iter().chain(other_files.iter().copied());
    build_document(Arc::new(MemoryFiles::from_iter(files)), Path::new(name), &Default::default())
}

#[track_caller]
pub fn build_text(name: &str, text: &str) -> String {
    let built = build_in_memory(name, text.as_bytes(), &[]).unwrap_or_else(|error| panic!("{error}"));
    String::from_utf8(built.document.bytes).unwrap()
}
