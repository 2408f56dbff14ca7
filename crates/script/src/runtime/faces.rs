//! The names of the statistics of a roll's first dice, and a cache of the rolls that report them.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use spellodds_core::rules::{FaceRoll, FaceStatistic};
use spellodds_core::text::quote_input;

use super::error::RuntimeError;
use super::ranges::{RangeSet, parse_ranges};
use super::text::TextRef;

const MAX_CACHED_ROLL_COUNT: usize = 1_024;

/// Parses `natural`, `highest`, `lowest`, `matches` or `count(RANGES)`.
pub fn parse_statistic(name: &str) -> Result<FaceStatistic, String> {
    let name = &*name.trim().to_lowercase();
    Ok(match name {
        "natural" => FaceStatistic::Sum,
        "highest" => FaceStatistic::Highest,
        "lowest" => FaceStatistic::Lowest,
        "matches" => FaceStatistic::Matches,
        _ if let Some(ranges) = name.strip_prefix("count(").and_then(|rest| rest.strip_suffix(')')) => {
            FaceStatistic::Count(parse_ranges(ranges)?.ranges().to_vec())
        }
        _ => return Err(format!("{} is not natural, highest, lowest, matches or count(…)", quote_input(name))),
    })
}

/// The inverse of [`parse_statistic`].
pub fn format_statistic(statistic: &FaceStatistic) -> String {
    match statistic {
        FaceStatistic::Sum => "natural".into(),
        FaceStatistic::Highest => "highest".into(),
        FaceStatistic::Lowest => "lowest".into(),
        FaceStatistic::Matches => "matches".into(),
        FaceStatistic::Count(ranges) => format!("count({})", RangeSet::new(ranges.iter().cloned())),
    }
}

/// Parses `dice` through a thread-local cache, which keeps each roll's joint distributions.
pub fn get_face_roll(dice: TextRef<'_>, statistics: &[FaceStatistic]) -> Result<Arc<FaceRoll>, RuntimeError> {
    type Cache = FxHashMap<Box<str>, Vec<Arc<FaceRoll>>>;
    thread_local!(static CACHE: RefCell<Cache> = RefCell::default());
    CACHE.with_borrow_mut(|cache| {
        let mut candidates = cache.get(dice.content).into_iter().flatten();
        if let Some(roll) = candidates.find(|roll| roll.statistics() == statistics) {
            return Ok(roll.clone());
        }
        let roll = Arc::new(FaceRoll::new(dice.to_roll()?, statistics.to_vec()));
        if cache.len() == MAX_CACHED_ROLL_COUNT {
            cache.clear();
        }
        cache.entry(dice.content.into()).or_default().push(roll.clone());
        Ok(roll)
    })
}
