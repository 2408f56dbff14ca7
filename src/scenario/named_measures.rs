//! Reads a scenario's `[measures]` into its manual. The studies parse their text.

use spellodds_core::text::quote_input;

use super::syntax::{TomlContent, TomlEntry};
use crate::rules::{ErrorList, KeyKind, KeySchema, NamedMeasure};
use crate::{Error, Result};

/// The name of the table.
pub(super) const MEASURES_TABLE: &str = "measures";
/// The maximum number of named measures in a scenario.
const MAX_MEASURE_COUNT: usize = 100;

/// Returns whether the top-level `entry` is `[measures]`, and not a script's own table of that name.
pub(super) fn is_measures_table(entry: &TomlEntry, keys: &KeySchema) -> bool {
    entry.name == MEASURES_TABLE && !keys.has_table(MEASURES_TABLE)
}

/// Adds each valid entry of `table` to `measures`, replacing one of the same name. The error lists the invalid ones.
pub(super) fn merge_measures(table: &TomlEntry, measures: &mut Vec<NamedMeasure>) -> Result<()> {
    let TomlContent::Table(entries) = &table.value.content else {
        return Err(Error::input("`measures` is a table of named measures, not a value")
            .with_location(&table.location)
            .with_advice("write [measures], and below it lines such as clean = \"success and not backlash\""));
    };
    let mut errors = ErrorList::default();
    for entry in entries {
        let Some(measure) = errors.record(read_measure(entry)) else { continue };
        if let Some(index) = measures.iter().position(|earlier| earlier.name == measure.name) {
            measures[index] = measure;
        } else if measures.len() < MAX_MEASURE_COUNT {
            measures.push(measure);
        } else {
            let message = format!("[measures] is past the limit of {MAX_MEASURE_COUNT} measures");
            return Err(Error::input(message).with_location(&entry.location));
        }
    }
    errors.into_result()
}

fn read_measure(entry: &TomlEntry) -> Result<NamedMeasure> {
    let subject = format!("the measure {}", quote_input(&entry.raw_name));
    let location = entry.value.location.clone();
    let text = KeyKind::Text
        .parse_value(entry.value.as_text(&subject)?)
        .map_err(|cause| Error::input(format!("{subject}: {cause}")).with_location(&location))?;
    Ok(NamedMeasure { name: entry.name.clone(), text: text.to_string(), location })
}
