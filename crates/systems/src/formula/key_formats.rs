//! The footnote formats of a formula's keys.

use itertools::Itertools;
use spellodds_core::rules::{KeyFormat, KeyValue, Settings};
use spellodds_core::text::{join_list, pluralize};

use super::member_names::is_best_requested;

pub const KEY_FORMATS: &[KeyFormat] = &[
    KeyFormat::new("spell.checks", |s| {
        format!("rolls {}", s.tables("spell.checks").iter().map(|check| format_check(check)).join(", then "))
    }),
    KeyFormat::new("spell.min_secondary", |s| format_acolyte_bound("at least", s.whole("spell.min_secondary"))),
    KeyFormat::new("spell.max_secondary", format_max_secondary),
    KeyFormat::new("spell.secondary_bonus", format_secondary_bonus),
    KeyFormat::new("spell.secondary_bonus_on_diagram", |s| {
        KeyFormat::select_by_flag(s, "spell.secondary_bonus_on_diagram", ["", "acolytes add nothing to the diagram"])
    }),
    KeyFormat::new("spell.secondary_backlash", |s| {
        format!("backlash {} to each acolyte", s.whole::<i64>("spell.secondary_backlash"))
    }),
    KeyFormat::new("spell.failure_damage", |s| format!("{} damage on a failure", s.dice("spell.failure_damage"))),
    KeyFormat::new("caster.level", |s| format!("level {}", s.whole::<i64>("caster.level"))),
    KeyFormat::new("caster.proficiency", |s| format!("proficiency {:+}", s.whole::<i64>("caster.proficiency"))),
    KeyFormat::new("caster.hp", |s| format!("{} HP", s.whole::<i64>("caster.hp"))),
    KeyFormat::new("party.level", |s| format!("level {}", s.whole::<i64>("party.level"))),
    KeyFormat::new("plan.primary", |s| {
        if is_best_requested(s) {
            "led by whoever is best".into()
        } else {
            format!("led by {}", s.text("plan.primary"))
        }
    }),
    KeyFormat::new("secondary", format_secondaries),
    KeyFormat::new("situation.diagram_example", |s| {
        KeyFormat::select_by_flag(s, "situation.diagram_example", ["an example of the diagram is at hand", ""])
    }),
    KeyFormat::new("situation.components_met", |s| {
        KeyFormat::select_by_flag(s, "situation.components_met", ["", "the place or the time is wrong"])
    }),
    KeyFormat::new("situation.paused_rounds", format_pauses),
    KeyFormat::new("situation.chanters", |s| {
        KeyFormat::format_count(s.whole("situation.chanters"), "chanting acolyte") + get_limit_suffix(s)
    }),
    KeyFormat::new("situation.chanter_lapse", |s| {
        format!("a chanter drops out in {} of phases", KeyValue::Chance(s.chance("situation.chanter_lapse")))
    }),
    KeyFormat::new("learn.attempts", |s| {
        format!("up to {}", KeyFormat::format_count(s.whole("learn.attempts"), "attempt"))
    }),
    KeyFormat::new("learn.source", |s| format!("from {}", s.text("learn.source"))),
    KeyFormat::new("rules.successes", |s| {
        format!("successes needed: {}", KeyFormat::format_number(s.whole("rules.successes")))
    }),
    KeyFormat::new("rules.failures", |s| format!("{} ends a casting", format_failures(s.whole("rules.failures")))),
    KeyFormat::new("rules.naturals", |s| {
        KeyFormat::select_by_flag(s, "rules.naturals", ["", "a natural 1 or 20 does nothing"])
    }),
    KeyFormat::new("rules.edition", |s| format!("exhaustion as in the {} rules", s.text("rules.edition"))),
    KeyFormat::new("rules.fright_taints", |s| {
        KeyFormat::select_by_flag(s, "rules.fright_taints", ["", "fright brings no taint"])
    }),
];

fn format_acolyte_bound(comparison: &str, count: i64) -> String {
    if count == 0 { String::new() } else { format!("{comparison} {}", KeyFormat::format_count(count, "acolyte")) }
}

fn format_max_secondary(settings: &Settings) -> String {
    match settings.whole("spell.max_secondary") {
        super::import::UNLIMITED_SECONDARY_COUNT => String::new(),
        // The minimum's clause precedes this one, and has the noun.
        max if settings.whole::<i64>("spell.min_secondary") > 0 => format!("at most {}", KeyFormat::format_number(max)),
        max => format_acolyte_bound("at most", max),
    }
}

fn format_failures(count: i64) -> String {
    if count == 1 { "one failure".into() } else { format!("failing {} times", KeyFormat::format_number(count)) }
}

/// Qualifies a list of secondaries that is shared by spells with different limits.
fn get_limit_suffix(settings: &Settings) -> &'static str {
    if settings.shares_caster() { " where a formula allows" } else { "" }
}

fn format_check(check: &Settings) -> String {
    let dc_offset = match check.whole::<i64>("dc_offset") {
        0 => String::new(),
        offset => format!(" at {offset:+} DC"),
    };
    let diagram = KeyFormat::select_by_flag(check, "diagram", [" for the diagram", ""]);
    let advantage = KeyFormat::select_by_flag(check, "advantage", [" with advantage", ""]);
    format!("{}{diagram}{dc_offset}{advantage}", check.text("roll"))
}

/// `+1 with six acolytes, +2 with nine`.
fn format_secondary_bonus(settings: &Settings) -> String {
    let rows = settings.threshold_table("spell.secondary_bonus", KeyValue::as_integer).0;
    let mut clauses = rows.iter().enumerate().map(|(index, &(threshold, bonus))| {
        let count = if index == 0 {
            KeyFormat::format_count(threshold, "acolyte")
        } else {
            KeyFormat::format_number(threshold)
        };
        format!("{bonus:+} with {count}")
    });
    clauses.join(", ")
}

/// Consecutive identical secondaries are described once, with their count.
fn format_secondaries(settings: &Settings) -> String {
    let secondaries = settings.tables("secondary");
    if secondaries.is_empty() {
        return String::new();
    }
    let runs = secondaries.iter().map(|secondary| format_secondary(secondary)).dedup_with_count();
    let descriptions = runs.map(|(count, description)| match count {
        1 => description,
        _ => format!("{description}, {} times over", KeyFormat::format_number(count as i64)),
    });
    let exceeds_limit = secondaries.len() > settings.whole("spell.max_secondary") && !settings.shares_caster();
    if exceeds_limit || settings.is_set("plan.primary") {
        return format!("in a party with {}", join_list(descriptions, "and"));
    }
    format!("helped by {}{}", join_list(descriptions, "and"), get_limit_suffix(settings))
}

fn format_secondary(secondary: &Settings) -> String {
    let name = secondary.text("name");
    let name = if name.is_empty() { "an acolyte" } else { &name };
    let mut clauses =
        secondary.explicit_values().filter(|(key, _)| key.path != "name").map(|(key, value)| match value {
            KeyValue::Integer(bonus) if key.path == "proficiency" => format!("proficiency {bonus:+}"),
            KeyValue::Integer(level) if key.path == "level" => format!("level {level}"),
            KeyValue::Integer(hp) if key.path == "hp" => format!("{hp} HP"),
            _ => KeyFormat::format_label_and_value(key, value),
        });
    match clauses.join(", ").as_str() {
        "" => name.into(),
        attributes => format!("{name} ({attributes})"),
    }
}

fn format_pauses(settings: &Settings) -> String {
    let pauses =
        settings.integers::<u32>("situation.paused_rounds").into_iter().enumerate().filter(|&(_, rounds)| rounds > 0);
    let clauses = pauses.map(|(index, rounds)| format!("{} before phase {}", pluralize(rounds, "round"), index + 1));
    match join_list(clauses, "and").as_str() {
        "" => String::new(),
        list => format!("a pause of {list}"),
    }
}
