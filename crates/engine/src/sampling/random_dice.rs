//! An implementation of `Dice` with random results. A trace draws each die separately. Otherwise one draw samples a
//! full roll from an alias table.

use rustc_hash::FxHashMap;
use spellodds_core::Error;
use spellodds_core::alias::IntegerAliasTable;
use spellodds_core::rules::{
    BandCounts, Dice, Die, DieRoller, Keep, Roll, Tallies, Tally, Throw, compute_binomial_pmf,
};

use super::rng::{DRAW_COUNT, SimdRng};

/// The buffer is indexed by a `u8`, so it needs no bounds check.
const BUFFER_LEN: usize = 1 << u8::BITS;
/// Up to this number of tries, one draw for each is faster than a binomial table.
const MAX_DIRECT_TRIES: u32 = 8;
/// The time of one unit of [`RandomDice::cost`].
const NANOSECONDS_PER_COST_UNIT: u64 = 40;
const MAX_BINOMIAL_TABLE_COUNT: usize = 2_048;
/// An exploding die's amount saturates here, so that sums cannot overflow.
const MAX_AMOUNT: i64 = 1_000_000_000;

/// Receives each die, chance and message. Its constants select the sampling mode at compile time.
pub trait DiceObserver {
    /// Whether each die takes its own draw.
    const DRAWS_EACH_DIE: bool = true;
    /// Whether it records the rules' messages.
    const RECORDS_MESSAGES: bool = false;
    /// Whether the transition system is simple. Every tally is then computed, which is faster than testing for each.
    const IS_SIMPLE: bool = false;

    fn record_die(&mut self, _die: &Die, _face: i64) {}
    fn record_chance(&mut self, _tries: u32, _probability: f64) {}
    fn record_message(&mut self, _create_message: impl FnOnce() -> String) {}
}

/// Observes nothing, and samples full rolls from tables.
pub struct TableSampling<const IS_SIMPLE: bool>;

impl<const IS_SIMPLE: bool> DiceObserver for TableSampling<IS_SIMPLE> {
    const DRAWS_EACH_DIE: bool = false;
    const IS_SIMPLE: bool = IS_SIMPLE;
}

pub struct RandomDice<O> {
    rng: SimdRng,
    buffer: [u32; BUFFER_LEN],
    /// The index of the next draw. The buffer is refilled when it wraps to 0.
    cursor: u8,
    requested: Tallies,
    /// Keyed by the number of tries and the bits of the probability.
    binomial_tables: FxHashMap<(u32, u64), IntegerAliasTable>,
    /// Indexed by tally.
    pub totals: [u64; Tally::SLOT_COUNT],
    /// The cost so far, in units of about 40 ns.
    pub cost: u64,
    /// Whether the trials are a sample of a solve-only chain.
    pub is_solve_only: bool,
    pub error: Option<Error>,
    pub observer: O,
}

/// Returns a number whose floor is the count of draws for which an event of `probability` occurs.
#[inline(always)]
fn compute_threshold(probability: f64) -> f64 {
    probability * DRAW_COUNT + 0.5
}

impl<O: DiceObserver> RandomDice<O> {
    pub fn new(rng: SimdRng, requested: Tallies, observer: O) -> Self {
        RandomDice {
            rng,
            buffer: [0; BUFFER_LEN],
            cursor: 0,
            requested,
            binomial_tables: FxHashMap::default(),
            totals: [0; Tally::SLOT_COUNT],
            cost: 0,
            is_solve_only: false,
            error: None,
            observer,
        }
    }

    pub fn estimate_nanoseconds(&self) -> u64 {
        NANOSECONDS_PER_COST_UNIT * self.cost
    }

    /// Replaces the random stream, and keeps the cached tables.
    pub fn set_rng(&mut self, rng: SimdRng) {
        self.rng = rng;
        self.cursor = 0;
    }

    #[cold]
    fn refill_buffer(&mut self) {
        self.rng.fill(&mut self.buffer);
    }

    #[inline(always)]
    fn next_draw(&mut self) -> u32 {
        let cursor = self.cursor;
        if cursor == 0 {
            self.refill_buffer();
        }
        self.cursor = cursor.wrapping_add(1);
        self.buffer[usize::from(cursor)]
    }

    /// Returns a uniform integer in `0..bound`, by multiply and shift.
    #[inline(always)]
    fn sample_below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.next_draw()) * u64::from(bound)) >> 32) as u32
    }

    #[inline(always)]
    fn sample_face(&mut self, sides: u32) -> u32 {
        let face = self.sample_below(sides) + 1;
        self.observer.record_die(&Die::Sides(sides), face.into());
        face
    }

    /// The slow path of `roll_up_to`: a roll with no table yet, a repeated roll, or one draw for each die.
    #[inline(never)]
    fn sample_repeated_roll(&mut self, roll: &Roll, mut times: u32) -> u32 {
        let tables = if O::DRAWS_EACH_DIE { &[] } else { roll.get_amount_tables() };
        let mut amount = 0;
        while times > 0 {
            let table_times = times.min(tables.len().saturating_sub(1) as u32);
            let term = if table_times > 0 {
                tables[table_times as usize].sample(self.next_draw()).into()
            } else {
                roll.sample(self)
            };
            amount = term.max(0).saturating_add(amount).min(MAX_AMOUNT);
            times -= table_times.max(1);
        }
        amount as u32
    }

    #[inline(always)]
    fn sample_binomial(&mut self, tries: u32, probability: f64) -> u32 {
        let draw = self.next_draw();
        match self.binomial_tables.get(&(tries, probability.to_bits())) {
            Some(table) => table.sample(draw) as u32,
            None => self.insert_binomial_table(tries, probability).sample(draw) as u32,
        }
    }

    #[cold]
    fn insert_binomial_table(&mut self, tries: u32, probability: f64) -> &IntegerAliasTable {
        if self.binomial_tables.len() == MAX_BINOMIAL_TABLE_COUNT {
            self.binomial_tables.clear();
        }
        let table = IntegerAliasTable::new(
            (0..).zip(compute_binomial_pmf(tries as usize, probability / (1.0 - probability)).iter().copied()),
        );
        self.binomial_tables.entry((tries, probability.to_bits())).or_insert(table)
    }
}

impl<O: DiceObserver> DieRoller for RandomDice<O> {
    #[inline]
    fn roll_die(&mut self, die: &Die) -> i64 {
        let face = die.face(self.sample_below(die.face_count()));
        self.observer.record_die(die, face);
        // Eight dice cost one unit.
        self.cost += u64::from(self.cursor.is_multiple_of(8));
        face
    }
}

impl<O: DiceObserver> Dice for RandomDice<O> {
    #[inline(always)]
    fn throw<M: PartialEq>(&mut self, throw: Throw, _classify: impl Fn(u32) -> M) -> u32 {
        match throw {
            Throw::Die(sides, keep) => {
                // Drawing an unused second die is faster than a branch on `keep`.
                let first = self.sample_face(sides);
                let second = self.sample_below(sides) + 1;
                if keep != Keep::Only {
                    self.observer.record_die(&Die::Sides(sides), second.into());
                }
                [first, first.max(second), first.min(second)][keep as usize]
            }
            Throw::Percentile(bonus) => {
                let units = self.sample_below(10);
                let mut min_total = 100;
                let mut max_total = 1;
                for _ in 0..=bonus.unsigned_abs() {
                    let total = Throw::combine_percentile_dice(self.sample_below(10), units);
                    self.observer.record_die(&Die::Sides(100), total.into());
                    min_total = total.min(min_total);
                    max_total = total.max(max_total);
                }
                if bonus < 0 { max_total } else { min_total }
            }
        }
    }

    #[inline(always)]
    fn throw_if<M: PartialEq>(&mut self, is_needed: bool, throw: Throw, classify: impl Fn(u32) -> M) -> u32 {
        if is_needed || !O::DRAWS_EACH_DIE { self.throw(throw, classify) } else { 0 }
    }

    #[inline(always)]
    fn is_exact_only(&self) -> bool {
        !O::IS_SIMPLE && self.is_solve_only
    }

    fn roll(&mut self, roll: &Roll) -> i64 {
        if !O::DRAWS_EACH_DIE
            && let Some(table) = roll.get_total_table()
        {
            return table.sample(self.next_draw()).into();
        }
        roll.sample(self)
    }

    #[inline(always)]
    fn roll_up_to(&mut self, roll: &Roll, times: u32, _threshold: u32) -> u32 {
        if !O::DRAWS_EACH_DIE
            && times == 1
            && let Some(table) = roll.get_cached_amount_table()
        {
            return table.sample(self.next_draw()) as u32;
        }
        roll.fixed().map_or_else(|| self.sample_repeated_roll(roll, times), |amount| amount * times)
    }

    fn pool(&mut self, die_count: u32, sides: u32) -> Vec<u32> {
        let mut faces: Vec<u32> = (0..die_count).map(|_| self.sample_face(sides)).collect();
        faces.sort_unstable();
        faces
    }

    fn bands(&mut self, die_count: u32, sides: u32, band_starts: &[u32]) -> BandCounts {
        let mut counts = band_starts.iter().map(|_| 0).collect::<BandCounts>();
        for _ in 0..die_count {
            let face = self.sample_face(sides);
            if let Some(band) = band_starts.iter().filter(|&&start| start <= face).count().checked_sub(1) {
                counts[band] += 1;
            }
        }
        self.cost += u64::from(die_count / 8);
        counts
    }

    #[inline(always)]
    fn count_successes(&mut self, tries: u32, probability: f64) -> u32 {
        self.observer.record_chance(tries, probability);
        let threshold = compute_threshold(probability);
        if threshold >= DRAW_COUNT {
            return tries;
        }
        if !O::DRAWS_EACH_DIE && tries > MAX_DIRECT_TRIES && threshold >= 1.0 {
            return self.sample_binomial(tries, probability);
        }
        let threshold = threshold as u32;
        let mut remaining = tries as usize;
        let mut hit_count = 0;
        while remaining > 0 {
            if self.cursor == 0 {
                self.refill_buffer();
            }
            let draws = &self.buffer[self.cursor.into()..BUFFER_LEN.min(usize::from(self.cursor) + remaining)];
            hit_count += draws.iter().map(|&draw| u32::from(draw < threshold)).sum::<u32>();
            remaining -= draws.len();
            self.cursor = self.cursor.wrapping_add(draws.len() as u8);
        }
        hit_count
    }

    #[inline(always)]
    fn chance(&mut self, probability: f64) -> bool {
        self.observer.record_chance(1, probability);
        f64::from(self.next_draw()) + 1.0 <= compute_threshold(probability)
    }

    #[inline(always)]
    fn add(&mut self, tally: Tally, amount: u32) {
        self.totals[tally.index()] += u64::from(amount);
    }

    #[inline(always)]
    fn get_tally_total(&self, tally: Tally) -> u64 {
        self.totals[tally.index()]
    }

    #[inline(always)]
    fn charge_cost(&mut self, cost: u64) -> bool {
        self.cost += cost;
        true
    }

    #[inline(always)]
    fn wants(&self, tally: Tally) -> bool {
        O::IS_SIMPLE || self.requested.contains(tally)
    }

    fn fail(&mut self, error: Error) {
        self.error = Some(error);
    }

    fn is_tracing(&self) -> bool {
        O::RECORDS_MESSAGES
    }

    #[inline(always)]
    fn say(&mut self, create_message: impl FnOnce() -> String) {
        self.observer.record_message(create_message);
    }
}
