//! The context of one call of `cast` or a rest: its dice requests, their results, and its effects.
//!
//! Results are recorded, so that another backend can restart the call without rolling again.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use smallvec::SmallVec;
use spellodds_core::rules::{
    ATTEMPTS, CauseId, DOOM, Dice, FaceRoll, Manual, OUT_OF_RANGE_TOTAL, Roll, SUCCESS, Tally, numbers,
};
use spellodds_core::text::{find_closest_match, format_thousands, quote_input};

use super::cause::find_cause;
use super::coverage::ProbeFlags;
use super::error::{Interrupt, RuntimeError, SourceOffset};
use super::limits::{MAX_DICE_COUNT, MAX_OPTION_COUNT, MAX_SIDE_COUNT, MAX_TALLY_AMOUNT};
use super::number::Number;
use super::operators::Operand;

// The names of the built-in functions' parameters in error messages.
pub const DICE_COUNT_PARAMETER: &str = "the number of dice";
pub const SIDE_COUNT_PARAMETER: &str = "the number of sides";
pub const BAND_START_PARAMETER: &str = "the lowest face of a band";
pub const TALLY_AMOUNT_PARAMETER: &str = "the amount added to a tally";

/// What a replay says of a casting after `end_day`.
pub const DAY_OVER_MESSAGE: &str = "Skipped: the day's casting has ended";

/// Which of the functions that transform the state is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    Cast,
    ShortRest,
    LongRest,
}

impl CallKind {
    pub const ALL: [Self; 3] = [Self::Cast, Self::ShortRest, Self::LongRest];

    pub fn function_name(self) -> &'static str {
        ["cast", "short_rest", "long_rest"][self as usize]
    }
}

type DiceResults = SmallVec<i64, 16>;

/// A request to the dice source or the player. The constructors validate its parameters.
#[derive(Clone)]
pub enum DiceRequest<'a> {
    Die(u32),
    Roll(Cow<'a, Roll>),
    Faces(Arc<FaceRoll>),
    Pool { count: u32, sides: u32 },
    Bands { count: u32, sides: u32, band_starts: SmallVec<u32, 4> },
    Chance(f64),
    Choice(Vec<String>),
}

#[inline]
fn check_range(value: i64, range: RangeInclusive<u32>, parameter: &str) -> Result<u32, RuntimeError> {
    match u32::try_from(value) {
        Ok(value) if range.contains(&value) => Ok(value),
        _ => Err(create_range_error(value, range, parameter)),
    }
}

#[cold]
fn create_range_error(value: i64, range: RangeInclusive<u32>, parameter: &str) -> RuntimeError {
    let advice =
        if value < 0 { format!("; to set a minimum, write max({}, …)", range.start()) } else { String::new() };
    format!(
        "{parameter} must be from {} to {}, not {value}{advice}",
        range.start(),
        format_thousands((*range.end()).into())
    )
    .into()
}

impl DiceRequest<'_> {
    #[inline]
    pub fn die(sides: i64) -> Result<Self, RuntimeError> {
        check_range(sides, 1..=MAX_SIDE_COUNT, SIDE_COUNT_PARAMETER).map(DiceRequest::Die)
    }

    pub fn pool(count: i64, sides: i64) -> Result<Self, RuntimeError> {
        Ok(DiceRequest::Pool {
            count: check_range(count, 0..=MAX_DICE_COUNT, DICE_COUNT_PARAMETER)?,
            sides: check_range(sides, 1..=MAX_SIDE_COUNT, SIDE_COUNT_PARAMETER)?,
        })
    }

    pub fn bands(count: i64, sides: i64, band_starts: &[i64]) -> Result<Self, RuntimeError> {
        let count = check_range(count, 0..=MAX_DICE_COUNT, DICE_COUNT_PARAMETER)?;
        let sides = check_range(sides, 1..=MAX_SIDE_COUNT, SIDE_COUNT_PARAMETER)?;
        if band_starts.is_empty() || !band_starts.is_sorted() {
            let expected = "`bands` takes the lowest face of each band in rising order, as in [1, 2, 7]";
            return Err(format!("{expected}, not {band_starts:?}").into());
        }
        // A band that starts above `sides` is empty, as with a target of 11 on a d10.
        let band_starts = band_starts.iter().map(|&face| face.clamp(1, i64::from(sides) + 1) as u32).collect();
        Ok(DiceRequest::Bands { count, sides, band_starts })
    }

    pub fn chance(argument: Operand<'_>) -> Result<Self, RuntimeError> {
        let chance = match argument {
            Operand::Number(Number::Integer(integer)) => {
                let advice = r#"integers divide down, so write 1.0/6.0, n/20.0 or "1 in 6""#;
                return Err(format!("this chance is the integer {integer}; {advice}").into());
            }
            Operand::Number(number) => number.to_f64(),
            Operand::Text(text) => numbers::chance(text.content)?,
            Operand::Other(value_type, _) => {
                let description = value_type.description();
                return Err(format!(r#"a chance is a decimal or text such as "1 in 6", not {description}"#).into());
            }
        };
        if !(0.0..=1.0).contains(&chance) {
            let advice = "to clamp it, write chance(max(0.0, min(1.0, …)))";
            return Err(format!("a chance must be from 0.0 to 1.0, not {chance}; {advice}").into());
        }
        Ok(DiceRequest::Chance(chance))
    }

    #[inline]
    fn result_count(&self) -> usize {
        match self {
            Self::Pool { count, .. } => *count as usize,
            Self::Bands { band_starts, .. } => band_starts.len(),
            Self::Faces(roll) => roll.value_count(),
            Self::Die(_) | Self::Roll(_) | Self::Chance(_) | Self::Choice(_) => 1,
        }
    }

    fn to_static(&self) -> DiceRequest<'static> {
        match self.clone() {
            Self::Roll(roll) => DiceRequest::Roll(Cow::Owned(roll.into_owned())),
            Self::Die(sides) => DiceRequest::Die(sides),
            Self::Faces(roll) => DiceRequest::Faces(roll),
            Self::Pool { count, sides } => DiceRequest::Pool { count, sides },
            Self::Bands { count, sides, band_starts } => DiceRequest::Bands { count, sides, band_starts },
            Self::Chance(chance) => DiceRequest::Chance(chance),
            Self::Choice(options) => DiceRequest::Choice(options),
        }
    }
}

/// Finds the declared tally called `name`.
pub fn find_tally(manual: &Manual, name: &str) -> Result<Tally, RuntimeError> {
    let identical = manual.tallies.iter().position(|info| info.name == name).map(|index| Tally(index as u8));
    match identical.or_else(|| manual.find_tally(name).ok()) {
        Some(ATTEMPTS) => Err("`attempts` is counted automatically; remove this call".into()),
        Some(tally) if manual.tallies[tally.index()].description.is_some() => Ok(tally),
        _ => {
            let declared = manual.tallies.iter().filter(|info| info.description.is_some()).map(|info| &*info.name);
            let advice = match find_closest_match(name, declared) {
                Some(closest) => format!("did you mean `{closest}`?"),
                None => "add it to that list".into(),
            };
            Err(format!("{} is not among the names that `tallies()` returns; {advice}", quote_input(name)).into())
        }
    }
}

/// The object-safe subset of [`Dice`] that a call uses.
trait DiceSource {
    /// Appends the results of `request`. Returns false if the rest of the call is cancelled.
    fn resolve(&mut self, request: &DiceRequest<'_>, results: &mut DiceResults) -> bool;
    fn narrate(&mut self, message: &str);
}

impl<D: Dice> DiceSource for D {
    fn resolve(&mut self, request: &DiceRequest<'_>, results: &mut DiceResults) -> bool {
        match request {
            DiceRequest::Die(sides) => results.push(self.die(*sides).into()),
            DiceRequest::Roll(roll) => results.push(self.roll(roll)),
            DiceRequest::Faces(roll) => results.extend(roll.roll(self)),
            DiceRequest::Pool { count, sides } => results.extend(self.pool(*count, *sides).into_iter().map(i64::from)),
            DiceRequest::Bands { count, sides, band_starts } => {
                results.extend(self.bands(*count, *sides, band_starts).into_iter().map(i64::from));
            }
            DiceRequest::Chance(chance) => results.push(self.chance(*chance).into()),
            DiceRequest::Choice(options) => {
                results.push(self.choose(options.len(), |index| options[index].clone()) as i64);
            }
        }
        self.charge_cost(0)
    }

    fn narrate(&mut self, message: &str) {
        self.say(|| message.into());
    }
}

/// The source of a call that must not roll. It cancels the call at any request.
pub struct NoDice;

impl DiceSource for NoDice {
    fn resolve(&mut self, _request: &DiceRequest<'_>, _results: &mut DiceResults) -> bool {
        false
    }

    fn narrate(&mut self, _message: &str) {}
}

/// A request that takes effect when the call returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ControlSignal {
    Again,
    Skip,
    EndDay,
    EndTrial,
}

impl ControlSignal {
    pub const ALL: [Self; 4] = [Self::Again, Self::Skip, Self::EndDay, Self::EndTrial];

    pub fn function_name(self) -> &'static str {
        ["again", "skip", "end_day", "end_trial"][self as usize]
    }
}

/// Where a tally is added to.
#[derive(Clone, Copy, Debug)]
pub struct TallySite {
    pub offset: SourceOffset,
    /// Whether the tally is in the same branch as a `skip()`, and so counts skipped castings deliberately.
    pub counts_skips: bool,
}

/// The effects of a call other than its new state. They are applied when the call returns.
#[derive(Clone, Default)]
pub struct CallEffects {
    pub tallies: SmallVec<(Tally, u32), 8>,
    /// The first tally that is an error if the casting is skipped.
    pub skip_conflict: Option<(Tally, SourceOffset)>,
    pub again: bool,
    pub skip: bool,
    pub end_day: bool,
    pub end_trial: bool,
    /// The cause that was given last.
    pub cause: Option<CauseId>,
    /// The cause that had been given last when the first Doom was added.
    pub doom_cause: Option<CauseId>,
    /// In the units of [`Dice::spend`].
    pub cost: u64,
}

impl CallEffects {
    pub fn adds_to(&self, tally: Tally) -> bool {
        self.tallies.iter().any(|&(added, amount)| added == tally && amount > 0)
    }

    /// Adds the tallies to `dice`, with `cause` as that of any Doom.
    #[inline]
    pub fn apply_tallies(&self, cause: CauseId, dice: &mut impl Dice) {
        for &(tally, amount) in &self.tallies {
            if tally == DOOM { dice.add_doom(cause, amount) } else { dice.add(tally, amount) }
        }
    }
}

pub struct CallContext<'a> {
    source: &'a mut dyn DiceSource,
    pub manual: &'a Manual,
    pub probes: &'a ProbeFlags,
    is_choice_free: bool,
    is_exhaustive: bool,
    results: DiceResults,
    /// How many of `results` the current run has consumed.
    cursor: usize,
    /// The requests of the current run, if they are recorded for the call cache.
    requests: Option<Vec<DiceRequest<'static>>>,
    pub effects: CallEffects,
}

impl<'a> CallContext<'a> {
    #[inline]
    pub fn new(dice: &'a mut impl Dice, manual: &'a Manual, probes: &'a ProbeFlags) -> Self {
        let is_choice_free = dice.chooses();
        let is_exhaustive = dice.is_enumerating();
        CallContext { is_choice_free, is_exhaustive, ..Self::from_source(dice, manual, probes) }
    }

    pub fn without_dice(source: &'a mut NoDice, manual: &'a Manual, probes: &'a ProbeFlags) -> Self {
        Self::from_source(source, manual, probes)
    }

    #[inline]
    fn from_source(source: &'a mut dyn DiceSource, manual: &'a Manual, probes: &'a ProbeFlags) -> Self {
        CallContext {
            is_choice_free: false,
            is_exhaustive: false,
            source,
            manual,
            probes,
            results: DiceResults::new(),
            cursor: 0,
            requests: None,
            effects: CallEffects::default(),
        }
    }

    /// Discards the effects, and replays the same dice results from the start.
    pub fn restart(&mut self, records_requests: bool) {
        self.cursor = 0;
        self.requests = records_requests.then(Vec::new);
        self.effects = CallEffects::default();
    }

    #[inline]
    pub fn resolve(&mut self, request: &DiceRequest<'_>) -> Result<&[i64], Interrupt> {
        let start = self.cursor;
        self.cursor += request.result_count();
        if let Some(requests) = &mut self.requests {
            requests.push(request.to_static());
        }
        if self.cursor > self.results.len() && !self.source.resolve(request, &mut self.results) {
            return Err(Interrupt::Cancelled);
        }
        Ok(&self.results[start..self.cursor])
    }

    /// The recorded requests, each with its results.
    pub fn recorded_requests(&self) -> impl Iterator<Item = (&DiceRequest<'static>, &[i64])> {
        self.requests.iter().flatten().scan(0, |cursor, request| {
            let start = *cursor;
            *cursor += request.result_count();
            Some((request, &self.results[start..*cursor]))
        })
    }

    /// Whether an exploding die returned the sentinel that stands for its truncated tail.
    #[inline]
    pub fn has_tail_result(&self) -> bool {
        self.is_exhaustive && self.results.iter().any(|total| total.abs() >= OUT_OF_RANGE_TOTAL)
    }

    pub fn consumed_result_count(&self) -> usize {
        self.cursor
    }

    /// Returns the index of the option that the player takes.
    pub fn choose(&mut self, option_count: usize, get_names: impl FnOnce() -> Vec<String>) -> Result<usize, Interrupt> {
        match option_count {
            0 => Err(r#"there is nothing to choose from; give a list such as ["push", "stop"]"#.into()),
            _ if option_count > MAX_OPTION_COUNT => {
                Err(format!("`choose` has {option_count} options; the limit is {MAX_OPTION_COUNT}").into())
            }
            _ if self.is_choice_free => Ok(self.resolve(&DiceRequest::Choice(get_names()))?[0] as usize),
            _ => Ok(0),
        }
    }

    /// Returns the integer that the player takes, of those from `first` to `last`, which may be the lower.
    pub fn choose_integer(&mut self, first: i64, last: i64) -> Result<i64, Interrupt> {
        if !self.is_choice_free {
            return Ok(first);
        }
        let step = if last < first { -1 } else { 1 };
        let option_count = usize::try_from(first.abs_diff(last)).unwrap_or(usize::MAX).saturating_add(1);
        let get_names = || (0..option_count as i64).map(|index| (first + step * index).to_string()).collect();
        Ok(first + step * self.choose(option_count, get_names)? as i64)
    }

    pub fn set_cause(&mut self, label: &str) -> Result<(), RuntimeError> {
        let advice = r#"write the whole text in the script, as in cause("Burned out")"#;
        let error = || format!("the cause {} is computed; {advice}", quote_input(label));
        self.effects.cause = Some(find_cause(self.manual, label).ok_or_else(error)?);
        Ok(())
    }

    #[inline]
    pub fn add_to_tally(&mut self, tally: Tally, amount: i64, site: TallySite) -> Result<(), RuntimeError> {
        if amount < 0 {
            return Err(RuntimeError::NegativeTally { amount });
        }
        if tally == DOOM && amount > 0 && !self.effects.adds_to(DOOM) {
            self.effects.doom_cause = self.effects.cause;
        }
        self.effects.tallies.push((tally, check_range(amount, 0..=MAX_TALLY_AMOUNT, TALLY_AMOUNT_PARAMETER)?));
        if amount > 0 && (!site.counts_skips || tally == SUCCESS) {
            self.effects.skip_conflict.get_or_insert((tally, site.offset));
        }
        Ok(())
    }

    #[inline]
    pub fn raise_signal(&mut self, signal: ControlSignal) {
        match signal {
            ControlSignal::Again => self.effects.again = true,
            ControlSignal::Skip => self.effects.skip = true,
            ControlSignal::EndDay => self.effects.end_day = true,
            ControlSignal::EndTrial => self.effects.end_trial = true,
        }
    }

    pub fn narrate(&mut self, message: &str) {
        self.source.narrate(message);
    }
}
