//! The interface through which rules roll dice, update tallies and write a replay's trace.

use smallvec::SmallVec;

use super::{CauseId, DOOM, Roll, Tally};
use crate::Error;

/// The magnitude of the sentinel total that stands for a truncated tail. It exceeds every stored total.
pub const OUT_OF_RANGE_TOTAL: i64 = 10_000_000;

/// How many dice of a pool fell in each band of faces.
pub type BandCounts = SmallVec<u32, 4>;

/// Which of two dice counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Keep {
    /// Only one is rolled.
    Only,
    /// The higher of two.
    Higher,
    /// The lower of two.
    Lower,
}

impl Keep {
    /// Advantage keeps the higher die and disadvantage the lower. Together they cancel.
    #[inline]
    pub fn from_advantage(advantage: bool, disadvantage: bool) -> Self {
        [Keep::Lower, Keep::Only, Keep::Higher][1 + usize::from(advantage) - usize::from(disadvantage)]
    }
}

/// A throw that is read as one face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Throw {
    /// A die with this many sides, or the kept one of two.
    Die(u32, Keep),
    /// A d100 with this many bonus dice (penalty dice below 0): extra tens dice that share the units die.
    Percentile(i32),
}

impl Throw {
    /// One plain die.
    #[inline]
    pub const fn d(sides: u32) -> Self {
        Throw::Die(sides, Keep::Only)
    }

    /// Reads a d100 from its tens and units dice, each 0 to 9.
    #[inline]
    pub fn combine_percentile_dice(tens: u32, units: u32) -> u32 {
        if tens + units == 0 { 100 } else { 10 * tens + units }
    }
}

/// The source of every roll. A sampler returns one random result; the enumerator returns each result in turn.
pub trait Dice {
    /// Makes a throw. Faces to which `classify` gives equal values must lead to the same outcome, because the
    /// enumerator follows only one of them.
    fn throw<M: PartialEq>(&mut self, throw: Throw, classify: impl Fn(u32) -> M) -> u32;

    /// Makes a throw if `is_needed`, and otherwise returns an unspecified face. If `is_needed` is random, this is
    /// faster than an `if`, as it avoids a mispredicted branch.
    fn throw_if<M: PartialEq>(&mut self, is_needed: bool, throw: Throw, classify: impl Fn(u32) -> M) -> u32 {
        if is_needed { self.throw(throw, classify) } else { 0 }
    }

    /// Makes a roll, whose total may be below 0. The enumerator returns a truncated tail of an exploding die as one
    /// total, of magnitude `OUT_OF_RANGE_TOTAL`.
    fn roll(&mut self, roll: &Roll) -> i64;

    /// Rolls `roll` `roll_count` times, counts each total below 0 as 0, and returns the sum.
    /// All sums of `saturation` or more must lead to the same outcome.
    fn roll_up_to(&mut self, roll: &Roll, roll_count: u32, saturation: u32) -> u32;

    /// Returns how many of `trial_count` independent trials succeed, each with probability `chance`.
    fn count_successes(&mut self, trial_count: u32, chance: f64) -> u32;

    /// Returns true with probability `chance`.
    fn chance(&mut self, chance: f64) -> bool;

    /// Adds `amount` to `tally`.
    fn add(&mut self, tally: Tally, amount: u32);

    /// Returns the running total of `tally`. Only its change within one call of the rules is meaningful.
    fn get_tally_total(&self, tally: Tally) -> u64;

    /// Returns whether `tally` was requested.
    fn wants(&self, tally: Tally) -> bool;

    /// Aborts the computation with an `error` in the rules themselves.
    fn fail(&mut self, error: Error);

    /// Appends a message to a replay's trace. The closure is called only if a trace is being recorded.
    fn say(&mut self, _message: impl FnOnce() -> String) {}

    /// Returns whether a replay's trace is being recorded.
    fn is_tracing(&self) -> bool {
        false
    }

    /// Charges a cost, in units of about 40 ns. Returns false if the result of this call will be discarded.
    fn charge_cost(&mut self, _cost: u64) -> bool {
        true
    }

    /// Rolls one die, every face of which matters.
    fn die(&mut self, sides: u32) -> u32 {
        self.throw(Throw::d(sides), |face| face)
    }

    /// Rolls `count` dice, and returns their faces in ascending order. The enumerator follows only multisets.
    fn pool(&mut self, count: u32, sides: u32) -> Vec<u32> {
        let mut faces = Vec::new();
        for face in 1..=sides {
            match count - faces.len() as u32 {
                0 => break,
                1 => faces.push(face - 1 + self.die(sides - face + 1)),
                remaining_count => {
                    let face_count = self.count_successes(remaining_count, 1.0 / f64::from(sides - face + 1));
                    faces.resize(faces.len() + face_count as usize, face);
                }
            }
        }
        faces
    }

    /// Rolls `count` dice, and counts those in each band of faces. `lowest_faces` has the first face of each band, in
    /// ascending order. The counts are a chain of binomials, so the enumerator never follows single faces.
    fn bands(&mut self, count: u32, sides: u32, lowest_faces: &[u32]) -> BandCounts {
        let mut band_counts: BandCounts = lowest_faces.iter().map(|_| 0).collect();
        let mut remaining_count = count;
        let mut band_end = sides + 1;
        for (band_count, &band_start) in band_counts.iter_mut().zip(lowest_faces).rev() {
            if remaining_count > 0 {
                *band_count =
                    self.count_successes(remaining_count, f64::from(band_end - band_start) / f64::from(band_end - 1));
            }
            remaining_count -= *band_count;
            band_end = band_start;
        }
        band_counts
    }

    /// Returns whether every result is being enumerated. If not, there is no gain in splitting a step.
    fn is_enumerating(&self) -> bool {
        false
    }

    /// Returns whether only the exact solver will use the results, and not simulation or best play. The rules may then
    /// drop state that nothing observes, and draw its effect from its conditional probability.
    fn is_exact_only(&self) -> bool {
        false
    }

    /// Returns whether the player is free to choose, as in best play. If not, the scenario's policy applies.
    fn chooses(&self) -> bool {
        false
    }

    /// Returns the index of the option that the player takes, which is 0 unless they are free to choose.
    fn choose(&mut self, _option_count: usize, _get_name: impl Fn(usize) -> String) -> usize {
        0
    }

    /// Adds 1 to a tally.
    fn tally(&mut self, tally: Tally) {
        self.add(tally, 1);
    }

    /// Adds `amount` to [`DOOM`], and records `cause` unless an earlier Doom has been added. A Doom that is added
    /// in any other way has [`CauseId::OTHER`].
    fn add_doom(&mut self, cause: CauseId, amount: u32) {
        if amount > 0 && self.get_tally_total(DOOM) == 0 {
            self.add(Tally::DOOM_CAUSE, cause.code());
        }
        self.add(DOOM, amount);
    }

    /// Records that a tally has no upper bound.
    fn mark_unbounded(&mut self, _tally: Tally) {}

    /// Truncates the current path, whose outcome is then unknown. Its probability must be negligible.
    fn truncate_path(&mut self) {}

    /// Rolls `roll_count` times, and adds the sum to `tally`. Above `saturation`, the sum affects only that tally.
    fn roll_into(&mut self, tally: Tally, roll: &Roll, roll_count: u32, saturation: u32) -> u32 {
        let total = self.roll_up_to(roll, roll_count, if self.wants(tally) { u32::MAX } else { saturation });
        self.add(tally, total);
        total
    }
}
