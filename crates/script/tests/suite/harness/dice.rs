//! A `Dice` that follows a given path of choices, and records every request.

use spellodds_core::Error;
use spellodds_core::rules::{Dice, Roll, Tally, Throw};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backend {
    /// The evaluator, falling back to the call cache and the interpreter.
    Automatic,
    /// The interpreter alone, as in a replay.
    Interpreter,
}

pub struct PathDice {
    backend: Backend,
    /// The option to take at each choice, modulo the option count. Later choices take the first.
    path: Vec<usize>,
    /// The option count of each choice made.
    pub option_counts: Vec<usize>,
    pub probability: f64,
    pub requests: Vec<String>,
    pub tallies: [u64; Tally::SLOT_COUNT],
    pub error: Option<Error>,
    /// Only the interpreter narrates.
    pub has_narration: bool,
}

impl PathDice {
    pub fn new(backend: Backend, path: Vec<usize>) -> Self {
        PathDice {
            backend,
            path,
            option_counts: Vec::new(),
            probability: 1.0,
            requests: Vec::new(),
            tallies: [0; Tally::SLOT_COUNT],
            error: None,
            has_narration: false,
        }
    }

    fn select<T>(&mut self, request: String, options: impl IntoIterator<Item = (T, f64)>) -> T {
        let mut options: Vec<(T, f64)> = options.into_iter().filter(|(_, probability)| *probability > 0.0).collect();
        let index = self.path.get(self.option_counts.len()).map_or(0, |choice| choice % options.len());
        self.option_counts.push(options.len());
        self.requests.push(request);
        self.probability *= options[index].1;
        options.swap_remove(index).0
    }
}

impl Dice for PathDice {
    fn throw<M: PartialEq>(&mut self, throw: Throw, _classify: impl Fn(u32) -> M) -> u32 {
        let Throw::Die(sides, _) = throw else { unreachable!("scripts throw only plain dice") };
        self.select(format!("d{sides}"), (1..=sides).map(|face| (face, 1.0 / f64::from(sides))))
    }

    fn roll(&mut self, roll: &Roll) -> i64 {
        let totals: Vec<(i64, f64)> = roll.spread().map_or(vec![(0, 1.0)], |pmf| pmf.totals().collect());
        self.select(roll.to_string(), totals)
    }

    fn roll_up_to(&mut self, _roll: &Roll, _times: u32, _cap: u32) -> u32 {
        unreachable!("scripts never make a capped roll")
    }

    fn count_successes(&mut self, trial_count: u32, chance: f64) -> u32 {
        (0..trial_count).map(|_| u32::from(self.chance(chance))).sum()
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.select(format!("chance {chance}"), [(false, 1.0 - chance), (true, chance)])
    }

    fn add(&mut self, tally: Tally, amount: u32) {
        self.tallies[tally.index()] += u64::from(amount);
    }

    fn get_tally_total(&self, tally: Tally) -> u64 {
        self.tallies[tally.index()]
    }

    fn wants(&self, _tally: Tally) -> bool {
        true
    }

    fn fail(&mut self, error: Error) {
        self.error = Some(error);
    }

    fn say(&mut self, _message: impl FnOnce() -> String) {
        self.has_narration = true;
    }

    fn is_tracing(&self) -> bool {
        self.backend == Backend::Interpreter
    }
}
