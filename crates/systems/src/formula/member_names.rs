//! The names of a formula's casters: their uniqueness, and the lookup of `plan.primary`.

use itertools::Itertools;
use spellodds_core::Result;
use spellodds_core::rules::Settings;
use spellodds_core::text::{find_closest_match, join_list, normalize_name, quote_input};

use super::caster::FormulaCaster;

/// The value of `plan.primary` that selects the primary by chance of success.
const BEST_KEYWORD: &str = "best";

pub fn is_best_requested(settings: &Settings) -> bool {
    normalize_name(&settings.text("plan.primary")) == BEST_KEYWORD
}

/// Returns the zero-based index and the name of the first secondary who has the name of an earlier caster.
pub fn find_duplicate_name(settings: &Settings) -> Option<(usize, String)> {
    let secondaries = settings.tables("secondary");
    let names = [settings.text("caster.name")].into_iter().chain(secondaries.iter().map(|entry| entry.text("name")));
    let explicit_names = names.enumerate().filter(|(_, name)| !name.trim().is_empty());
    let (file_index, name) = explicit_names.duplicates_by(|(_, name)| normalize_name(name)).next()?;
    Some((file_index - 1, name.trim().into()))
}

/// Rejects a repeated name, unless the secondaries are interchangeable acolytes: none has `hp` or `level`, and
/// neither `plan.primary` nor `party.level` is set. Those are numbered instead.
pub fn check_unique_names(settings: &Settings) -> Result<()> {
    let Some((index, name)) = find_duplicate_name(settings) else { return Ok(()) };
    let are_individuals = settings.is_set("plan.primary")
        || settings.is_set("party.level")
        || settings.tables("secondary").iter().any(|entry| entry.is_set("hp") || entry.is_set("level"));
    if !are_individuals {
        return Ok(());
    }
    let message = format!("two members of the party are named {}", quote_input(&name));
    Err(settings.error_at_entry("secondary", index, "name", message).with_advice("give each a `name` of their own"))
}

/// Returns the index into `casters` of the one whom `plan.primary` names, which is 0 if it is blank or not set.
pub fn find_named_primary(settings: &Settings, casters: &[FormulaCaster]) -> Result<usize> {
    let input = settings.text("plan.primary");
    let normalized = normalize_name(&input);
    if let Some(index) = casters.iter().position(|caster| normalize_name(&caster.name) == normalized) {
        return Ok(index);
    }
    if ["", "caster"].contains(&normalized.as_str()) {
        return Ok(0);
    }
    let choices = casters.iter().map(|caster| caster.name.as_str()).chain([BEST_KEYWORD]);
    let normalized_choices = choices.clone().map(normalize_name).collect_vec();
    let closest = find_closest_match(&input, normalized_choices.iter().map(String::as_str));
    let guess = choices.clone().find(|name| closest == Some(&normalize_name(name)));
    let guess = guess.map(|name| format!("did you mean {}? ", quote_input(name)));
    let message = format!("`plan.primary` is {}, but no member of the party has that name", quote_input(&input));
    let advice = format!("{}Give {}", guess.unwrap_or_default(), join_list(choices.map(quote_input), "or"));
    Err(settings.error_at("plan.primary", message).with_advice(advice))
}
