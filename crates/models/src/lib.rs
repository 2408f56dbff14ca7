//! Instantiates the generic engine for each system's rules, behind `dyn Model`.
//!
//! Rust compiles generic code in the crate that instantiates it. Doing so here lets the test and page profiles
//! optimise these hot loops without optimising the root crate.

use std::sync::Arc;

use spellodds_core::Result;
use spellodds_core::rules::{KeyRef, Manual, NoEffect, Plan, Rules, Settings};
use spellodds_engine::{Model, RulesModel};
use spellodds_script::tables::{RowId, RuleTables, TableRules};
use spellodds_script::{Script, ScriptRules};
use spellodds_systems::{cthulhu, emergency, flux, formula, mythos_earth};

/// Returns the manual and factory of each built-in system, in display order.
#[inline(never)]
pub fn create_built_in_factories() -> [(Manual, Box<dyn RulesFactory>); 5] {
    [
        (formula::build_manual(), Box::new(formula::Formula::new)),
        (mythos_earth::build_manual(), Box::new(mythos_earth::MythosEarth::new)),
        (flux::build_manual(), Box::new(flux::Flux::new)),
        (cthulhu::build_manual(), Box::new(cthulhu::Cthulhu::new)),
        (emergency::build_manual(), Box::new(emergency::Emergency::new)),
    ]
}

/// Returns the factory of a compiled script.
#[inline(never)]
pub fn create_script_factory(script: Arc<Script>) -> Box<dyn RulesFactory> {
    Box::new(move |settings: &Settings| ScriptRules::new(&script, settings))
}

/// Returns the factory of rule tables. See [`TableRules::new`] for `counted_rows`.
#[inline(never)]
pub fn create_table_factory(tables: Arc<RuleTables>, counted_rows: Vec<RowId>) -> Box<dyn RulesFactory> {
    Box::new(move |settings: &Settings| TableRules::new(&tables, settings, &counted_rows))
}

/// A type-erased constructor of [`Rules`].
pub trait RulesFactory: Send + Sync {
    /// Builds the rules of every spell of the scenario `settings`, for the engine.
    fn build_model(&self, settings: &Settings) -> Result<Box<dyn Model>>;

    /// Builds the rules of one spell from its resolved settings, which must be complete.
    fn build_inspector(&self, spell: &Settings) -> Result<Box<dyn RulesInspector>>;
}

impl<R: Rules, F: Fn(&Settings) -> Result<R> + Send + Sync> RulesFactory for F {
    fn build_model(&self, settings: &Settings) -> Result<Box<dyn Model>> {
        Ok(Box::new(RulesModel::new(settings, self)?))
    }

    fn build_inspector(&self, spell: &Settings) -> Result<Box<dyn RulesInspector>> {
        Ok(Box::new(self(spell)?))
    }
}

/// The dyn-compatible subset of [`Rules`] that the engine does not use.
pub trait RulesInspector {
    /// See [`Rules::summarize`].
    fn summarize(&self) -> Option<String>;

    /// See [`Rules::explain_no_effect`].
    fn explain_no_effect(&self, settings: &Settings, plan: &Plan, key: KeyRef<'_>) -> Option<NoEffect>;
}

impl<R: Rules> RulesInspector for R {
    fn summarize(&self) -> Option<String> {
        Rules::summarize(self)
    }

    fn explain_no_effect(&self, settings: &Settings, plan: &Plan, key: KeyRef<'_>) -> Option<NoEffect> {
        Rules::explain_no_effect(self, settings, plan, key)
    }
}
