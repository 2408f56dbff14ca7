//! A validated scenario, and the queries that the engine answers about it.

use std::path::Path;
use std::sync::Arc;

use super::{Draft, System};
use crate::Result;
use crate::engine::{
    self, Answer, BeforeDoom, LimitExceeded, MdpObjective, Model, Odds, Options, OutputSelection, ScenarioMdp,
};
use crate::rules::{BACKLASH, Caveat, DOOM, EXHAUSTION, ErrorList, Manual, Plan, Settings, SpellId, Tallies, Tally};

/// A validated scenario, ready to be evaluated.
pub struct Scenario {
    /// Its name in reports.
    pub name: String,
    /// Its magic system.
    pub system: Arc<System>,
    /// The values of that system's keys.
    pub settings: Settings,
    /// The events of one trial.
    pub plan: Plan,
    /// The system's rules, configured with `settings`. For a party, they are the first member's.
    pub model: Box<dyn Model>,
    /// Empty unless it is a party.
    pub(crate) members: Vec<Scenario>,
}

impl Draft {
    /// Validates the keys against one another and configures the rules. The error lists every failed check.
    pub fn build(self) -> Result<Scenario> {
        if !self.settings.members().is_empty() {
            return self.build_party();
        }
        let model = self.system.build_model(&self.settings);
        let plan = Plan::new(&self.settings, &self.system.manual.gauges);
        let errors: ErrorList = [model.as_ref().err(), plan.as_ref().err()].into_iter().flatten().cloned().collect();
        errors.into_result()?;
        Ok(Scenario {
            name: self.name(),
            system: self.system,
            settings: self.settings,
            plan: plan?,
            model: model?,
            members: Vec::new(),
        })
    }
}

impl Scenario {
    /// Loads the scenario file at `path`, with its includes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Draft::load(path)?.build()
    }

    /// Parses `text` as the TOML file `name`. The files that it references are resolved relative to `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Draft::parse(name, text)?.build()
    }

    /// Its system's keys, tallies and rulings.
    pub fn manual(&self) -> &Manual {
        &self.system.manual
    }

    /// The tallies whose rule is in play.
    pub fn tallies(&self) -> Tallies {
        if self.is_party() {
            return self.members.iter().map(Scenario::tallies).fold(Tallies::default(), Tallies::union);
        }
        self.manual().all_tallies().difference(self.model.inapplicable_tallies())
    }

    /// The attempts and successes of each named spell, which can be requested like any other tally.
    pub fn tallies_by_spell(&self) -> Tallies {
        let spells = SpellId::all(self.settings.spell_names().len());
        spells.flat_map(|spell| [Tally::attempts_of(spell), Tally::successes_of(spell)]).collect()
    }

    /// The assumptions that a report must state.
    pub fn caveats(&self) -> Vec<Caveat> {
        if self.is_party() { self.list_party_caveats() } else { self.model.caveats(&self.settings, &self.plan) }
    }

    /// Describes each roll of a first casting. A party has none, since its members' rolls differ.
    pub fn describe_rolls(&self) -> Vec<String> {
        if self.is_party() { Vec::new() } else { self.model.describe_rolls() }
    }

    /// Summarizes each spell, in file order, in one sentence: `Rolls Arcana at +7 against DC 15.`
    pub fn summarize_spells(&self) -> Vec<Option<String>> {
        let spells = self.settings.resolve_spells();
        spells.iter().map(|spell| self.system.inspect(spell).ok()?.summarize()).collect()
    }

    /// Computes the odds of every tally, with full distributions.
    pub fn odds(&self, options: &Options) -> Result<Odds> {
        self.compute_odds(OutputSelection::with_distributions(self.tallies()), options)
    }

    /// Computes the odds of the `requested` tallies whose rule is in play.
    pub fn compute_odds(&self, requested: OutputSelection, options: &Options) -> Result<Odds> {
        if self.is_party() {
            return self.compute_party_odds(self.restrict_request(requested), options);
        }
        engine::compute_odds(&*self.model, &self.plan, self.restrict_request(requested), options)
            .map_err(|error| error.with_context(&self.name))
    }

    /// Solves the plan truncated to each of `day_counts`, in one pass. `day_counts` must be ascending and at most the
    /// plan's length. Returns `None` if the model exceeds the exact solver's limits.
    pub fn solve_by_days(
        &self,
        day_counts: &[u32],
        requested: OutputSelection,
        options: &Options,
    ) -> Result<Option<Vec<Odds>>> {
        if self.is_party() {
            return self.solve_party_by_days(day_counts, self.restrict_request(requested), options);
        }
        let answers = engine::solve_exact_by_days(
            &*self.model,
            &self.plan,
            day_counts,
            self.restrict_request(requested),
            options,
        )
        .map_err(|error| error.with_context(&self.name))?;
        let to_odds = |exact: Answer| Odds { exact: Some(exact), sampled: None, exceeded_limit: None, coverage: None };
        Ok(answers.map(|answers| answers.into_iter().map(to_odds).collect()))
    }

    /// Computes the mean of `tally` up to and including the first Doom's casting, with the days repeated indefinitely.
    pub fn compute_before_doom(&self, tally: Tally, options: &Options) -> Result<BeforeDoom> {
        self.check_not_party("a figure before the first Doom")?;
        if !self.tallies().contains(DOOM) {
            return Ok(BeforeDoom::Unbounded);
        }
        engine::compute_before_doom(&*self.model, &self.plan, tally, options)
            .map_err(|error| error.with_context(&self.name))
    }

    /// Builds the Markov decision process of the plan. Returns `Ok(Err(limit))` if it exceeds a size limit.
    pub(crate) fn build_best_play(
        &self,
        objective: MdpObjective,
        tallies: Tallies,
        options: &Options,
    ) -> Result<std::result::Result<ScenarioMdp, LimitExceeded>> {
        self.check_not_party("best play")?;
        ScenarioMdp::new(&*self.model, &self.plan, objective, tallies, options)
            .map_err(|error| error.with_context(&self.name))
    }

    /// Removes from `requested` the tallies whose rule is not in play.
    fn restrict_request(&self, requested: OutputSelection) -> OutputSelection {
        let tallies = self.tallies();
        let available = SpellId::all(self.settings.spell_names().len()).fold(tallies, |available, spell| {
            available
                .with_if(tallies.contains(BACKLASH), &[Tally::backlash_of(spell)])
                .with_if(tallies.contains(EXHAUSTION), &[Tally::exhaustion_of(spell)])
        });
        OutputSelection {
            tallies: requested.tallies.intersection(available.union(self.tallies_by_spell())),
            ..requested
        }
    }
}
