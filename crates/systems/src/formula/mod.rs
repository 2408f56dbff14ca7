//! Formula casting: three successes before three failures, with backlash either way.

mod caster;
mod check;
mod check_roll;
mod describe;
mod fresh_casting;
mod hit_points;
mod import;
mod key_formats;
mod lineup;
mod manual;
mod member_names;
mod no_effect;
mod resolution;
mod setup;
mod skill;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;
use spellodds_core::rules::{ATTEMPTS, Dice, Keep, Roll, Rules, Tallies, Tally, Then, ThresholdTable, Throw};
use spellodds_core::rules::{Caveat, KeyRef, NoEffect, Plan, Settings};
use spellodds_core::text::pluralize;

use crate::common::describe_result;
use crate::macros::keywords;
use caster::{CasterCondition, FormulaCaster};
use check::AbilityCheck;
use check_roll::CheckRoll;
use hit_points::{HitPoints, SecondaryHpModel};
use lineup::SelectionMethod;
pub use manual::build_manual;
use manual::{CHECKS, DAMAGE, DREAD, FRIGHTENED, PHASES, RESISTED, SECONDARY_DAMAGE, TOOK_EFFECT};
use manual::{LEARN_ATTEMPTS, LEARN_HOURS, LEARNED, SECONDARY_DOOM, SECONDARY_RUIN};

keywords!(PauseRule { Penalty = "penalty", Free = "free", Fatal = "fatal" });
keywords!(LearningSource { Instructions = "instructions", Research = "research" });
keywords!(Edition { Of2014 = "2014", Of2024 = "2024" });

/// The number of secondaries who roll their lapse in one call during exploration, where their paths multiply.
const LAPSES_PER_CALL: usize = 3;

/// The rules of formula casting, configured for one spell.
pub struct Formula {
    level: u32,
    dc: i32,
    checks: Vec<AbilityCheck>,
    min_secondary: u32,
    max_secondary: u32,
    secondary_bonus: ThresholdTable<i32>,
    secondary_bonus_on_diagram: bool,
    pause_rule: PauseRule,
    backlash: Roll,
    secondary_backlash: u32,
    backlash_exhaustion: u8,
    failure_damage: Roll,
    failure_exhaustion: u8,
    fright_days: u16,
    /// The primary caster, followed by the named secondaries.
    casters: Vec<FormulaCaster>,
    /// For each of `casters`, whether this spell takes them. The primary is always taken.
    is_selected: Vec<bool>,
    selection_method: SelectionMethod,
    /// `None` if no secondary has HP.
    secondary_hp_model: Option<SecondaryHpModel>,
    components_met: bool,
    /// One for each phase, of which there are `required_successes + max_failures - 1`.
    pauses: Vec<Pause>,
    /// The number of chanters who begin each casting.
    chanter_count: u32,
    chanter_lapse_chance: f64,
    /// The indices into `casters` of the selected secondaries whose chance of a lapse is above 0.
    lapsing_secondaries: Vec<u8>,
    target_save_bonus: Option<i32>,
    max_learn_attempts: Option<u16>,
    learning_source: LearningSource,
    required_successes: u8,
    max_failures: u8,
    carries_naturals: bool,
    edition: Edition,
    uses_dread: bool,
    fright_taints: bool,
}

/// The pause before a phase.
#[derive(Clone, Copy)]
struct Pause {
    rounds: u32,
    /// What this pause and the earlier ones add to the phase's DC.
    dc_penalty: i32,
}

/// The party's state between calls.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FormulaState {
    /// Indexed like `Formula::casters`.
    party: SmallVec<CasterCondition, 4>,
    /// The primary's HP, or 0 if HP is not tracked.
    hp: u32,
    /// Indexed like `party[1..]`. Empty if no secondary has HP.
    secondary_hp: Box<[HitPoints]>,
    /// The castings made today, if [`SecondaryHpModel`] counts them.
    daily_casting_count: u8,
    chanter_count: u32,
    failed_learn_attempts: u16,
    completed_phases: u8,
    passed_checks: u8,
    stage: FormulaStage,
}

/// The next step of a casting.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum FormulaStage {
    Ready,
    Pause,
    /// The first `rolled_count` of `lapsing_secondaries` have rolled in this phase.
    Lapses {
        rolled_count: u8,
    },
    Check,
    /// The first `resolved_count` named secondaries have suffered the consequences.
    Resolution {
        is_success: bool,
        resolved_count: u8,
    },
}

impl FormulaState {
    #[inline(always)]
    fn count_present_secondaries(&self) -> u32 {
        self.party[1..].iter().filter(|secondary| secondary.is_present).count() as u32 + self.chanter_count
    }

    /// Moves to the resolution, and clears the fields that only checks read.
    #[inline]
    fn end_phases(&mut self, is_success: bool) -> Then {
        self.stage = FormulaStage::Resolution { is_success, resolved_count: 0 };
        self.completed_phases = 0;
        self.passed_checks = 0;
        self.clear_naturals();
        Then::NextStep
    }

    #[inline]
    fn clear_naturals(&mut self) {
        self.party.iter_mut().for_each(|caster| caster.carried_natural = Keep::Only);
    }
}

impl Formula {
    fn begin_casting(&self, state: &mut FormulaState, dice: &mut impl Dice) -> Then {
        if self.casters[0].hp.is_some() && state.hp == 0 {
            dice.say(|| format!("Skipped: {} is down until the long rest", self.casters[0].name));
            return Then::Skip;
        }
        dice.tally(ATTEMPTS);
        self.start_phases(state, dice)
    }

    /// A casting fails before its first phase if the components are not met, or there are too few secondaries.
    #[inline(always)]
    fn start_phases(&self, state: &mut FormulaState, dice: &mut impl Dice) -> Then {
        self.gather_secondaries(state);
        if !self.components_met || state.count_present_secondaries() < self.min_secondary {
            let reason =
                if self.components_met { "There are too few secondaries" } else { "The place or time is wrong" };
            dice.say(|| reason.into());
            return state.end_phases(false);
        }
        self.apply_pause(state, dice)
    }

    /// Marks as present the selected secondaries who have neither fallen nor died, and the chanters.
    #[inline(always)]
    fn gather_secondaries(&self, state: &mut FormulaState) {
        for (secondary, &is_selected) in state.party.iter_mut().zip(&self.is_selected).skip(1) {
            secondary.is_present = is_selected && secondary.is_alive() && !secondary.has_fallen;
        }
        state.chanter_count = self.chanter_count;
    }

    /// Step 1 of a phase: a fatal pause fails the casting. `pauses` holds the penalty of any other.
    #[inline(always)]
    fn apply_pause(&self, state: &mut FormulaState, dice: &mut impl Dice) -> Then {
        let paused_rounds = self.pauses[usize::from(state.completed_phases)].rounds;
        if paused_rounds > 0 {
            dice.say(|| {
                format!("Phase {}: paused for {}", state.completed_phases + 1, pluralize(paused_rounds, "round"))
            });
            if self.pause_rule == PauseRule::Fatal {
                return state.end_phases(false);
            }
        }
        self.roll_secondary_lapses(0, state, dice)
    }

    /// Step 2: the named secondaries after the first `rolled_count`, and then the chanters, roll their lapses. The
    /// casting fails if too few remain.
    #[inline(always)]
    fn roll_secondary_lapses(&self, rolled_count: usize, state: &mut FormulaState, dice: &mut impl Dice) -> Then {
        let phase = state.completed_phases + 1;
        let remaining = &self.lapsing_secondaries[rolled_count..];
        let batch = if dice.is_enumerating() { &remaining[..remaining.len().min(LAPSES_PER_CALL)] } else { remaining };
        for index in batch.iter().map(|&index| usize::from(index)) {
            let condition = &mut state.party[index];
            if condition.is_present && self.casters[index].roll_lapse(phase, dice) {
                condition.is_present = false;
                condition.carried_natural = Keep::Only;
            }
        }
        let chanters_roll = state.chanter_count > 0 && self.chanter_lapse_chance > 0.0;
        if dice.is_enumerating() && (batch.len() < remaining.len() || chanters_roll && !batch.is_empty()) {
            state.stage = FormulaStage::Lapses { rolled_count: (rolled_count + batch.len()) as u8 };
            return Then::Continue;
        }
        if chanters_roll {
            state.chanter_count -= dice.count_successes(state.chanter_count, self.chanter_lapse_chance);
            dice.say(|| format!("Phase {phase}: {} still chanting", state.chanter_count));
        }
        if state.count_present_secondaries() < self.min_secondary {
            return state.end_phases(false);
        }
        state.stage = FormulaStage::Check;
        if dice.is_enumerating() && (chanters_roll || !batch.is_empty()) {
            Then::Continue
        } else {
            self.complete_phase(state, dice)
        }
    }

    /// The primary's lapse, then step 3: a check, if successes are still needed. The last allowed failure ends the
    /// casting at once, but after the last success the remaining phases still run.
    #[inline(always)]
    fn complete_phase(&self, state: &mut FormulaState, dice: &mut impl Dice) -> Then {
        let primary = &self.casters[0];
        if primary.lapse_chance > 0.0 && primary.roll_lapse(state.completed_phases + 1, dice) {
            return state.end_phases(false);
        }
        dice.tally(PHASES);
        state.completed_phases += 1;
        if state.passed_checks < self.required_successes {
            self.roll_check(state, dice);
        } else {
            dice.say(|| format!("Phase {}: no check is needed", state.completed_phases));
        }
        let has_succeeded = state.passed_checks == self.required_successes;
        if has_succeeded {
            state.clear_naturals();
        }
        let is_last_phase = usize::from(state.completed_phases) == self.pauses.len();
        if is_last_phase || !has_succeeded && state.completed_phases - state.passed_checks == self.max_failures {
            return state.end_phases(has_succeeded);
        }
        state.stage = FormulaStage::Pause;
        Then::NextStep
    }

    /// Rolls the first check not yet passed. A kept 1 or 20 is carried to the roller's next check.
    #[inline(always)]
    fn roll_check(&self, state: &mut FormulaState, dice: &mut impl Dice) {
        let (roller_index, roll) = self.select_roller(state);
        let carry =
            |face: u32| Keep::from_advantage(self.carries_naturals & (face == 20), self.carries_naturals & (face == 1));
        let face = dice.throw(Throw::Die(20, roll.keep), |face| (roll.passes(face), carry(face)));
        dice.say(|| {
            let roller = &self.casters[roller_index];
            let option = &roller.casting_options[roll.check_index].option.label;
            let result = describe_result(roll.passes(face));
            let natural = match carry(face) {
                Keep::Only => "",
                Keep::Higher => "; a natural 20 gives them advantage on their next check",
                Keep::Lower => "; a natural 1 gives them disadvantage on their next check",
            };
            format!("Phase {}: {} rolls {option}, {face}{roll}, {result}{natural}", state.completed_phases, roller.name)
        });
        dice.tally(CHECKS);
        state.party[roller_index].carried_natural = carry(face);
        state.passed_checks += u8::from(roll.passes(face));
    }

    /// Returns the index and the roll of whoever present is likeliest to pass. A tie goes to the lowest index.
    #[inline(always)]
    fn select_roller(&self, state: &FormulaState) -> (usize, CheckRoll) {
        let mut best = (0, CheckRoll::new(0, 0, 0, false, false));
        let mut best_chance = -1;
        for (index, roll) in self.list_rolls(state) {
            if state.party[index].is_present & (roll.chance_in_400() > best_chance) {
                best = (index, roll);
                best_chance = roll.chance_in_400();
            }
        }
        best
    }

    /// Iterates over the party's indices, each with that caster's roll for the first check not yet passed.
    #[inline(always)]
    fn list_rolls(&self, state: &FormulaState) -> impl Iterator<Item = (usize, CheckRoll)> {
        let check_index = usize::from(state.passed_checks).min(self.checks.len() - 1);
        let AbilityCheck { is_diagram, dc_offset, has_advantage, .. } = self.checks[check_index];
        let dc = self.dc + dc_offset + self.pauses[usize::from(state.completed_phases) - 1].dc_penalty;
        let gets_help = !is_diagram || self.secondary_bonus_on_diagram;
        let help = if gets_help {
            self.secondary_bonus.look_up_or_default(state.count_present_secondaries().into())
        } else {
            0
        };

        let rolls = self.casters.iter().zip(&state.party).map(move |(caster, condition)| {
            // `|` and `&` avoid branches on random conditions, which the CPU mispredicts.
            let is_frightened = condition.fright_days > 0;
            let taint = if is_diagram { 0 } else { caster.taint.max((is_frightened & self.fright_taints).into()) };
            let (exhaustion_hinders, exhaustion_penalty) = match self.edition {
                Edition::Of2014 => (condition.exhaustion > 0, 0),
                Edition::Of2024 => (false, 2 * i32::from(condition.exhaustion)),
            };
            let modifier = caster.casting_options[check_index].modifier + taint + help - exhaustion_penalty;
            let advantage = (condition.carried_natural == Keep::Higher) | has_advantage;
            let disadvantage = (condition.carried_natural == Keep::Lower) | is_frightened | exhaustion_hinders;
            CheckRoll::new(check_index, modifier, dc, advantage, disadvantage)
        });
        rolls.enumerate()
    }

    /// Returns the primary's roll for the listed check that they are likeliest to pass. A tie goes to the first.
    #[inline]
    fn select_learning_roll(&self) -> CheckRoll {
        let rolls =
            self.checks.iter().zip(&self.casters[0].learning_options).enumerate().map(|(index, (check, option))| {
                CheckRoll::new(index, option.modifier, self.dc + check.dc_offset, check.has_advantage, false)
            });
        rolls.min_by_key(|roll| -roll.chance_in_400()).expect("`spell.checks` has at least one entry")
    }

    /// An attempt takes 4 hours a level from instructions, and 10 days a level by research.
    #[inline]
    fn learning_hours(&self) -> u32 {
        self.level * if self.learning_source == LearningSource::Research { 240 } else { 4 }
    }
}

impl Rules for Formula {
    type State = FormulaState;

    #[inline]
    fn start(&self) -> FormulaState {
        FormulaState {
            party: self.casters.iter().map(|caster| CasterCondition::new(caster.initial_exhaustion)).collect(),
            hp: self.max_hp(0, self.casters[0].initial_exhaustion),
            secondary_hp: self.list_initial_secondary_hp(),
            daily_casting_count: 0,
            chanter_count: 0,
            failed_learn_attempts: 0,
            completed_phases: 0,
            passed_checks: 0,
            stage: FormulaStage::Ready,
        }
    }

    /// Each attempt takes the full time, and then the primary rolls one check.
    fn learn(&self, state: &mut FormulaState, dice: &mut impl Dice) -> Then {
        dice.tally(LEARN_ATTEMPTS);
        dice.add(LEARN_HOURS, self.learning_hours());
        let roll = self.select_learning_roll();
        let face = dice.throw(Throw::Die(20, roll.keep), |face| roll.passes(face));
        dice.say(|| {
            let option = &self.casters[0].learning_options[roll.check_index].option.label;
            format!(
                "After {}: {option}, {face}{roll}, {}",
                self.format_learning_time(),
                describe_result(roll.passes(face))
            )
        });
        if roll.passes(face) {
            dice.tally(LEARNED);
            state.failed_learn_attempts = 0;
            return Then::Finish;
        }
        state.failed_learn_attempts += 1;
        if Some(state.failed_learn_attempts) < self.max_learn_attempts {
            return Then::NextStep;
        }
        state.failed_learn_attempts = 0;
        Then::GiveUp
    }

    #[inline]
    fn cast(&self, state: &mut FormulaState, dice: &mut impl Dice) -> Then {
        dice.charge_cost(self.casters.len() as u64 / 4);
        match state.stage {
            FormulaStage::Ready => self.begin_casting(state, dice),
            FormulaStage::Pause => self.apply_pause(state, dice),
            FormulaStage::Lapses { rolled_count } => self.roll_secondary_lapses(rolled_count.into(), state, dice),
            FormulaStage::Check => self.complete_phase(state, dice),
            FormulaStage::Resolution { is_success, resolved_count } => {
                self.resolve_casting(is_success, resolved_count.into(), state, dice)
            }
        }
    }

    /// Removes one level of exhaustion and one day of fright from each living caster, and then restores HP.
    fn long_rest(&self, state: &mut FormulaState, _dice: &mut impl Dice) -> Then {
        for caster in state.party.iter_mut().filter(|caster| caster.is_alive()) {
            caster.exhaustion = caster.exhaustion.saturating_sub(1);
            caster.fright_days = caster.fright_days.saturating_sub(1);
            caster.has_fallen = false;
        }
        state.hp = self.max_hp(0, state.party[0].exhaustion);
        self.restore_secondary_hp(state);
        Then::Finish
    }

    #[inline]
    fn gauge(&self, state: &FormulaState, gauge_index: usize) -> i64 {
        [state.hp.into(), state.party[0].exhaustion.into()][gauge_index]
    }

    fn costly_tallies(&self) -> Tallies {
        Tallies::default().with(DAMAGE)
    }

    fn left_out(&self) -> Tallies {
        Tallies::default()
            .with_if(self.max_learn_attempts.is_none(), &[LEARNED, LEARN_ATTEMPTS, LEARN_HOURS])
            .with_if(self.target_save_bonus.is_none(), &[RESISTED, TOOK_EFFECT])
            .with_if(!self.has_secondaries(), &[SECONDARY_DAMAGE])
            .with_if(self.casters.len() == 1, &[SECONDARY_DOOM, SECONDARY_RUIN])
            .with(if self.uses_dread { FRIGHTENED } else { DREAD })
    }

    fn caveats(&self, settings: &Settings, _plan: &Plan) -> Vec<Caveat> {
        self.list_caveats(settings)
    }

    fn describe_rolls(&self) -> Vec<String> {
        self.describe_first_casting()
    }

    fn summarize(&self) -> Option<String> {
        Some(self.summarize_checks())
    }

    fn explain_no_effect(&self, settings: &Settings, _plan: &Plan, key: KeyRef<'_>) -> Option<NoEffect> {
        self.explain_unused_key(settings, key)
    }

    fn display_unit(&self, tally: Tally) -> Option<(u32, &'static str)> {
        let is_research_time = tally == LEARN_HOURS && self.learning_source == LearningSource::Research;
        is_research_time.then_some((24, "days spent researching it"))
    }
}
