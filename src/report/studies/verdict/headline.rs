//! The opening paragraphs of the verdict: which scenario is the most dangerous, and why.

use itertools::{Itertools, chain};

use super::explanation::explain_danger;
use super::ranking::{Ranking, format_chance, join_names};
use crate::report::Style;
use crate::report::studies::plans::{self, PlanRelation};
use crate::rules::{DOOM, RUIN, Tally};
use crate::study::{Comparison, ComparisonEntry};
use spellodds_core::text::{capitalize, join_list};

/// A longer tie is named, and only this many of its scenarios are explained.
const MAX_EXPLAINED_COUNT: usize = 3;

pub fn get_danger_label(tally: Tally) -> &'static str {
    if tally == DOOM { "Doom" } else { "ruin" }
}

/// Returns whether the scenario's rules have a Doom or ruin.
pub fn has_danger(entry: &ComparisonEntry) -> bool {
    entry.tallies.contains(DOOM) || entry.tallies.contains(RUIN)
}

/// Builds one paragraph, or two if Doom and ruin have different leaders.
pub fn build_paragraphs(contenders: &[&ComparisonEntry], style: &Style) -> Vec<String> {
    let dangerous = contenders.iter().copied().filter(|entry| has_danger(entry)).collect_vec();
    match dangerous[..] {
        [] if contenders.len() == 1 => {
            vec![format!("{} has no Doom or ruin in its rules.", contenders[0].display_name)]
        }
        [] => vec!["None of these has a Doom or ruin in its rules, so none can be called the most dangerous.".into()],
        [entry] => vec![describe_only_entry(entry, contenders.len(), style)],
        _ => rank_entries(&dangerous, contenders.len(), style),
    }
}

/// Formats `28.4% for Doom and 0% for ruin`.
fn format_dangers(entry: &ComparisonEntry, style: &Style) -> String {
    let chances = [DOOM, RUIN].into_iter().filter_map(|tally| {
        Some(format!("{} for {}", format_chance(entry.get_chance(tally)?, style), get_danger_label(tally)))
    });
    join_list(chances, "and")
}

fn describe_only_entry(entry: &ComparisonEntry, contender_count: usize, style: &Style) -> String {
    let name = &entry.display_name;
    let dangers = format_dangers(entry, style);
    let opening = match contender_count {
        1 => format!("Under this plan, the chances in {name} are {dangers}."),
        _ => format!("Only {name} has a Doom or ruin in its rules. Under this plan, its chances are {dangers}."),
    };
    chain!([opening], explain_danger(entry, style)).join(" ")
}

/// Ruin decides, because it is the loss that lasts in every system, whereas Dooms differ. Doom decides if some scenario
/// has no rule for ruin, if no ruin can come, or if it breaks a tie in ruin.
fn choose_deciding_tally(doom: &Ranking<'_>, ruin: &Ranking<'_>, entry_count: usize) -> Tally {
    let is_ruin_comparable = ruin.entry_count() == entry_count && !ruin.leaders.is_empty();
    let breaks_tie = ruin.leaders.len() > 1 && matches!(&doom.leaders[..], [leader] if ruin.is_leader(leader.entry));
    if doom.leaders.is_empty() || is_ruin_comparable && !breaks_tie { RUIN } else { DOOM }
}

fn rank_entries(entries: &[&ComparisonEntry], contender_count: usize, style: &Style) -> Vec<String> {
    let [doom, ruin] = [DOOM, RUIN].map(|tally| Ranking::new(entries, style, |entry| entry.get_chance(tally)));
    let scenarios = entries.iter().map(|entry| &entry.scenario).collect_vec();
    let plan = match plans::compare_plans(&scenarios) {
        PlanRelation::Shared => "this plan",
        PlanRelation::SameSchedule | PlanRelation::OnlyDifference => "their own plans",
        PlanRelation::Unlike => "plans that are not like for like",
    };
    if doom.leaders.is_empty() && ruin.leaders.is_empty() {
        let ranking = if doom.entry_count() > 0 { &doom } else { &ruin };
        let finding = ranking.describe_leaders("Doom or ruin");
        return vec![format!("Under {plan}, {finding} in {}, which is a tie.", join_names(entries.iter().copied()))];
    }
    let deciding_tally = choose_deciding_tally(&doom, &ruin, entries.len());
    let [(label, first), (other_label, second)] =
        if deciding_tally == RUIN { [("ruin", ruin), ("Doom", doom)] } else { [("Doom", doom), ("ruin", ruin)] };

    let verb = if first.leaders.len() == 1 { "is" } else { "tie as" };
    let scope = if entries.len() < contender_count { " (of those with a Doom or ruin)" } else { "" };
    let opening = format!(
        "{} {verb} the most dangerous under {plan}{scope}, with the most {label}: {}.",
        first.join_leader_names(),
        first.format_chances(style)
    );
    let first_explanations = first.leaders.iter().take(MAX_EXPLAINED_COUNT).map(|leader| leader.entry);
    let first_paragraph =
        chain!([opening], first_explanations.flat_map(|entry| explain_danger(entry, style))).join(" ");
    if second.entry_count() == 0 {
        return vec![first_paragraph];
    }

    let finding = match &second.list_all()[..] {
        [only] => format!("Only {} has {other_label} in its rules", only.entry.display_name),
        // A name keeps its letter case.
        _ if second.leaders.is_empty() => capitalize(&second.describe_leaders(other_label)),
        _ => second.describe_leaders(other_label),
    };
    let ranking_sentence = format!("{finding}: {}.", second.format_chances(style));
    let unexplained = second.leaders.iter().map(|leader| leader.entry).filter(|entry| !first.is_leader(entry));
    let explanations = unexplained.take(MAX_EXPLAINED_COUNT).flat_map(|entry| explain_danger(entry, style));
    vec![first_paragraph, chain!([ranking_sentence], explanations).join(" ")]
}

/// Gives the chances of the only party, whose members are ranked in its place.
pub fn describe_single_party(comparison: &Comparison, style: &Style) -> Option<String> {
    let party = comparison.entries.iter().filter(|entry| entry.scenario.is_party()).exactly_one().ok()?;
    (comparison.entries.len() > 1 && has_danger(party))
        .then(|| format!("The chances that it befalls somebody in the party are {}.", format_dangers(party, style)))
}
