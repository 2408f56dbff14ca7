//! The initial text of new scenarios, bases and casters.

use std::path::Path;

use spellodds::Result;
use spellodds::rules::KeyValue;
use spellodds::scenario::{Draft, MemoryFiles, System};

use crate::files::toml_edits::{EditOperation, EditTarget, TomlEdit};
use crate::files::virtual_fs::is_system;

pub const DEFAULT_PLAN: &str = "[plan]\ncasts = 3\ndays = 3\n";

fn format_line(key: &str, value: &str) -> String {
    format!("{key} = {}\n", KeyValue::from(value).to_toml())
}

pub fn format_scenario(name: &str, system: &str) -> Result<String> {
    add_starter_values([format_line("name", name), format_line("system", system)].concat(), system, "")
}

pub fn format_script_scenario(name: &str, script_path: &str) -> String {
    format!("{}{}\n{DEFAULT_PLAN}", format_line("name", name), format_line("system", script_path))
}

pub fn format_base(system: &str) -> String {
    format_line("system", system)
}

pub fn format_caster(name: &str, system: &str) -> Result<String> {
    let text = format!("[caster]\n{}", format_line("name", name));
    if is_system(system) { Ok(text) } else { add_starter_values(text, system, "caster.") }
}

/// Adds to `text` the starter values of a built-in `system` whose key paths start with `prefix`.
fn add_starter_values(mut text: String, system: &str, prefix: &str) -> Result<String> {
    let system = System::find(system, &MemoryFiles::default(), Path::new(""), &mut Vec::new())?;
    let mut draft = Draft::new(system.clone(), "the starting scenario");
    for (key, value) in system.manual.starter_values {
        draft.set(key, value)?;
    }
    for (key, value) in draft.settings.explicit_values().filter(|(key, _)| key.path.starts_with(prefix)) {
        text = TomlEdit::new(EditTarget::from_key_path(&key.path), EditOperation::from_value(value)).apply(&text)?;
    }
    Ok(text)
}
