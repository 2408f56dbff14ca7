//! The plan that all systems share: the sequence of learning, castings, rests and days in one trial.

use std::fmt;

use itertools::Itertools;

use super::{DOOM, ErrorList, Gauge, GaugeBound, Key, KeyKind, KeyValue, SUCCESS, Settings, SpellId, Tallies, Tally};
use crate::text::{format_thousands, join_list, pluralize, quote_input, suggest_names};
use crate::{Error, Result};

/// The maximum number of days, and of planned castings, in one trial.
const MAX_PLAN_LEN: u32 = 1_000_000;
/// The maximum length of `plan.casts` and `plan.order`.
const MAX_LIST_LEN: usize = 10_000;
/// The longest list that a plan's description spells out.
const MAX_DISPLAYED_LEN: usize = 10;

/// One step of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlanEvent {
    /// All the attempts to learn a spell.
    Learn(SpellId),
    /// A planned casting, made or skipped.
    Cast(SpellId),
    /// A short rest.
    ShortRest,
    /// The night between two days.
    LongRest,
}

impl PlanEvent {
    /// The number of distinct events in a scenario with `spell_count` spells.
    #[inline]
    pub fn count(spell_count: usize) -> usize {
        2 + 2 * spell_count
    }

    /// Splits a plan's `events` into the learning prefix and the days.
    pub fn split_learning(events: &[PlanEvent]) -> (&[PlanEvent], &[PlanEvent]) {
        events.split_at(events.partition_point(|event| matches!(event, PlanEvent::Learn(_))))
    }

    /// A dense index, below [`PlanEvent::count`].
    #[inline]
    pub fn index(self) -> usize {
        match self {
            PlanEvent::ShortRest => 0,
            PlanEvent::LongRest => 1,
            PlanEvent::Cast(spell) => 2 + 2 * spell.index(),
            PlanEvent::Learn(spell) => 3 + 2 * spell.index(),
        }
    }

    /// Returns whether it is a planned casting.
    #[inline]
    pub fn is_cast(self) -> bool {
        matches!(self, PlanEvent::Cast(_))
    }
}

/// The schedule and the stopping rules of one trial. It displays as a one-line description.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    has_learning: bool,
    /// The number of planned castings on each day of a repeating cycle.
    castings_per_day: Vec<u32>,
    day_count: u32,
    /// The number of planned castings between short rests, or 0 for no short rests.
    short_rest_interval: u32,
    stop_tallies: Tallies,
    /// Empty if the scenario has no `[spells]`.
    spell_names: Vec<String>,
    /// The same names as they read in prose.
    spell_labels: Vec<String>,
    order: Vec<SpellId>,
    tracked_gauges: Vec<usize>,
    caution: Vec<GaugeBound>,
    rests_when_skipped: bool,
    may_hold: bool,
    mode: PlanMode,
    /// Whether it stands for the differing plans of a party's members.
    differs_by_member: bool,
}

/// How the engine plays a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
enum PlanMode {
    /// With the scenario's own decisions.
    AsWritten,
    /// With every decision open, recording the first increment of each of these tallies.
    BestPlay([Option<Tally>; 2]),
    /// Until the first Doom, whichever event brings it.
    UntilDoom,
}

impl Plan {
    /// Declares the `[plan]` keys of every system, except the bounds of its gauges.
    pub fn declare_keys() -> [Key; 8] {
        let max = i64::from(MAX_PLAN_LEN);
        let keys = [
            Key::new(
                "plan.casts",
                KeyKind::Integer(0..=max).list(1..=MAX_LIST_LEN),
                "Planned castings a day; or a list, one number a day, which repeats",
            )
            .called("castings a day")
            .main()
            .derived("1, or one for each spell of the order", |s| {
                let order_len = s.get_shared("plan.order").map(|_| s.list("plan.order").len());
                Some(KeyValue::list([order_len.unwrap_or(s.spell_names().len()).max(1) as i64]))
            })
            .typical_range(1..=12),
            Key::whole("plan.days", 1..=max, "Days in the plan, with a long rest between one and the next")
                .main()
                .derived("1, or the length of the list of casts", |s| Some((s.list("plan.casts").len() as i64).into()))
                .typical_range(1..=30),
            Key::whole(
                "plan.short_rest_every",
                0..=max,
                "A short rest follows every so many planned castings of a day, except its last; 0 is never",
            )
            .called("castings between short rests")
            .or(0)
            .zero_means("never")
            .typical_range(0..=6),
            Key::flag("plan.stop_on_success", false, "End the trial after the first planned casting that succeeds"),
            Key::flag("plan.stop_on_doom", false, "End the trial after the first planned casting that brings a Doom")
                .called("stop on Doom"),
            Key::new(
                "plan.order",
                KeyKind::Text.list(1..=MAX_LIST_LEN),
                "With several spells, the spell of each planned casting of a day; as they are written, unless given",
            )
            .called("order of spells"),
            Key::new(
                "plan.when_skipped",
                KeyKind::Keyword(&["wait", "rest"]),
                "Whether a planned casting that is skipped is spent on a short rest",
            )
            .called("in place of a skipped casting")
            .or("wait"),
            Key::flag("plan.may_hold", true, "In best play, the player may let a planned casting go by")
                .called("best play may hold"),
        ];
        keys.map(|key| Key { is_shared: true, ..key })
    }

    /// Reads and validates the plan in `settings`, for a system with `gauges`.
    pub fn new(settings: &Settings, gauges: &[Gauge]) -> Result<Self> {
        let mut errors = ErrorList::default();
        let spells = settings.resolve_spells();
        let named_spells = &spells[..settings.spell_names().len()];
        let plan = Plan {
            has_learning: settings.has_learning(),
            castings_per_day: settings.integers("plan.casts"),
            day_count: settings.whole("plan.days"),
            short_rest_interval: settings.whole("plan.short_rest_every"),
            stop_tallies: Tallies::default()
                .with_if(settings.get_shared("plan.stop_on_success") == Some(true.into()), &[SUCCESS])
                .with_if(settings.get_shared("plan.stop_on_doom") == Some(true.into()), &[DOOM]),
            spell_names: named_spells.iter().map(|spell| spell.text("spell.name").to_string()).collect(),
            spell_labels: named_spells.iter().map(|spell| settings.spell_label(spell.spell_id())).collect(),
            order: errors.record(read_order(settings)).unwrap_or_default(),
            tracked_gauges: gauges.iter().positions(|gauge| gauge.is_tracked(settings)).collect(),
            caution: errors.record(GaugeBound::read_all(settings, gauges)).unwrap_or_default(),
            rests_when_skipped: settings.get_shared("plan.when_skipped") == Some("rest".into()),
            may_hold: settings.get_shared("plan.may_hold") != Some(false.into()),
            mode: PlanMode::AsWritten,
            differs_by_member: false,
        };
        if plan.casting_count() > u64::from(MAX_PLAN_LEN) {
            let limit = format_thousands(MAX_PLAN_LEN.into());
            let message = format!(
                "the plan has {} castings, which is past the limit of {limit}",
                format_thousands(plan.casting_count())
            );
            errors.push(settings.error_at("plan.days", message));
        }
        errors.into_result().map(|()| plan)
    }

    /// Returns the plan with every decision open, recording the first increment of each of `first_hit_tallies`.
    pub fn for_best_play(&self, first_hit_tallies: [Option<Tally>; 2]) -> Self {
        Plan { mode: PlanMode::BestPlay(first_hit_tallies), ..self.clone() }
    }

    /// Returns the plan with its days repeated until the first Doom, for at least `event_count` events and 3 cycles.
    pub fn repeat_until_doom(&self, event_count: usize) -> Self {
        let cycle_count = event_count.div_ceil(self.cycle_len()).max(3);
        Plan {
            day_count: (cycle_count * self.castings_per_day.len()) as u32,
            stop_tallies: self.stop_tallies.with(DOOM),
            mode: PlanMode::UntilDoom,
            ..self.clone()
        }
    }

    /// Returns the plan as the representative of a party whose members' plans differ, which its description says.
    pub fn mark_differing_by_member(self) -> Self {
        Plan { differs_by_member: true, ..self }
    }

    /// Returns the plan without its learning events.
    pub fn without_learning(&self) -> Self {
        Plan { has_learning: false, ..self.clone() }
    }

    /// The number of planned castings in the whole trial.
    pub fn casting_count(&self) -> u64 {
        self.daily_casting_counts().map(u64::from).sum()
    }

    /// The names of the spells, in file order. Empty if the scenario has no `[spells]`.
    pub fn spell_names(&self) -> &[String] {
        &self.spell_names
    }

    /// The number of spells, at least 1.
    #[inline]
    pub fn spell_count(&self) -> usize {
        self.spell_names.len().max(1)
    }

    /// Returns whether any day of the cycle has a planned casting of `spell`.
    pub fn casts_spell(&self, spell: SpellId) -> bool {
        self.order.iter().take(self.max_castings_per_day() as usize).contains(&spell)
    }

    /// Returns whether any day of the cycle is long enough for `plan.short_rest_every` to schedule a rest.
    pub fn schedules_short_rests(&self) -> bool {
        (1..self.max_castings_per_day()).contains(&self.short_rest_interval)
    }

    /// Returns whether the trial ends after the first casting that increments `tally`.
    #[inline]
    pub fn stops_on(&self, tally: Tally) -> bool {
        self.stop_tallies.contains(tally)
    }

    /// The indices, into the manual's `gauges`, of those that the scenario tracks.
    #[inline]
    pub fn tracked_gauges(&self) -> &[usize] {
        &self.tracked_gauges
    }

    /// The bounds outside which a planned casting is skipped.
    #[inline]
    pub fn caution(&self) -> &[GaugeBound] {
        &self.caution
    }

    /// Returns whether a skipped casting becomes a short rest.
    #[inline]
    pub fn rests_when_skipped(&self) -> bool {
        self.rests_when_skipped
    }

    /// Returns whether best play may skip a planned casting.
    #[inline]
    pub fn may_hold(&self) -> bool {
        self.may_hold
    }

    /// Returns whether every decision is open to the player.
    #[inline]
    pub fn is_best_play(&self) -> bool {
        matches!(self.mode, PlanMode::BestPlay(_))
    }

    /// The tallies whose first increment is recorded in [`Tally::FIRST_HITS`].
    #[inline]
    pub fn first_hit_tallies(&self) -> [Option<Tally>; 2] {
        match self.mode {
            PlanMode::AsWritten => [None; 2],
            PlanMode::BestPlay(tallies) => tallies,
            PlanMode::UntilDoom => [Some(DOOM), None],
        }
    }

    /// Returns whether recording a first increment ends the trial.
    #[inline]
    pub fn ends_at_first_hit(&self) -> bool {
        self.mode == PlanMode::UntilDoom
    }

    /// Lists the events of a trial that does not end early, in order.
    pub fn list_events(&self) -> Vec<PlanEvent> {
        let mut events = Vec::new();
        if self.has_learning {
            events.extend(SpellId::all(self.spell_count()).map(PlanEvent::Learn));
        }
        for casting_count in self.daily_casting_counts() {
            for (position, &spell) in (1..=casting_count).zip(self.order.iter().cycle()) {
                events.push(PlanEvent::Cast(spell));
                if position < casting_count && position.is_multiple_of(self.short_rest_interval) {
                    events.push(PlanEvent::ShortRest);
                }
            }
            events.push(PlanEvent::LongRest);
        }
        // No long rest follows the last day.
        events.pop();
        events
    }

    /// The period of the event sequence after learning.
    pub fn cycle_len(&self) -> usize {
        self.castings_per_day.iter().fold(0_usize, |event_count, &casting_count| {
            let short_rest_count = casting_count.saturating_sub(1).checked_div(self.short_rest_interval).unwrap_or(0);
            event_count.saturating_add((casting_count + short_rest_count + 1) as usize)
        })
    }

    fn daily_casting_counts(&self) -> impl Iterator<Item = u32> {
        self.castings_per_day.iter().copied().cycle().take(self.day_count as usize)
    }

    fn max_castings_per_day(&self) -> u32 {
        self.castings_per_day.iter().copied().max().unwrap_or(0)
    }

    fn write_schedule(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = pluralize(self.casting_count(), "casting");
        let days = pluralize(self.day_count, "day");
        let cycle = &self.castings_per_day[..self.castings_per_day.len().min(self.day_count as usize)];
        match cycle {
            [1] if self.day_count == 1 => f.write_str("a single casting")?,
            _ if self.day_count == 1 => write!(f, "{total} in one day")?,
            [casting_count] => write!(f, "{} a day for {days} ({total})", pluralize(*casting_count, "casting"))?,
            _ if cycle.len() <= MAX_DISPLAYED_LEN => {
                write!(f, "days of {} castings in turn, for {days} ({total})", join_list(cycle, "and"))?
            }
            _ => write!(f, "{total} over {days}")?,
        }
        match self.short_rest_interval {
            interval if interval == 0 || cycle.iter().all(|&casting_count| casting_count <= interval) => Ok(()),
            1 => f.write_str(", with a short rest between castings"),
            interval => write!(f, ", with a short rest after every {interval}"),
        }
    }

    fn write_order(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.order.iter().filter_map(|spell| self.spell_labels.get(spell.index()));
        match self.order.len() {
            _ if self.spell_names.len() < 2 => Ok(()),
            1 => write!(f, ", of {}", join_list(names, "and")),
            ..=MAX_DISPLAYED_LEN => write!(f, ", of {} in turn", join_list(names, "and")),
            _ => write!(f, ", of {}", join_list(names.unique(), "and")),
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.differs_by_member {
            return f.write_str("each member's own");
        }
        if self.has_learning {
            write!(f, "learn the {}, then ", if self.spell_count() > 1 { "spells" } else { "spell" })?;
        }
        self.write_schedule(f)?;
        self.write_order(f)?;
        if !self.caution.is_empty() {
            write!(f, ", casting only while {}", join_list(&self.caution, "and"))?;
        }
        if self.rests_when_skipped {
            f.write_str(", resting in place of a skipped casting")?;
        }
        f.write_str(match (self.stops_on(SUCCESS), self.stops_on(DOOM)) {
            (true, true) => ", stopping at the first success or Doom",
            (true, false) => ", stopping at the first success",
            (false, true) => ", stopping at the first Doom",
            (false, false) => "",
        })
    }
}

/// Resolves the names in `plan.order`, which defaults to file order.
fn read_order(settings: &Settings) -> Result<Vec<SpellId>> {
    if settings.get_shared("plan.order").is_none() {
        return Ok(SpellId::all(settings.spell_names().len().max(1)).collect());
    }
    let names = settings.list("plan.order");
    let (order, unknown_names): (Vec<SpellId>, Vec<String>) =
        names.iter().map(KeyValue::to_string).map(|name| settings.find_spell(&name).ok_or(name)).partition_result();
    let unknown_names = unknown_names.iter().unique().take(ErrorList::MAX_LEN);
    let errors: ErrorList = unknown_names.map(|name| unknown_spell_error(settings, name)).collect();
    errors.into_result().map(|()| order)
}

fn unknown_spell_error(settings: &Settings, name: &str) -> Error {
    let error = settings
        .error_at("plan.order", format!("`plan.order` names {}, but no such spell is defined", quote_input(name)));
    match &settings.spell_names()[..] {
        [] => error.with_advice("give each spell a table, such as [spells.ward]"),
        names => error.with_advice(suggest_names(name, names)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Location;
    use crate::rules::Manual;

    fn build_plan(castings_per_day: &[i64], day_count: i64, short_rest_interval: i64) -> Result<Plan> {
        let location = Location::named("a test");
        let mut settings = Settings::new(&Manual::merge_keys([], &[]), location.clone());
        settings.set("plan.casts", KeyValue::list(castings_per_day.iter().copied()), &location);
        settings.set("plan.days", day_count.into(), &location);
        settings.set("plan.short_rest_every", short_rest_interval.into(), &location);
        Plan::new(&settings, &[])
    }

    #[test]
    fn no_rest_follows_the_last_casting_of_a_day_or_the_last_day() {
        let plan = build_plan(&[4, 0], 3, 2).unwrap();
        let cast = PlanEvent::Cast(SpellId::FIRST);
        let day = [cast, cast, PlanEvent::ShortRest, cast, cast];
        assert_eq!(plan.list_events(), [&day[..], &[PlanEvent::LongRest; 2], &day].concat());
        assert_eq!((plan.casting_count(), plan.cycle_len()), (8, 7));
    }

    #[test]
    fn short_rests_are_scheduled_only_if_the_events_include_one() {
        for interval in 0..6 {
            let plan = build_plan(&[1, 4], 2, interval).unwrap();
            assert_eq!(plan.schedules_short_rests(), plan.list_events().contains(&PlanEvent::ShortRest), "{interval}");
        }
    }

    #[test]
    fn casting_limit_is_inclusive() {
        assert!(build_plan(&[1], 1_000_000, 0).is_ok());
        assert!(build_plan(&[1_000_000, 1], 2, 0).unwrap_err().message().contains("1,000,001 castings"));
    }
}
