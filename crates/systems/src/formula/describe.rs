//! Caveats, and descriptions of the rolls.

use itertools::{Itertools, izip};
use spellodds_core::rules::{Caveat, Rules, Settings};
use spellodds_core::text::{capitalize, format_thousands, humanize_name, join_list, pluralize};

use super::caster::FormulaCaster;
use super::check::AbilityCheck;
use super::check_roll::CheckRoll;
use super::lineup::{MAX_SELECTION_COUNT, SelectionMethod};
use super::member_names::{find_duplicate_name, is_best_requested};
use super::skill::MismatchCause;
use super::{Formula, FormulaState, LearningSource};

impl Formula {
    pub(super) fn list_caveats(&self, settings: &Settings) -> Vec<Caveat> {
        let mut caveats = Vec::from_iter(self.find_impossible_check());
        caveats.extend(self.find_ambiguous_checks(settings));
        caveats.extend(self.find_partial_skill_matches());
        if self.casters[0].hp.is_none() {
            caveats.push(Caveat::new("HP not tracked: Doom and ruin count exhaustion only."));
        }
        caveats.extend(self.list_party_caveats(settings));
        let check_count = self.checks.len();
        let success_count = usize::from(self.required_successes);
        if check_count < success_count {
            let last_check = self.checks[check_count - 1].format_label();
            let message =
                format!("{success_count} successes are needed, so check {check_count}, {last_check}, is repeated.");
            caveats.push(Caveat::new(message));
        } else if check_count > success_count {
            let message = format!("Only the first {success_count} of the {check_count} checks can ever be rolled.");
            caveats.push(Caveat::new(message).advise("`rules.successes` says how many are needed."));
        }
        let phase_count = self.pauses.len();
        if settings.list("situation.paused_rounds").len() > phase_count {
            caveats.push(Caveat::new(format!("A casting has {phase_count} phases, so later pauses do nothing.")));
        }
        caveats
    }

    /// States whose Doom the scorecard counts, who takes part, and how they were chosen.
    fn list_party_caveats(&self, settings: &Settings) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        if self.casters.len() > 1 {
            let caveat = Caveat::new("Doom and ruin are the primary caster's alone, and leave out the secondaries.");
            caveats.push(caveat.advise("`secondary_doom` and `secondary_ruin` count theirs."));
            // A book states each spell's lineup in its derived columns.
            let is_in_book = settings.shares_caster() && settings.spell_names().is_empty();
            if !is_in_book {
                caveats.extend(self.describe_lineup(settings).map(Caveat::new));
            }
        }
        if is_best_requested(settings) {
            let spell = if settings.spell_names().len() > 1 { "the first spell" } else { "a fresh casting" };
            caveats.push(Caveat::new(format!("The primary caster is whoever gives {spell} its best chance.")));
        }
        let (tracked, untracked): (Vec<_>, Vec<_>) = self.casters[1..].iter().partition(|caster| caster.hp.is_some());
        if !tracked.is_empty() && !untracked.is_empty() {
            let names = join_list(untracked.iter().map(|caster| &caster.name), "and");
            caveats.push(Caveat::new(format!("HP not tracked for {names}, whom only exhaustion can kill.")));
        } else if !untracked.is_empty() {
            caveats.push(Caveat::new("The secondaries' HP is not tracked, so only exhaustion can kill them."));
        }
        caveats.extend(self.describe_selection_method().map(Caveat::new));
        if settings.whole::<u32>("situation.chanters") > self.chanter_count && !settings.shares_caster() {
            let message = format!("The spell has room for {}.", pluralize(self.chanter_count, "chanter"));
            caveats.push(Caveat::new(message).advise("`spell.max_secondary` is the limit."));
        }
        if let Some((_, name)) = find_duplicate_name(settings) {
            let message = format!("Two members are named “{name}”, so the later one is numbered.");
            caveats.push(Caveat::new(message).advise("Give each a `name` of their own."));
        }
        caveats
    }

    /// `Zann leads, helped by Maud; the spell has no room for Legrasse.` `None` if everyone has their default role.
    fn describe_lineup(&self, settings: &Settings) -> Option<String> {
        let omitted = join_list(self.iter_secondary_names(false), "or");
        if omitted.is_empty() && !settings.is_set("plan.primary") {
            return None;
        }
        let primary = capitalize(&self.casters[0].name);
        let lineup = match join_list(self.iter_secondary_names(true), "and").as_str() {
            "" => format!("{primary} casts alone"),
            helpers => format!("{primary} leads, helped by {helpers}"),
        };
        Some(if omitted.is_empty() { lineup + "." } else { format!("{lineup}; the spell has no room for {omitted}.") })
    }

    fn describe_selection_method(&self) -> Option<String> {
        match self.selection_method {
            SelectionMethod::Exhaustive => None,
            SelectionMethod::Greedy => Some(format!(
                "There are more than {} selections of helpers, so they were picked greedily, one at a time, and may not be the best.",
                format_thousands(MAX_SELECTION_COUNT as u64)
            )),
            SelectionMethod::ByCheck => Some(
                "The casting is too complex to solve for each selection, so the casters were picked greedily, the best at each check, and may not be the best together.".into(),
            ),
        }
    }

    /// Returns the state at the check after `passed_checks`, in a first casting with no failure and no lapse.
    fn build_ideal_state(&self, passed_checks: u8) -> FormulaState {
        let mut state = FormulaState { passed_checks, completed_phases: passed_checks + 1, ..self.start() };
        self.gather_secondaries(&mut state);
        state
    }

    /// Returns the roller and the roll of each check of a first casting with no failure and no lapse.
    fn list_ideal_rolls(&self) -> impl Iterator<Item = (&FormulaCaster, CheckRoll)> {
        (0..self.required_successes).map(|passed_checks| {
            let (roller_index, roll) = self.select_roller(&self.build_ideal_state(passed_checks));
            (&self.casters[roller_index], roll)
        })
    }

    /// Finds the first check that nobody can pass in a first casting, even in its earliest phase.
    fn find_impossible_check(&self) -> Option<Caveat> {
        (0..self.required_successes).find_map(|passed_checks| {
            let state = self.build_ideal_state(passed_checks);
            let rolls = self.list_rolls(&state).filter(|&(index, _)| state.party[index].is_present);
            let (_, best) = rolls.min_by_key(|(_, roll)| roll.shortfall())?;
            if best.shortfall() <= 0 {
                return None;
            }
            let message = format!(
                "Nobody can pass check {}, {}: the best roll, 20{best}, falls short by {}.",
                passed_checks + 1,
                self.checks[best.check_index].format_label(),
                best.shortfall()
            );
            Some(Caveat { explains_zero: true, ..Caveat::new(message) })
        })
    }

    /// Finds checks such as `Intelligence or Wisdom (Arcana)`, where giving the skill to both would help someone present.
    fn find_ambiguous_checks(&self, settings: &Settings) -> Vec<Caveat> {
        let party = self.build_ideal_state(0).party;
        let alternative_checks: Vec<AbilityCheck> = self.checks.iter().map(AbilityCheck::distribute_skills).collect();
        let alternative_casters = FormulaCaster::read_party(settings, &alternative_checks);
        let mut caveats = Vec::new();
        for (index, check) in self.reachable_checks().iter().enumerate() {
            let helps_someone = izip!(&self.casters, &party).any(|(caster, condition)| {
                let alternative = &alternative_casters[caster.file_index];
                condition.is_present
                    && alternative.casting_options[index].modifier > caster.casting_options[index].modifier
            });
            if helps_someone {
                let skilled_options = check.options.iter().filter(|option| !option.skill.is_empty());
                let skilled_labels = skilled_options.map(|option| &option.label).join(" and ");
                let message = format!("In {}, the skill goes to {skilled_labels} alone.", check.format_label());
                let advice =
                    format!("To give it to each ability, write `{}`.", alternative_checks[index].format_label());
                caveats.push(Caveat::new(message).advise(advice));
            }
        }
        caveats.into_iter().unique().collect()
    }

    /// Finds skills such as `Arcana Cartography`, which do not count for a check of Arcana.
    fn find_partial_skill_matches(&self) -> Vec<Caveat> {
        let mismatches = self.casters.iter().flat_map(|caster| caster.skills.find_mismatches(&self.checks));
        mismatches
            .filter(|mismatch| mismatch.cause == MismatchCause::PartialMatch)
            .map(|mismatch| {
                let skill = humanize_name(mismatch.caster_skill);
                Caveat::new(format!("Skill in “{skill}” does not count for {}.", mismatch.check_label))
                    .advise("If either name is really several skills, put commas between them.")
            })
            .unique()
            .collect()
    }

    pub(super) fn format_learning_time(&self) -> String {
        match self.learning_source {
            LearningSource::Instructions => pluralize(self.learning_hours(), "hour"),
            LearningSource::Research => pluralize(self.learning_hours() / 24, "day"),
        }
    }

    /// Describes learning, each check of a first casting with no failure and no lapse, and the save DCs.
    pub(super) fn describe_first_casting(&self) -> Vec<String> {
        let primary = &self.casters[0];
        let mut lines = Vec::new();
        if self.max_learn_attempts.is_some() {
            let roll = self.select_learning_roll();
            let option = &primary.learning_options[roll.check_index].option.label;
            lines
                .push(format!("Each attempt to learn takes {}, then {option} at {roll}.", self.format_learning_time()));
        }
        for (index, (roller, roll)) in self.list_ideal_rolls().enumerate() {
            let option = &roller.casting_options[roll.check_index].option.label;
            lines.push(format!("Check {}: {} rolls {option} at {roll}.", index + 1, roller.name));
        }
        if self.target_save_bonus.is_some() {
            lines.push(format!("The target saves against DC {}.", primary.save_dc));
        }
        if self.uses_dread {
            lines.push(format!("The save against dread is DC {}.", 10 + self.level));
        }
        lines
    }

    /// `Rolls Arcana at +7 and Religion at +5 against DC 15.` The rollers are named if there are named secondaries.
    pub(super) fn summarize_checks(&self) -> String {
        let rolls = self.list_ideal_rolls().collect_vec();
        let common_dc = rolls.iter().map(|(_, roll)| roll.dc).all_equal_value().ok();
        let clauses = rolls.iter().map(|(roller, _)| &roller.name).unique().map(|name| {
            let roller_rolls = rolls.iter().filter(|(roller, _)| roller.name == *name);
            let phrases = roller_rolls.map(|(roller, roll)| {
                let skill = roller.casting_options[roll.check_index].option.short_label();
                match common_dc {
                    Some(_) => format!("{skill} at {:+}{}", roll.modifier, roll.advantage_suffix()),
                    None => format!("{skill} at {roll}"),
                }
            });
            let subject = if self.casters.len() > 1 { format!("{name} ") } else { String::new() };
            format!("{subject}rolls {}", join_list(phrases.unique(), "and"))
        });
        let clauses = clauses.collect_vec();
        let separator = if clauses.len() > 1 { ", all" } else { "" };
        let dc = common_dc.map(|dc| format!("{separator} against DC {dc}")).unwrap_or_default();
        capitalize(&format!("{}{dc}.", clauses.join("; ")))
    }
}
