//! Footnote sentences: a table's assumptions, caveats and method.

use itertools::{Itertools, MinMaxResult};
use spellodds_core::text::{capitalize, format_heading, format_thousands, pluralize};

use super::document::{Cell, Table};
use super::number_format::{Audience, MISSING_VALUE, Notes, Style};
use crate::engine::{Answer, Method};
use crate::rules::{Caveat, Key, KeyDefault, KeyFormat, KeyValue, Manual, PartyMember, Plan, Settings, SystemKind};
use crate::scenario::Scenario;

/// The keys that only label a scenario, and that a full footnote states. No value depends on them.
const LABEL_PATHS: [&str; 3] = ["spell.name", "spell.time", "caster.name"];
/// The TOML tables that charts and summary tables still state when footnotes are off.
const MINIMAL_TABLES: [&str; 3] = ["plan", "learn", "rules"];

/// The assumptions from one TOML table of a scenario.
#[derive(Clone, PartialEq)]
pub struct FootnoteSection {
    /// The name of the TOML table.
    pub table: String,
    /// The name shown to readers.
    pub title: String,
    /// One clause per key. Never empty.
    pub clauses: Vec<String>,
}

impl FootnoteSection {
    /// Formats the section as `Title: clause, clause.`
    pub fn format_sentence(&self) -> String {
        format!("{}: {}.", self.title, KeyFormat::join_clauses(&self.clauses))
    }
}

/// The inputs from which a footnote's assumptions are derived.
pub struct Assumptions<'a> {
    pub manual: &'a Manual,
    pub settings: &'a Settings,
    pub plan: Option<&'a Plan>,
    /// The paths of the keys to omit, because the table itself shows them.
    pub omitted_paths: &'a [&'a str],
}

impl Assumptions<'_> {
    /// Returns the sections of a footnote at the level `notes`. A short one omits only the labels.
    pub fn build_sections(&self, notes: Notes) -> Vec<FootnoteSection> {
        let mut omitted_paths = self.omitted_paths.to_vec();
        if notes == Notes::Short {
            omitted_paths.extend(LABEL_PATHS);
        }
        let mut sections = Assumptions { omitted_paths: &omitted_paths, ..*self }.describe_all_tables();
        if notes == Notes::None {
            sections.retain(|section| MINIMAL_TABLES.contains(&section.table.as_str()));
        }
        sections
    }

    /// Returns a section for each spell, the caster, the situation, the plan and the house rules.
    fn describe_all_tables(&self) -> Vec<FootnoteSection> {
        let tables = self.manual.keys.iter().map(get_section_table).unique();
        let mut sections: Vec<FootnoteSection> = tables.filter_map(|table| self.describe_table(table)).collect();
        let index = sections.iter().take_while(|section| section.table == "spell").count();
        let spells = self.settings.resolve_spells();
        let named_spells = spells.iter().take(self.settings.spell_names().len());
        sections.splice(index..index, named_spells.filter_map(|spell| self.describe_named_spell(spell)));
        sections.extend(self.settings.members().iter().filter_map(|member| self.describe_member(member)));
        sections
    }

    fn describe_table(&self, table: &str) -> Option<FootnoteSection> {
        // The plan's own description covers its keys, but cannot omit a varied one.
        let is_plan_varied =
            self.manual.keys.iter().any(|key| key.is_shared && self.omitted_paths.contains(&key.path.as_str()));
        let plan = if is_plan_varied { None } else { self.plan };
        let mut clauses = Vec::new();
        if table == "plan" {
            clauses.extend(plan.map(Plan::to_string));
        }
        let keys =
            self.manual.keys.iter().filter(|key| get_section_table(key) == table && !(key.is_shared && plan.is_some()));
        clauses.extend(keys.filter_map(|key| self.describe_key(key, self.settings)));

        let is_caster_varied =
            self.omitted_paths.iter().any(|&path| path.starts_with("caster.") && path != "caster.name");
        if table == "caster" && clauses.is_empty() && !is_caster_varied && self.settings.members().is_empty() {
            clauses = self.describe_default_caster();
        }
        let title = match table {
            "rules" if !self.is_script() => "House rules".into(),
            "learn" => "Learning".into(),
            "spell" if !self.settings.spell_names().is_empty() => "Every spell".into(),
            _ => format_heading(table),
        };
        (!clauses.is_empty()).then(|| FootnoteSection { table: table.into(), title, clauses })
    }

    /// Describes the defaults of the caster's main scalar keys.
    fn describe_default_caster(&self) -> Vec<String> {
        let main_keys = self.manual.keys.iter().filter(|key| key.main && get_section_table(key) == "caster");
        let scalar_keys = main_keys.filter(|key| !matches!(self.settings.get(&key.path), Some(KeyValue::List(_))));
        scalar_keys.filter_map(|key| self.manual.format_key(&key.path, self.settings)).collect()
    }

    /// Describes the keys in which one member of a party differs from the others.
    fn describe_member(&self, member: &PartyMember) -> Option<FootnoteSection> {
        let keys = self.manual.keys.iter().filter(|key| !self.settings.is_set(&key.path) && key.path != "caster.name");
        let keys = keys.filter(|key| member.settings.is_set(&key.path));
        let clauses: Vec<String> = keys.filter_map(|key| self.describe_key(key, &member.settings)).collect();
        (!clauses.is_empty()).then(|| FootnoteSection { table: "caster".into(), title: member.name.clone(), clauses })
    }

    /// Describes the keys that one table of `[spells]` sets.
    fn describe_named_spell(&self, spell: &Settings) -> Option<FootnoteSection> {
        let overrides = self.settings.spell_overrides(spell.spell_id());
        let keys = overrides.explicit_values().map(|(key, _)| key).filter(|key| key.path != "spell.name");
        let clauses: Vec<String> = keys.filter_map(|key| self.describe_key(key, spell)).collect();
        let title = capitalize(&self.settings.spell_label(spell.spell_id()));
        (!clauses.is_empty()).then(|| FootnoteSection { table: "spell".into(), title, clauses })
    }

    fn describe_key(&self, key: &Key, settings: &Settings) -> Option<String> {
        let value = settings.get(&key.path)?;
        let is_default = matches!(&key.default, KeyDefault::Constant(default) if *default == value);
        let is_relevant = match key.split_path().0 {
            "learn" if !settings.has_learning() => false,
            // Readers cannot look up a script's defaults, so they are stated too.
            _ if self.is_script() && !key.is_shared => true,
            "rules" => !is_default,
            _ => settings.is_set(&key.path) && !(is_default && matches!(value, KeyValue::Flag(_))),
        };
        match key.path.as_str() {
            path if !is_relevant || self.omitted_paths.contains(&path) => None,
            "name" | "spell.notes" => None,
            "spell.name" | "caster.name" => Some(value.to_string()).filter(|name| !name.is_empty()),
            path => self.manual.format_key(path, settings),
        }
    }

    fn is_script(&self) -> bool {
        self.manual.kind == SystemKind::Script
    }
}

/// Returns the TOML table whose section states `key`. Top-level keys, such as the secondary casters, go with the caster.
fn get_section_table(key: &Key) -> &str {
    match key.split_path() {
        ("", "name") => "spell",
        ("", _) => "caster",
        (table, _) => table,
    }
}

/// Returns one sentence for each section of the assumptions of `scenario`, omitting the keys at `varied_paths`.
pub fn format_assumptions(scenario: &Scenario, varied_paths: &[&str], style: &Style) -> Vec<String> {
    let assumptions = Assumptions {
        manual: scenario.manual(),
        settings: &scenario.settings,
        plan: Some(&scenario.plan),
        omitted_paths: varied_paths,
    };
    assumptions.build_sections(style.notes).iter().map(FootnoteSection::format_sentence).collect()
}

/// Formats `caveats`. Their advice is for the designer, and a short footnote omits it.
pub fn format_caveats(caveats: impl IntoIterator<Item = Caveat>, style: &Style) -> Vec<String> {
    let includes_advice = style.audience == Audience::Designer && style.notes != Notes::Short;
    let format_caveat = |caveat: Caveat| match caveat.advice {
        Some(advice) if includes_advice => format!("{} {advice}", caveat.point),
        _ => caveat.point,
    };
    caveats.into_iter().map(format_caveat).collect()
}

/// Returns "Exact.", or the trial count and seed of the simulated `answers`.
pub fn format_method<'a>(answers: impl IntoIterator<Item = &'a Answer>) -> String {
    let (exact, sampled): (Vec<&Answer>, Vec<&Answer>) =
        answers.into_iter().partition(|answer| answer.trials.is_none());
    let trials = match sampled.iter().filter_map(|answer| answer.trials).minmax() {
        MinMaxResult::NoElements => return "Exact.".into(),
        MinMaxResult::MinMax(min, max) if min < max => {
            format!("{} to {} trials", format_thousands(min), format_thousands(max))
        }
        MinMaxResult::MinMax(count, _) | MinMaxResult::OneElement(count) => pluralize(count, "trial"),
    };
    let method = if exact.is_empty() { "Simulated" } else { "Partly exact, and partly simulated" };
    let qualifier = if sampled.iter().all(|answer| answer.method == Method::Dice) { " die by die" } else { "" };
    format!("{method}{qualifier}: {trials}, seed {}.", sampled[0].seed.unwrap_or_default())
}

/// Prepends an explanation of missing values to the footnote, if `table` has any that its notes do not explain.
pub fn explain_missing_values(mut table: Table) -> Table {
    let missing_cell = Cell::Numeric(MISSING_VALUE.into(), None);
    let missing_count = table.rows.iter().flatten().filter(|&cell| *cell == missing_cell).count();
    let explained_count = table.notes.iter().filter(|note| note.starts_with("A dash for")).count();
    if missing_count > explained_count {
        table.notes.insert(0, "A dash: not in these rules, or no casting is ever made.".into());
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_footnote(toml: &str, notes: Notes) -> String {
        let scenario = Scenario::parse("test.toml", toml).unwrap();
        format_assumptions(&scenario, &[], &Style { notes, ..Style::default() }).join(" ")
    }

    #[test]
    fn a_short_footnote_omits_only_labels() {
        let unlabelled = "system = 'formula'\nspell.level = 3\nspell.dc = 17\ncaster.bonus = 6\nplan.casts = 2\n";
        let labelled = format!("{unlabelled}spell.name = 'Ward'\nspell.time = '1 hour'\ncaster.name = 'Maud'");
        let short = format_footnote(&labelled, Notes::Short);
        assert_eq!(short, format_footnote(unlabelled, Notes::Full));
        assert!(["level 3", "DC 17", "+6"].iter().all(|clause| short.contains(clause)), "{short}");
        let full = format_footnote(&labelled, Notes::Full);
        assert!(["Ward", "1 hour", "Maud"].iter().all(|label| full.contains(label)), "{full}");
    }

    #[test]
    fn only_the_designers_full_footnote_has_advice() {
        for (audience, notes, expected) in [
            (Audience::Designer, Notes::Full, "One; two. Advice."),
            (Audience::Designer, Notes::Short, "One; two."),
            (Audience::Readers, Notes::Full, "One; two."),
        ] {
            let style = Style { audience, notes, ..Style::default() };
            assert_eq!(format_caveats([Caveat::new("One; two.").advise("Advice.")], &style), [expected]);
        }
    }

    #[test]
    fn a_spells_table_key_is_humanised_but_its_explicit_name_is_not() {
        let toml =
            "system = 'formula'\nspell.level = 1\nspells.ward_of_ash.dc = 9\nspells.b = { name = 'X_1', dc = 8 }";
        let footnote = format_footnote(toml, Notes::Full);
        assert!(footnote.contains("Ward of ash: DC 9.") && footnote.contains("X_1: DC 8."), "{footnote}");
    }
}
