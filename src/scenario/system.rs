//! The registry of systems, and the construction of a scenario's rules.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use spellodds_core::text::{normalize_name, quote_input, suggest_names};
use spellodds_models::{
    RulesFactory, RulesInspector, create_built_in_factories, create_script_factory, create_table_factory,
};
use spellodds_script::Script;

use super::bundled;
use super::files::{self, FileKind, Files};
use super::rule_tables::RuleTables;
use crate::engine::Model;
use crate::rules::{ErrorList, KeyValue, Manual, Rules, Settings, SystemKind};
use crate::{Error, Notice, Result, SourceFile};

static BUILT_IN: LazyLock<[Arc<System>; 5]> = LazyLock::new(|| {
    create_built_in_factories()
        .map(|(manual, factory)| Arc::new(System { manual, factory: factory.into(), rule_tables: None }))
});

/// A magic system: its manual, and a constructor for its rules.
pub struct System {
    /// Its keys, tallies and rulings.
    pub manual: Manual,
    factory: Arc<dyn RulesFactory>,
    rule_tables: Option<Arc<RuleTables>>,
}

impl System {
    /// Creates a system. `build_rules` is called with the settings of each spell of a scenario.
    pub fn new<R: Rules>(
        manual: Manual,
        build_rules: impl Fn(&Settings) -> Result<R> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(System { manual, factory: Arc::new(build_rules), rule_tables: None })
    }

    /// Returns the same rules under `manual`, which must have this system's keys and tallies.
    pub fn with_manual(&self, manual: Manual) -> Arc<Self> {
        Arc::new(System { manual, factory: self.factory.clone(), rule_tables: self.rule_tables.clone() })
    }

    /// The five built-in systems.
    pub fn built_in() -> &'static [Arc<System>] {
        &*BUILT_IN
    }

    /// The rule tables that define it, if any do.
    pub fn rule_tables(&self) -> Option<&Arc<RuleTables>> {
        self.rule_tables.as_ref()
    }

    /// Finds the built-in system called `name`, or compiles the rule tables or the script `name` in `directory`.
    pub fn find(name: &str, file_system: &dyn Files, directory: &Path, notices: &mut Vec<Notice>) -> Result<Arc<Self>> {
        let path = directory.join(name);
        match FileKind::from_path(name) {
            Some(FileKind::Script) => {
                let script = Script::new(name, read_script(file_system, &path, notices)?)?;
                let manual = Manual { kind: SystemKind::Script, ..script.manual().clone() };
                Ok(Arc::new(System { manual, factory: create_script_factory(script).into(), rule_tables: None }))
            }
            Some(FileKind::RuleTables | FileKind::Scenario) => {
                let tables = RuleTables::new(name, files::read_source(file_system, &path, notices)?)?;
                let manual = Manual { kind: SystemKind::Script, ..tables.manual().clone() };
                let factory = create_table_factory(tables.clone(), Vec::new()).into();
                Ok(Arc::new(System { manual, factory, rule_tables: Some(tables) }))
            }
            None => Self::find_built_in(name),
        }
    }

    /// Returns whether the file at `path` defines a system. A scenario may be called `house.rules.toml` too, and is
    /// told from rule tables by its `system` or `include`.
    pub(super) fn is_defined_by(file_system: &dyn Files, path: &Path) -> bool {
        if FileKind::from_path(path) != Some(FileKind::RuleTables) {
            return FileKind::is_system(path);
        }
        let source = files::read_source(file_system, path, &mut Vec::new()).ok();
        let document = source.and_then(|source| source.text.parse::<toml::Table>().ok()).unwrap_or_default();
        document.contains_key("cast") || !["system", "include"].iter().any(|key| document.contains_key(*key))
    }

    fn find_built_in(name: &str) -> Result<Arc<Self>> {
        let normalized = normalize_name(name);
        BUILT_IN
            .iter()
            .find(|system| {
                normalize_name(&system.manual.name) == normalized || normalize_name(&system.manual.title) == normalized
            })
            .cloned()
            .ok_or_else(|| {
                Error::input(format!("{} is not a system", quote_input(name))).with_advice(Self::advise_names(name))
            })
    }

    /// Lists the valid system names, starting with the closest match to `name`.
    pub(super) fn advise_names(name: &str) -> String {
        let names: Vec<&str> = BUILT_IN.iter().map(|system| system.manual.name.as_str()).collect();
        format!("{}, or name a .rules.toml file or a .rhai script", suggest_names(name, &names))
    }

    /// Builds the rules of every spell of `settings`. The error lists the errors of all the spells.
    pub(super) fn build_model(&self, settings: &Settings) -> Result<Box<dyn Model>> {
        let model = self.factory.build_model(settings);
        let spells = settings.resolve_spells();
        if model.is_err() || spells.iter().any(|spell| self.check_dice_signs(spell).is_err()) {
            // The engine stops at the first invalid spell, so each is validated again.
            self.collect_errors(&spells).into_result()?;
        }
        model
    }

    /// Builds the rules of one spell from its resolved settings, for queries that need no engine.
    pub(super) fn inspect(&self, spell: &Settings) -> Result<Box<dyn RulesInspector>> {
        spell.check_complete()?;
        self.factory.build_inspector(spell)
    }

    /// Validates each of `spells`. An error in a key that they share is reported for the first only.
    fn collect_errors(&self, spells: &[Settings]) -> ErrorList {
        let errors = spells.iter().flat_map(|spell| {
            let errors = [self.check_dice_signs(spell).err(), self.inspect(spell).err()].into_iter().flatten();
            errors.collect::<ErrorList>().into_vec().into_iter().map(move |error| (spell, error))
        });
        errors
            .unique_by(|(_, error)| (error.key().map(String::from), error.message().to_owned()))
            .map(|(spell, error)| spell.add_spell_context(error))
            .collect()
    }

    /// Rejects dice written as a loss, such as `-1d6`, every total of which only a script would not clamp to 0.
    fn check_dice_signs(&self, settings: &Settings) -> Result<()> {
        if self.manual.kind == SystemKind::Script {
            return Ok(());
        }
        let losses = settings
            .explicit_values()
            .filter(|(_, value)| matches!(value, KeyValue::Dice(roll) if roll.is_written_as_loss()));
        let errors = losses.map(|(key, value)| {
            let message = format!("`{}` is {value}, which is never above 0", key.path);
            settings.error_at(&key.path, message).with_advice("write the amount without a minus sign")
        });
        errors.collect::<ErrorList>().into_result()
    }
}

/// Reads the script at `path`. If there is no such file, and it is an example of an earlier release, returns that.
fn read_script(file_system: &dyn Files, path: &Path, notices: &mut Vec<Notice>) -> Result<Arc<SourceFile>> {
    let is_missing = || file_system.read(path, 0).is_err_and(|error| error.kind() == ErrorKind::NotFound);
    match bundled::find_retired_script(path) {
        Some(text) if is_missing() => {
            let notice = Notice::note("there is no such file, so the earlier example of that name is used");
            notices.push(notice.with_context(path.display()));
            Ok(Arc::new(SourceFile { name: path.display().to_string(), text: text.into() }))
        }
        _ => files::read_source(file_system, path, notices),
    }
}
