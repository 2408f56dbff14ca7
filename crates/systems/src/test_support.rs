//! Plays rules with predetermined dice, so that a system is tested without the engine.

use std::collections::{HashMap, VecDeque};

use spellodds_core::rules::{Dice, KeyKind, KeyValue, Manual, Roll, Rules, Settings, Tally, Then, Throw};
use spellodds_core::{Error, Location};

/// Builds settings from `assignments` such as `spell.dc=13; caster.proficient=Arcana,Religion`.
pub fn parse_settings(manual: &Manual, assignments: &str) -> Settings {
    let location = Location::named("a test");
    let mut settings = Settings::new(&manual.keys, location.clone());
    for assignment in assignments.split("; ") {
        let (path, text) = assignment.split_once('=').unwrap();
        settings.set(path, parse_value(&manual.keys.find(path).unwrap().1.kind, text), &location);
    }
    settings
}

fn parse_value(kind: &KeyKind, text: &str) -> KeyValue {
    match kind {
        KeyKind::List(element, _) | KeyKind::ScalarOrList(element, _)
            if text.contains(',') || matches!(kind, KeyKind::List(..)) =>
        {
            KeyValue::list(text.split(',').map(|entry| parse_value(element, entry)))
        }
        KeyKind::Table(keys) => {
            let key = keys.shorthand_key().unwrap();
            let mut table = Settings::new(keys, Location::named("a test"));
            table.set(&key.path, parse_value(&key.kind, text), &Location::named("a test"));
            KeyValue::Table(table.into())
        }
        _ => kind.parse_value(text).unwrap(),
    }
}

/// Dice that return a queue of results, and record the tallies and the throws.
#[derive(Default)]
pub struct QueuedDice {
    results: VecDeque<u32>,
    totals: HashMap<usize, u64>,
    pub throws: Vec<Throw>,
}

impl QueuedDice {
    /// Plays one planned casting, which must consume exactly `results`: a face for each throw, a total for each roll
    /// that is not constant, a count for each binomial, and 0 or 1 for each chance strictly between 0 and 1.
    #[track_caller]
    pub fn play_casting<R: Rules>(rules: &R, state: &mut R::State, results: &[u32]) -> (Then, Self) {
        let mut dice = QueuedDice { results: results.iter().copied().collect(), ..Self::default() };
        loop {
            match rules.cast(state, &mut dice) {
                Then::Continue | Then::NextStep => {}
                then => {
                    assert!(dice.results.is_empty(), "unused results: {:?}", dice.results);
                    return (then, dice);
                }
            }
        }
    }

    pub fn get_totals<const N: usize>(&self, tallies: [Tally; N]) -> [u64; N] {
        tallies.map(|tally| self.get_tally_total(tally))
    }

    fn pop_result(&mut self) -> u32 {
        self.results.pop_front().expect("the rules rolled more often than the test expected")
    }
}

impl Dice for QueuedDice {
    fn throw<M: PartialEq>(&mut self, throw: Throw, _classify: impl Fn(u32) -> M) -> u32 {
        self.throws.push(throw);
        self.pop_result()
    }

    fn roll(&mut self, roll: &Roll) -> i64 {
        self.roll_up_to(roll, 1, u32::MAX).into()
    }

    fn roll_up_to(&mut self, roll: &Roll, repeat_count: u32, _cap: u32) -> u32 {
        match roll.fixed() {
            Some(amount) => amount * repeat_count,
            None if repeat_count == 0 => 0,
            None => self.pop_result(),
        }
    }

    fn count_successes(&mut self, _trial_count: u32, _probability: f64) -> u32 {
        self.pop_result()
    }

    fn chance(&mut self, probability: f64) -> bool {
        probability >= 1.0 || probability > 0.0 && self.pop_result() == 1
    }

    fn add(&mut self, tally: Tally, amount: u32) {
        *self.totals.entry(tally.index()).or_default() += u64::from(amount);
    }

    fn get_tally_total(&self, tally: Tally) -> u64 {
        self.totals.get(&tally.index()).copied().unwrap_or(0)
    }

    fn wants(&self, _tally: Tally) -> bool {
        true
    }

    fn fail(&mut self, error: Error) {
        panic!("{error}");
    }
}
