//! The static description of a system, from which `new`, `rules`, the schema and the page's form are generated.

use std::sync::Arc;

use super::{
    BACKLASH, CauseInfo, DOOM, Gauge, Key, KeyFormat, KeyKind, KeySchema, Plan, Settings, SpellListFormat, Tallies,
    Tally, TallyInfo,
};
use crate::text::{normalize_name, quote_input, suggest_names};
use crate::{Error, Location, Result};

/// Where a system's rules are defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SystemKind {
    /// In spellodds itself.
    BuiltIn,
    /// In a user's script.
    Script,
    /// In another Rust crate.
    Custom,
}

/// One entry of a scenario's `[measures]`.
#[derive(Clone, Debug)]
pub struct NamedMeasure {
    /// The normalized name.
    pub name: String,
    /// The measure, not yet parsed.
    pub text: String,
    /// The location of `text`.
    pub location: Location,
}

/// A system's keys, tallies and rulings.
#[derive(Clone, Debug)]
pub struct Manual {
    /// The value of a scenario's `system`.
    pub name: String,
    /// The name in reports.
    pub title: String,
    /// Where its rules are defined.
    pub kind: SystemKind,
    /// How it plays, in a few sentences.
    pub summary: &'static str,
    /// Its keys.
    pub keys: Arc<KeySchema>,
    /// Its tallies, indexed by [`Tally`].
    pub tallies: Vec<TallyInfo>,
    /// The state values that a plan can bound.
    pub gauges: Vec<Gauge>,
    /// The tally that best represents the cost of casting.
    pub main_cost: Tally,
    /// Interpretations made where the rule text is silent or ambiguous.
    pub rulings: &'static [&'static str],
    /// Facts from the base game that the rule text assumes.
    pub base_game: &'static [&'static str],
    /// The rules that are omitted.
    pub not_modelled: &'static str,
    /// The key paths and values of a new scenario, as `Draft::set` takes them.
    pub starter_values: &'static [(&'static str, &'static str)],
    /// The format of its spell lists.
    pub spell_list: &'static SpellListFormat,
    /// Footnote formats for the keys whose label and value do not read well.
    pub key_formats: &'static [KeyFormat],
    /// The measures that the scenario names. Empty in a system's own manual.
    pub measures: Vec<NamedMeasure>,
}

impl Manual {
    /// The tables of a scenario, in the order that files list them.
    pub const TABLES: [&str; 7] = ["spell", "caster", "party", "situation", "plan", "learn", "rules"];

    /// Creates a manual with no prose, a spell list column for each key, and backlash as the main cost.
    pub fn new(name: &str, keys: Vec<Key>, tallies: Vec<TallyInfo>, gauges: Vec<Gauge>) -> Self {
        Manual {
            name: name.into(),
            title: name.into(),
            kind: SystemKind::Custom,
            summary: "",
            keys: Self::merge_keys(keys, &gauges),
            tallies,
            gauges,
            main_cost: BACKLASH,
            rulings: &[],
            base_game: &[],
            not_modelled: "",
            starter_values: &[],
            spell_list: &SpellListFormat::DEFAULT,
            key_formats: &[],
            measures: Vec::new(),
        }
    }

    /// Merges `system_keys` with the label keys, the plan keys and the bounds of `gauges`, grouped by table.
    pub fn merge_keys(system_keys: impl IntoIterator<Item = Key>, gauges: &[Gauge]) -> Arc<KeySchema> {
        let mut keys = vec![
            Key::new("name", KeyKind::Text, "What reports call the scenario; the file's name unless given"),
            Key::new("spell.name", KeyKind::Text, "A label").main(),
            Key::new("spell.time", KeyKind::Text, "A label: the casting time as printed").called("casting time"),
            Key::new("spell.notes", KeyKind::Text, "A label"),
            Key::new("caster.name", KeyKind::Text, "A label").main(),
        ];
        keys.extend(Plan::declare_keys());
        keys.extend(gauges.iter().flat_map(Gauge::declare_bound_keys));
        keys.extend(system_keys);
        keys.sort_by_key(|key| {
            let table_index = Self::TABLES.iter().position(|&table| table == key.split_path().0);
            (key.path != "name", table_index.unwrap_or(usize::MAX))
        });
        KeySchema::new(keys)
    }

    /// The tallies that the system has a rule for.
    pub fn all_tallies(&self) -> Tallies {
        (0..)
            .map(Tally)
            .zip(&self.tallies)
            .filter(|(_, info)| info.description.is_some())
            .map(|(tally, _)| tally)
            .collect()
    }

    /// Declares the causes of a Doom, in the order of their [`CauseId`](super::CauseId)s.
    pub fn with_causes(mut self, causes: impl IntoIterator<Item = CauseInfo>) -> Self {
        if let Some(doom) = self.tallies.get_mut(DOOM.index()) {
            doom.causes = causes.into_iter().collect();
        }
        self
    }

    /// The causes of a Doom, indexed by [`CauseId`](super::CauseId).
    pub fn causes(&self) -> &[CauseInfo] {
        self.tallies.get(DOOM.index()).map_or(&[], |doom| &doom.causes)
    }

    /// The name of `tally` in options and exported data.
    pub fn tally_name(&self, tally: Tally) -> &str {
        &self.tallies[tally.index()].name
    }

    /// The players' term for `tally`, as it reads in a sentence.
    pub fn tally_label(&self, tally: Tally) -> &str {
        &self.tallies[tally.index()].label
    }

    /// Finds the tally called `name`. The scorecard's names resolve even where the system has no such rule.
    pub fn find_tally(&self, name: &str) -> Result<Tally> {
        let normalized = normalize_name(name);
        if let Some(index) = self.tallies.iter().position(|info| info.name == normalized) {
            return Ok(Tally(index as u8));
        }
        let names: Vec<&str> = self.all_tallies().iter().map(|tally| self.tally_name(tally)).collect();
        Err(Error::input(format!("{} has no tally {}", self.name, quote_input(name)))
            .with_advice(suggest_names(name, &names)))
    }

    /// Formats the effective value of the key at `path` as a footnote's clause. `None` if there is nothing to state.
    pub fn format_key(&self, path: &str, settings: &Settings) -> Option<String> {
        let (_, key) = self.keys.find(path)?;
        let value = settings.get(path)?;
        let plan_formats = if key.is_shared { KeyFormat::PLAN } else { &[] };
        let clause =
            if let Some(format) = self.key_formats.iter().chain(plan_formats).find(|format| format.path == path) {
                (format.formatter)(settings)
            } else if let Some((gauge, comparison)) = self.find_bounded_gauge(key) {
                format!("casting only while {} is {comparison} {value}", gauge.label)
            } else {
                KeyFormat::format_label_and_value(key, &value)
            };
        (!clause.is_empty()).then_some(clause)
    }

    /// If `key` is a bound, returns its gauge and `at least` or `at most`.
    fn find_bounded_gauge(&self, key: &Key) -> Option<(&Gauge, &'static str)> {
        if !key.is_shared {
            return None;
        }
        self.gauges.iter().find_map(|gauge| {
            let index = gauge.bound_paths().iter().position(|path| *path == key.path)?;
            Some((gauge, ["at least", "at most"][index]))
        })
    }
}
