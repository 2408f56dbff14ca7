//! Erases the type of a system's rules, so that the rest of the engine is compiled once.

use spellodds_core::rules::{Caveat, Coverage, Plan, Rules, Settings, SpellId, Tallies, Tally};
use spellodds_core::{Location, Result};

use crate::chain::{self, Chain, ExploreOptions, RulesExpander};
use crate::limits::EngineResult;
use crate::options::Options;
use crate::sampling::{self, DirectSampler, Trace, TrialRunner};
use crate::transition::TransitionSystem;

/// The object-safe form of [`Rules`], configured for each spell of a scenario.
pub trait Model: Send + Sync {
    /// Builds the Markov chain of every state that `plan` can reach.
    #[doc(hidden)]
    fn explore_chain(&self, plan: &Plan, explore_options: ExploreOptions<'_>) -> EngineResult<Chain>;

    /// Creates the sampler of the `dice` method.
    #[doc(hidden)]
    fn create_direct_sampler<'a>(&'a self, plan: &'a Plan, requested: Tallies) -> Box<dyn TrialRunner + 'a>;

    /// Runs the trial of `seed`, and records its dice and messages.
    fn record_trace(&self, plan: &Plan, seed: u64) -> Result<Trace>;

    /// Returns the first seed, from `options.seed` up, whose trial raises `tally`. After a fixed amount of work it
    /// returns `Ok(Err(seed_count))`, with the number of seeds tried.
    fn find_seed(&self, plan: &Plan, tally: Tally, options: &Options) -> Result<std::result::Result<u64, u64>>;

    /// See [`Rules::INTERPRETED`].
    fn is_interpreted(&self) -> bool;

    /// Returns the tallies that apply to none of the spells.
    fn inapplicable_tallies(&self) -> Tallies;

    /// Returns the tallies that enlarge the chain of any spell when requested.
    fn costly_tallies(&self) -> Tallies;

    /// Returns the rules' advice on reducing their number of paths.
    fn rewrite_advice(&self) -> Option<String>;

    /// Returns the source that no spell's rules have run so far, or `None` if the rules have no source.
    fn coverage(&self) -> Option<Coverage>;

    /// Returns the rules' caveats. One that applies to only some spells is prefixed with its spell's name.
    fn caveats(&self, settings: &Settings, plan: &Plan) -> Vec<Caveat>;

    /// Returns the rules' descriptions of their rolls, prefixed like the caveats.
    fn describe_rolls(&self) -> Vec<String>;

    /// Returns the size and name of a larger unit for `tally`, if the rules have one.
    fn larger_unit(&self, tally: Tally) -> Option<(u32, &'static str)>;
}

/// The [`Model`] of a `Rules` type: one instance for each spell.
pub struct RulesModel<R> {
    spells: Vec<R>,
    /// The names in prose. Empty if the scenario has only the one unnamed spell.
    spell_names: Vec<String>,
}

impl<R: Rules> RulesModel<R> {
    /// Calls `create_rules` with the settings of each of the scenario's spells.
    pub fn new(settings: &Settings, create_rules: impl Fn(&Settings) -> Result<R>) -> Result<Self> {
        let spell_names = SpellId::all(settings.spell_names().len()).map(|spell| settings.spell_label(spell)).collect();
        let mut model = RulesModel { spells: Vec::new(), spell_names };
        for spell_settings in settings.resolve_spells().iter() {
            let rules = spell_settings.check_complete().and_then(|()| create_rules(spell_settings));
            model.spells.push(rules.map_err(|error| spell_settings.add_spell_context(error))?);
        }
        Ok(model)
    }
}

impl<R: Rules> Model for RulesModel<R> {
    fn explore_chain(&self, plan: &Plan, explore_options: ExploreOptions<'_>) -> EngineResult<Chain> {
        let system = TransitionSystem::new(&self.spells, plan, explore_options.requested);
        chain::explore_chain(&mut RulesExpander::new(system), plan, explore_options)
    }

    fn create_direct_sampler<'a>(&'a self, plan: &'a Plan, requested: Tallies) -> Box<dyn TrialRunner + 'a> {
        Box::new(DirectSampler::new(TransitionSystem::new(&self.spells, plan, requested), requested))
    }

    fn record_trace(&self, plan: &Plan, seed: u64) -> Result<Trace> {
        sampling::record_trace(&self.spells, plan, seed)
    }

    fn find_seed(&self, plan: &Plan, tally: Tally, options: &Options) -> Result<std::result::Result<u64, u64>> {
        sampling::find_seed(&self.spells, plan, tally, options)
    }

    fn is_interpreted(&self) -> bool {
        R::INTERPRETED
    }

    fn inapplicable_tallies(&self) -> Tallies {
        self.spells.iter().map(R::left_out).fold(Tallies::ALL, Tallies::intersection)
    }

    fn costly_tallies(&self) -> Tallies {
        self.spells.iter().map(R::costly_tallies).fold(Tallies::default(), Tallies::union)
    }

    fn rewrite_advice(&self) -> Option<String> {
        self.spells.iter().find_map(R::rewrite_advice)
    }

    fn coverage(&self) -> Option<Coverage> {
        intersect_coverage(self.spells.iter().map(R::coverage).collect::<Option<_>>()?)
    }

    fn caveats(&self, settings: &Settings, plan: &Plan) -> Vec<Caveat> {
        let spell_settings = settings.resolve_spells();
        let by_spell = self.spells.iter().zip(&*spell_settings).map(|(rules, settings)| rules.caveats(settings, plan));
        merge_by_spell(&self.spell_names, by_spell.collect(), |name, caveat| Caveat {
            point: format!("{name}: {}", caveat.point),
            ..caveat
        })
    }

    fn describe_rolls(&self) -> Vec<String> {
        let by_spell = self.spells.iter().map(R::describe_rolls).collect();
        merge_by_spell(&self.spell_names, by_spell, |name, line| format!("{name}: {line}"))
    }

    fn larger_unit(&self, tally: Tally) -> Option<(u32, &'static str)> {
        self.spells[0].display_unit(tally)
    }
}

/// Lists the items that only some spells have, each passed through `add_name`, and then once those that all have.
fn merge_by_spell<T: PartialEq + Clone>(names: &[String], by_spell: Vec<Vec<T>>, add_name: fn(&str, T) -> T) -> Vec<T> {
    let is_shared = |item: &&T| by_spell.iter().all(|items| items.contains(item));
    let mut merged = Vec::new();
    for (name, items) in names.iter().zip(&by_spell) {
        merged.extend(items.iter().filter(|item| !is_shared(item)).map(|item| add_name(name, item.clone())));
    }
    merged.extend(by_spell[0].iter().filter(is_shared).cloned());
    merged
}

/// Keeps the lines and `tally` calls that are unreached for every spell.
fn intersect_coverage(by_spell: Vec<Coverage>) -> Option<Coverage> {
    by_spell.into_iter().reduce(|mut merged, other| {
        merged.unreached_lines.retain(|line| other.unreached_lines.contains(line));
        merged.unreached_tallies.retain(|call| other.unreached_tallies.iter().any(|other| is_same_call(call, other)));
        merged
    })
}

fn is_same_call((tally, location): &(String, Location), (other_tally, other_location): &(String, Location)) -> bool {
    let is_same_location = match (location, other_location) {
        (Location::Span(_, range), Location::Span(_, other_range)) => range == other_range,
        _ => location.to_string() == other_location.to_string(),
    };
    tally == other_tally && is_same_location
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_is_unreached_only_if_no_spell_reaches_it() {
        let create_call = |line: usize| ("doom".to_string(), Location::named(format!("line {line}")));
        let create_coverage = |lines: [usize; 2]| Coverage {
            unreached_lines: lines.into(),
            unreached_tallies: lines.map(create_call).into(),
        };
        let merged = intersect_coverage(vec![create_coverage([3, 5]), create_coverage([5, 8])]).unwrap();
        assert_eq!(merged.unreached_lines, [5]);
        assert!(matches!(&merged.unreached_tallies[..], [call] if is_same_call(call, &create_call(5))));
    }
}
