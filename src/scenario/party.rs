//! A party: one scenario whose members each play their plan alone, with independent dice.

use itertools::Itertools;
use spellodds_core::text::{join_list, normalize_name, quote_input};

use super::party_odds::{sum_answers, sum_odds};
use super::{Draft, Scenario};
use crate::engine::{Answer, Odds, Options, OutputSelection};
use crate::rules::{Caveat, ErrorList, PartyMember, Settings, Tallies};
use crate::{Control, Error, Location, Result};

/// The name of a party beside its members.
pub const PARTY_NAME: &str = "Party";
/// The maximum number of members.
const MAX_MEMBER_COUNT: usize = 50;
/// The increment of SplitMix64, which separates the members' seeds from one another and from small seeds.
const SEED_STRIDE: u64 = 0x9E37_79B9_7F4A_7C15;

impl Draft {
    /// Creates the party `name` from `members`, each with its name. They must be distinctly named, and of one system.
    pub fn from_members(name: &str, members: &[(&str, &Draft)]) -> Result<Self> {
        check_members(members)?;
        let party_members =
            members.iter().map(|&(name, draft)| PartyMember { name: name.into(), settings: draft.settings.clone() });
        let Some(mut settings) = Settings::from_members(party_members.collect()) else {
            return Err(Error::input("a party needs casters, but none is given")
                .with_advice(Control::Caster.advice("give a file for each member")));
        };
        settings.set("name", name.into(), &Location::named(name));
        let mut party = members[0].1.clone();
        party.settings = settings;
        Ok(party)
    }

    /// Builds each member, and then the party, whose `model` is that of the first member.
    pub(super) fn build_party(self) -> Result<Scenario> {
        let mut errors = ErrorList::default();
        let mut members = Vec::new();
        for PartyMember { name, settings } in self.settings.members() {
            let mut draft = Draft::new(self.system.clone(), name);
            draft.settings = settings.clone();
            draft.settings.unset("name");
            members.extend(errors.record(draft.build()));
        }
        errors.into_result()?;
        let first_plan = members[0].plan.clone();
        let has_one_plan = members.iter().all(|member| member.plan == first_plan);
        Ok(Scenario {
            name: self.name(),
            model: self.system.build_model(&members[0].settings)?,
            plan: if has_one_plan { first_plan } else { first_plan.mark_differing_by_member() },
            system: self.system,
            settings: self.settings,
            members,
        })
    }
}

fn check_members(members: &[(&str, &Draft)]) -> Result<()> {
    if members.len() > MAX_MEMBER_COUNT {
        return Err(Error::input(format!("the party has {} members; the limit is {MAX_MEMBER_COUNT}", members.len())));
    }
    let advice = Control::Caster.advice("give each caster's file a `name` of its own");
    if let Some((name, _)) = members.iter().duplicates_by(|(name, _)| normalize_name(name)).next() {
        return Err(
            Error::input(format!("two members of the party are named {}", quote_input(name))).with_advice(advice)
        );
    }
    if let Some((name, _)) = members.iter().find(|(name, _)| name.eq_ignore_ascii_case(PARTY_NAME)) {
        let message = format!("a member is named {}, which is the name of the whole party", quote_input(name));
        return Err(Error::input(message).with_advice(advice));
    }
    let systems = members.iter().map(|(_, draft)| &draft.system.manual.title).unique().collect_vec();
    if systems.len() > 1 {
        return Err(Error::input(format!("a party has one system, but its members use {}", join_list(systems, "and"))));
    }
    Ok(())
}

impl Scenario {
    /// Returns whether it is a party, whose tallies are sums over [`Self::members`].
    pub fn is_party(&self) -> bool {
        !self.members.is_empty()
    }

    /// The scenario of each member, under the member's name. Empty unless it is a party.
    pub fn members(&self) -> &[Scenario] {
        &self.members
    }

    /// Returns an error for a party, since `subject` is defined only for one caster.
    pub(super) fn check_not_party(&self, subject: &str) -> Result<()> {
        if self.is_party() {
            return Err(Error::input(format!("{subject} is given for each member only, and not for the party")));
        }
        Ok(())
    }

    /// Computes each member's odds with their own seed, and sums them. Each member gets the full effort for an exact
    /// answer, so that the party is exact wherever each member is, and a share of the default trials.
    pub(super) fn compute_party_odds(&self, requested: OutputSelection, options: &Options) -> Result<Odds> {
        options.add_progress_total(self.members.len() - 1);
        let mut member_odds = Vec::new();
        for (number, member) in (1_u64..).zip(&self.members) {
            let member_options = Options {
                seed: options.seed.wrapping_add(number.wrapping_mul(SEED_STRIDE)),
                trial_effort_fraction: options.trial_effort_fraction / self.members.len() as f64,
                ..options.clone()
            };
            member_odds.push(member.compute_odds(requested, &member_options)?);
        }
        Ok(sum_odds(&member_odds, options.seed))
    }

    /// Sums each member's [`Scenario::solve_by_days`]. Returns `None` if the members' plans differ in length.
    pub(super) fn solve_party_by_days(
        &self,
        day_counts: &[u32],
        requested: OutputSelection,
        options: &Options,
    ) -> Result<Option<Vec<Odds>>> {
        if !self.members.iter().map(|member| member.settings.whole::<u32>("plan.days")).all_equal() {
            return Ok(None);
        }
        let has_one_schedule = self.members.iter().map(|member| member.settings.list("plan.casts")).all_equal();
        let requested = OutputSelection { doom_curve: requested.doom_curve && has_one_schedule, ..requested };
        let mut odds_by_member = Vec::new();
        for member in &self.members {
            let Some(odds) = member.solve_by_days(day_counts, requested, options)? else { return Ok(None) };
            odds_by_member.push(odds);
        }
        let sum_day_count = |index: usize| {
            let answers: Vec<Answer> = odds_by_member.iter().filter_map(|odds| odds[index].exact.clone()).collect();
            Odds { exact: Some(sum_answers(&answers, Tallies::default(), options.seed)), ..Odds::default() }
        };
        Ok(Some((0..day_counts.len()).map(sum_day_count).collect()))
    }

    /// Says what the party's figures are, followed by the members' caveats and any plans of their own.
    pub(super) fn list_party_caveats(&self) -> Vec<Caveat> {
        let names = join_list(self.members.iter().map(|member| &member.name), "and");
        let mut caveats = vec![Caveat::new(format!(
            "The party is {names}, each playing the plan alone. Its tallies are their sums, so a chance is that of anybody."
        ))];
        if !self.members.iter().map(|member| &member.plan).all_equal() {
            let plans = self.members.iter().map(|member| format!("Plan of {}: {}.", member.name, member.plan));
            caveats.extend(plans.map(Caveat::new));
        }
        let member_caveats = self.members.iter().map(Scenario::caveats).collect_vec();
        // A member's own report explains their 0%, which is the party's only if it is every member's.
        let never_succeeds = member_caveats.iter().all(|own| own.iter().any(|caveat| caveat.explains_zero));
        for caveat in member_caveats.iter().flatten().filter(|caveat| never_succeeds || !caveat.explains_zero).unique()
        {
            let owners = self.members.iter().zip(&member_caveats).filter(|(_, own)| own.contains(caveat));
            let owner_names = owners.map(|(member, _)| &member.name).collect_vec();
            caveats.push(if owner_names.len() == self.members.len() {
                caveat.clone()
            } else {
                let point = format!("{}: {}", join_list(owner_names, "and"), caveat.point);
                Caveat { point, ..caveat.clone() }
            });
        }
        caveats
    }
}
