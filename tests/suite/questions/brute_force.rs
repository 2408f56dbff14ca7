//! Random questions, against a direct reading of their definitions on every possible trial of a small system.

use itertools::Itertools;
use proptest::prelude::*;
use spellodds::engine::Method;
use spellodds::rules::{ATTEMPTS, BACKLASH, DOOM, SUCCESS};
use spellodds::rules::{Dice, Manual, Rules, Settings, Tally, TallyInfo, Then};
use spellodds::scenario::{Draft, Scenario, System};

use super::{create_proptest_config, evaluate_measures, is_consistent};

const TALLIES: [(&str, Tally); 4] =
    [("success", SUCCESS), ("backlash", BACKLASH), ("doom", DOOM), ("damage", Tally::own(0))];
/// What each face of the casting's d4 adds to [`TALLIES`].
const ADDITIONS: [[u32; 4]; 4] = [[1, 0, 0, 0], [1, 1, 0, 1], [0, 1, 0, 3], [0, 0, 1, 0]];
const CASTINGS_BY_DAY: [usize; 3] = [3, 0, 2];

/// A Doom skips the rest of the day if it is on the first casting of a trial, and otherwise ends the trial.
struct FourFaces;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct FourFacesState {
    has_cast: bool,
    is_barred: bool,
    pending_face: Option<usize>,
}

impl Rules for FourFaces {
    type State = FourFacesState;

    fn start(&self) -> FourFacesState {
        FourFacesState::default()
    }

    /// The damage comes in a second step, so that a casting's additions span two calls.
    fn cast(&self, state: &mut FourFacesState, dice: &mut impl Dice) -> Then {
        if state.is_barred {
            return Then::Skip;
        }
        let Some(face) = state.pending_face.take() else {
            let face = dice.die(4) as usize - 1;
            dice.tally(ATTEMPTS);
            (0..3).for_each(|index| dice.add(TALLIES[index].1, ADDITIONS[face][index]));
            state.pending_face = Some(face);
            return Then::NextStep;
        };
        dice.add(TALLIES[3].1, ADDITIONS[face][3]);
        state.is_barred = face == 3;
        let had_cast = std::mem::replace(&mut state.has_cast, true);
        if state.is_barred && had_cast { Then::EndTrial } else { Then::Finish }
    }

    fn long_rest(&self, state: &mut FourFacesState, _dice: &mut impl Dice) -> Then {
        state.is_barred = false;
        Then::Finish
    }
}

fn build_scenario() -> Scenario {
    let tallies = TallyInfo::list([Some(""), Some(""), None, Some(""), None], [TallyInfo::new("damage", Some(""))]);
    let system = System::new(Manual::new("four-faces", Vec::new(), tallies, Vec::new()), |_: &Settings| Ok(FourFaces));
    let mut draft = Draft::new(system, "Four faces");
    draft.set("plan.casts", &CASTINGS_BY_DAY.iter().join(",")).unwrap();
    draft.set("plan.short_rest_every", "2").unwrap();
    draft.build().unwrap()
}

#[derive(Clone, Copy, PartialEq)]
enum TrialEvent {
    Made(usize),
    NotMade,
    DayEnd,
}

/// Returns the trial for each of the equally likely sequences of faces.
fn list_trials() -> Vec<Vec<TrialEvent>> {
    let sequences = std::iter::repeat_n(0..4, CASTINGS_BY_DAY.iter().sum()).multi_cartesian_product();
    sequences.map(|faces| play_trial(&faces)).collect()
}

fn play_trial(faces: &[usize]) -> Vec<TrialEvent> {
    let mut events = Vec::new();
    let mut faces = faces.iter();
    let mut has_ended = false;
    for casting_count in CASTINGS_BY_DAY {
        let mut is_barred = false;
        for &face in faces.by_ref().take(casting_count) {
            let is_made = !is_barred && !has_ended;
            is_barred |= is_made && face == 3;
            has_ended |= is_made && face == 3 && !events.is_empty();
            events.push(if is_made { TrialEvent::Made(face) } else { TrialEvent::NotMade });
        }
        events.push(TrialEvent::DayEnd);
    }
    events
}

#[derive(Clone, Debug)]
enum TestQuantity {
    Tally(usize),
    Derived(&'static str, Box<TestCondition>),
}

#[derive(Clone, Debug)]
enum TestCondition {
    Compare(TestQuantity, &'static str, u32),
    Not(Box<TestCondition>),
    Join(Box<TestCondition>, &'static str, Box<TestCondition>),
}

impl TestQuantity {
    fn to_text(&self) -> String {
        match self {
            TestQuantity::Tally(index) => TALLIES[*index].0.into(),
            TestQuantity::Derived(name, condition) => format!("{name}({})", condition.to_text()),
        }
    }

    fn evaluate(&self, events: &[TrialEvent]) -> u32 {
        let castings = events.iter().filter(|event| matches!(event, TrialEvent::Made(_)));
        match self {
            TestQuantity::Tally(index) => events
                .iter()
                .map(|event| if let TrialEvent::Made(face) = event { ADDITIONS[*face][*index] } else { 0 })
                .sum(),
            TestQuantity::Derived("days", condition) => {
                let days = events.split_inclusive(|&event| event == TrialEvent::DayEnd);
                days.filter(|day| day.len() > 1 && day.ends_with(&[TrialEvent::DayEnd]) && condition.holds(day)).count()
                    as u32
            }
            TestQuantity::Derived("castings", condition) => {
                castings.filter(|&&event| condition.holds(&[event])).count() as u32
            }
            TestQuantity::Derived(_, condition) => {
                let results = castings.map(|&event| condition.holds(&[event])).collect_vec();
                results.split(|is_met| !is_met).map(<[bool]>::len).max().unwrap_or(0) as u32
            }
        }
    }
}

impl TestCondition {
    fn to_text(&self) -> String {
        match self {
            TestCondition::Compare(quantity, relation, bound) => format!("{} {relation} {bound}", quantity.to_text()),
            TestCondition::Not(operand) => format!("not {}", operand.to_text()),
            TestCondition::Join(left, keyword, right) => format!("({} {keyword} {})", left.to_text(), right.to_text()),
        }
    }

    fn holds(&self, events: &[TrialEvent]) -> bool {
        match self {
            TestCondition::Compare(quantity, relation, bound) => {
                let symbol = ['<', '=', '>'][(quantity.evaluate(events).cmp(bound) as i8 + 1) as usize];
                relation.contains(symbol)
            }
            TestCondition::Not(operand) => !operand.holds(events),
            TestCondition::Join(left, "and", right) => left.holds(events) && right.holds(events),
            TestCondition::Join(left, _, right) => left.holds(events) || right.holds(events),
        }
    }
}

/// `derivations` has the derived tallies that are allowed at each level of nesting.
fn generate_quantity(derivations: &'static [&'static [&'static str]]) -> BoxedStrategy<TestQuantity> {
    let tally = (0..TALLIES.len()).prop_map(TestQuantity::Tally);
    let Some((&names, inner)) = derivations.split_first() else { return tally.boxed() };
    let derived = (prop::sample::select(names), generate_condition(inner, 2));
    prop_oneof![tally, derived.prop_map(|(name, condition)| TestQuantity::Derived(name, condition.into()))].boxed()
}

fn generate_condition(derivations: &'static [&'static [&'static str]], max_bound: u32) -> BoxedStrategy<TestCondition> {
    let bound = prop_oneof![3 => 1..=2_u32, 1 => 0..=max_bound];
    let comparison = (generate_quantity(derivations), prop::sample::select(&[">=", ">", "<=", "<", "=="][..]), bound);
    let leaf = comparison.prop_map(|(quantity, relation, bound)| TestCondition::Compare(quantity, relation, bound));
    let condition = leaf.prop_recursive(2, 3, 2, |inner| {
        let join = (inner.clone(), prop::sample::select(&["and", "or"][..]), inner.clone());
        prop_oneof![
            inner.prop_map(|operand| TestCondition::Not(operand.into())),
            join.prop_map(|(left, keyword, right)| TestCondition::Join(left.into(), keyword, right.into())),
        ]
    });
    condition.boxed()
}

const DERIVATIONS: &[&[&str]] = &[&["castings", "days", "streak"], &["castings", "streak"]];

fn compute_mean(trials: &[Vec<TrialEvent>], get_value: impl Fn(&[TrialEvent]) -> u32) -> Option<f64> {
    let sum: u32 = trials.iter().map(|trial| get_value(trial)).sum();
    (!trials.is_empty()).then(|| f64::from(sum) / trials.len() as f64)
}

fn get_quantile(sorted_values: &[u32], level: f64) -> f64 {
    let rank = (level * sorted_values.len() as f64 - 1e-9).ceil() as usize;
    sorted_values[rank.clamp(1, sorted_values.len()) - 1].into()
}

fn is_before(first: &TestCondition, second: &TestCondition, trial: &[TrialEvent]) -> bool {
    let mut prefixes = (1..=trial.len()).map(|len| &trial[..len]);
    prefixes.find(|prefix| first.holds(prefix) || second.holds(prefix)).is_some_and(|prefix| !second.holds(prefix))
}

proptest! {
    #![proptest_config(create_proptest_config(40))]

    #[test]
    fn every_method_matches_the_definitions(
        first in generate_condition(DERIVATIONS, 7),
        second in generate_condition(DERIVATIONS, 7),
        quantity in generate_quantity(DERIVATIONS),
    ) {
        let trials = list_trials();
        let accepted = trials.iter().filter(|trial| second.holds(trial)).cloned().collect_vec();
        let [a, b, x] = [first.to_text(), second.to_text(), quantity.to_text()];
        let accepted_mean = compute_mean(&accepted, |trial| quantity.evaluate(trial));
        let attempts = compute_mean(&accepted, |trial| trial.iter().filter(|event| matches!(event, TrialEvent::Made(_))).count() as u32);
        let sorted_values = accepted.iter().map(|trial| quantity.evaluate(trial)).sorted().collect_vec();
        let cases = [
            (a.clone(), compute_mean(&trials, |trial| first.holds(trial).into())),
            (format!("{a} given {b}"), compute_mean(&accepted, |trial| first.holds(trial).into())),
            (format!("{a} before {b}"), compute_mean(&trials, |trial| is_before(&first, &second, trial).into())),
            (format!("{x}.mean given {b}"), accepted_mean),
            (format!("{x}.per_casting given {b}"), accepted_mean.zip(attempts).map(|(mean, attempts)| mean / attempts)),
            (format!("{x}.at_most.5 given {b}"), compute_mean(&accepted, |trial| (quantity.evaluate(trial) <= 5).into())),
        ];
        let texts = cases.iter().map(|(text, _)| text.as_str()).collect_vec();
        let scenario = build_scenario();
        for method in [Method::Exact, Method::Simulate, Method::Dice] {
            let percentile_text = format!("{x}.p30 given {b}");
            if let Some(percentile) = evaluate_measures(&scenario, &[&percentile_text], method, 3_000).estimates[0] {
                // A sample's percentile is the true one at a level within five standard errors of 0.3.
                let sample_size = 3_000.0 * accepted.len() as f64 / trials.len() as f64;
                let margin = if method == Method::Exact { 0.0 } else { 5.0 * (0.3 * 0.7 / sample_size).sqrt() };
                let [low, high] = [0.3 - margin, 0.3 + margin].map(|level| get_quantile(&sorted_values, level));
                prop_assert!((low..=high).contains(&percentile.value), "{method}, {percentile_text}: {percentile:?}");
            } else {
                prop_assert!(accepted.is_empty() || method != Method::Exact && accepted.len() < 5);
            }
            let result = evaluate_measures(&scenario, &texts, method, 3_000);
            for ((text, expected), estimate) in cases.iter().zip(result.estimates) {
                let is_match = match (estimate, *expected) {
                    (Some(estimate), Some(expected)) => is_consistent(estimate, expected) || method != Method::Exact && accepted.len() < 20,
                    (None, Some(_)) => method != Method::Exact && accepted.len() < 5,
                    (estimate, None) => estimate.is_none(),
                };
                prop_assert!(is_match, "{method}, {text}: {estimate:?} is not {expected:?}");
            }
        }
    }
}
