//! Explains one scenario's danger: what its Doom and ruin are, the main cause of its Doom, and when that comes.

use itertools::{Itertools, chain};

use super::headline::get_danger_label;
use super::ranking::{format_chance, is_tie, join_limited};
use crate::engine::Estimate;
use crate::report::Style;
use crate::rules::{CauseInfo, DOOM, PlanEvent, RUIN, SystemKind, Tally};
use crate::study::{ComparisonEntry, count_days};
use spellodds_core::text::format_thousands;

/// A share this close to one half is one half.
const SHARE_TOLERANCE: f64 = 1e-9;

/// Returns the system's description of `tally`, if it has one.
pub fn get_description(entry: &ComparisonEntry, tally: Tally) -> Option<&str> {
    entry.scenario.manual().tallies[tally.index()].nonempty_description()
}

/// Returns up to three sentences: why the scenario's ruin comes, what Doom and ruin mean there, and why and when its Doom comes.
pub fn explain_danger(entry: &ComparisonEntry, style: &Style) -> Vec<String> {
    let name = &entry.display_name;
    let meanings = [DOOM, RUIN]
        .into_iter()
        .filter(|&tally| entry.tallies.contains(tally))
        .filter_map(|tally| Some(format!("{} is “{}”", get_danger_label(tally), get_description(entry, tally)?)));
    let meanings = meanings.collect_vec().join(", and ");
    let findings = chain!(describe_main_cause(entry, style), describe_timing(entry, style)).join(", and ");
    let mut sentences = Vec::from_iter(describe_ruin_cause(entry, style).map(|clause| format!("In {name}, {clause}.")));
    if !meanings.is_empty() {
        sentences.push(if sentences.is_empty() {
            format!("In {name}, {meanings}.")
        } else {
            format!("There, {meanings}.")
        });
    }
    if !findings.is_empty() {
        let subject = if sentences.is_empty() { format!("In {name}, of the") } else { "Of its".into() };
        sentences.push(format!("{subject} first Dooms, {findings}."));
    }
    sentences
}

/// Formats `97% are caused by a failed push`, of the first Dooms.
pub fn describe_main_cause(entry: &ComparisonEntry, style: &Style) -> Option<String> {
    let shares = entry.supplements.causes.as_ref()?.list_shares();
    let (share, cause) =
        find_main_cause(entry, &shares.iter().map(|share| (share.cause, share.share)).collect_vec(), style)?;
    Some(format!("{share} are caused by {cause}"))
}

/// Formats `100% of the ruined had a first Doom caused by a failed push`.
pub fn describe_ruin_cause(entry: &ComparisonEntry, style: &Style) -> Option<String> {
    let (share, cause) = find_main_cause(entry, &entry.supplements.causes.as_ref()?.list_ruin_shares(), style)?;
    Some(format!("{share} of the ruined had a first Doom caused by {cause}"))
}

/// Returns the first of the descending `shares` as text, and its cause with any that tie. Returns `None` if the rules
/// name no cause.
fn find_main_cause(
    entry: &ComparisonEntry,
    shares: &[(&CauseInfo, Estimate)],
    style: &Style,
) -> Option<(String, String)> {
    let (&(main_cause, main_share), others) = shares.split_first()?;
    if shares.iter().all(|(cause, _)| cause.name == CauseInfo::OTHER_NAME) {
        return None;
    }
    let tied = others.iter().filter(|&&(_, share)| is_tie(share, main_share, style));
    let tied_labels = tied.map(|(cause, _)| format_cause(entry, cause)).collect_vec();
    let tie =
        if tied_labels.is_empty() { String::new() } else { format!(" (a tie with {})", join_limited(tied_labels)) };
    Some((format_chance(main_share, style), format!("{}{tie}", format_cause(entry, main_cause))))
}

/// A user's label may not read as part of a sentence, so it is quoted.
fn format_cause(entry: &ComparisonEntry, cause: &CauseInfo) -> String {
    let is_user_label = entry.scenario.manual().kind == SystemKind::Script && cause.name != CauseInfo::OTHER_NAME;
    if is_user_label { format!("“{}”", cause.label) } else { cause.label.clone() }
}

/// The chance that the first Doom comes with one planned casting.
struct CastingRisk {
    /// One-based, in the plan.
    casting_number: u64,
    /// One-based.
    day_number: u64,
    /// One-based, in its day.
    position: u64,
    probability: f64,
}

/// Differences the cumulative Doom `curve`.
fn list_casting_risks(entry: &ComparisonEntry, curve: &[f64]) -> Vec<CastingRisk> {
    let events = entry.scenario.plan.list_events();
    let days = (1..).zip(events.split(|&event| event == PlanEvent::LongRest));
    let castings = days.flat_map(|(day_number, events)| {
        (1..).zip(events.iter().filter(|event| event.is_cast())).map(move |(position, _)| (day_number, position))
    });
    let increments = chain!(&[0.0], curve).tuple_windows().map(|(before, after)| (after - before).max(0.0));
    let risks = (1..).zip(castings).zip(increments).map(|((casting_number, (day_number, position)), probability)| {
        CastingRisk { casting_number, day_number, position, probability }
    });
    risks.collect()
}

/// Returns the key whose castings have more than half of the risk, with their share of it.
fn find_majority(risks: &[CastingRisk], get_key: fn(&CastingRisk) -> u64) -> Option<(u64, Estimate)> {
    let totals = risks.iter().map(|risk| (get_key(risk), risk.probability)).into_grouping_map().sum();
    let total: f64 = risks.iter().map(|risk| risk.probability).sum();
    let (&key, &probability) =
        totals.iter().find(|&(_, &probability)| probability > total * (0.5 + SHARE_TOLERANCE))?;
    let is_only_key = totals.values().filter(|&&probability| probability > 0.0).count() == 1;
    Some((key, Estimate::exactly(if is_only_key { 1.0 } else { (probability / total).min(1.0_f64.next_down()) })))
}

/// Names the casting, or else the day, or else the position in a day, that has most of the first Dooms; or else their median.
pub fn describe_timing(entry: &ComparisonEntry, style: &Style) -> Option<String> {
    let Some(curve) = &entry.supplements.doom_curve else { return describe_median_day(entry) };
    let total = *curve.last()?;
    if total == 0.0 || curve.len() == 1 {
        return None;
    }
    let risks = list_casting_risks(entry, curve);
    let casting_count = format_thousands(risks.len() as u64);
    if let Some((number, share)) = find_majority(&risks, |risk| risk.casting_number) {
        let casting = match number {
            1 if entry.scenario.settings.has_learning() => "in learning or with the first casting".into(),
            1 => "with the first casting".into(),
            _ => format!("with casting {} of the {casting_count}", format_thousands(number)),
        };
        return Some(format!("{} come {casting}", format_chance(share, style)));
    }
    let median = &risks[curve.iter().position(|&chance| chance >= total * (0.5 - SHARE_TOLERANCE))?];
    if count_days(&entry.scenario) == 1 {
        return Some(format!("half have come by casting {} of the {casting_count}", median.casting_number));
    }
    if let Some((day_number, share)) = find_majority(&risks, |risk| risk.day_number) {
        return Some(format!("{} come on day {}", format_chance(share, style), format_thousands(day_number)));
    }
    let has_busy_days = risks.iter().any(|risk| risk.position > 1);
    Some(match find_majority(&risks, |risk| risk.position) {
        Some((position, share)) if has_busy_days => {
            format!("{} come with casting {position} of a day", format_chance(share, style))
        }
        _ => format!("half have come by day {}", format_thousands(median.day_number)),
    })
}

/// Without an exact curve, the results by day count bound the median.
fn describe_median_day(entry: &ComparisonEntry) -> Option<String> {
    let total = entry.get_chance(DOOM).filter(|chance| chance.value > 0.0)?;
    let shorter_plans = entry.supplements.by_day_count.iter();
    let median = shorter_plans
        .take_while(|result| result.day_count < count_days(&entry.scenario))
        .find(|result| result.get_chance(DOOM).is_some_and(|chance| chance.low >= total.high / 2.0))?;
    Some(format!("at least half have come by day {}", format_thousands(median.day_count.into())))
}
