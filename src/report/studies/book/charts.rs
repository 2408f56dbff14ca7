//! A book's bar charts: one for each measure and each group of spells.

use itertools::Itertools;

use super::remarks::{collect_remarks, explain_coverage};
use crate::report::Style;
use crate::report::chart::{Chart, Shape};
use crate::report::studies::cells::describe_measure;
use crate::report::studies::{build_series, create_measure_chart, slugify};
use crate::rules::SUCCESS;
use crate::study::Book;

const SPELLS_PER_CHART: usize = 40;
const MAX_CHARTS_PER_MEASURE: usize = 5;
const PARTY_NOTE: &str = "The party's tallies are the sums of its members'.";

/// Returns each chart with its file stem. Spells without odds are omitted.
pub fn build_charts(book: &Book, style: &Style) -> Vec<(String, Chart)> {
    let spell_indexes = book.results[0].iter().positions(|result| result.has_odds()).collect_vec();
    let measures = &book.book_options.question.measures;
    let is_split = spell_indexes.len() > SPELLS_PER_CHART;
    let mut charts = Vec::new();
    for (measure_index, measure) in measures.iter().enumerate() {
        let is_primary = measures.len() == 1 || measure_index == 0 && book.book_options.has_default_measures;
        let stem = if is_primary { "book".into() } else { format!("book-{}", slugify(&measure.to_string())) };
        for (group_index, group) in spell_indexes.chunks(SPELLS_PER_CHART).take(MAX_CHARTS_PER_MEASURE).enumerate() {
            let start = group_index * SPELLS_PER_CHART;
            let range_note = is_split
                .then(|| format!("Spells {} to {} of {}.", start + 1, start + group.len(), spell_indexes.len()));
            let stem = if is_split { format!("{stem}-{}", group_index + 1) } else { stem.clone() };
            charts.push((stem, build_chart(book, measure_index, group, range_note, style)));
        }
    }
    charts
}

fn build_chart(
    book: &Book,
    measure_index: usize,
    spell_indexes: &[usize],
    range_note: Option<String>,
    style: &Style,
) -> Chart {
    let measures = &book.book_options.question.measures;
    let measure = &measures[measure_index];
    let title = match &style.title {
        Some(title) if measures.len() == 1 => title.clone(),
        _ => format!("{}: {measure}", style.resolve_title(&book.title)),
    };
    let is_impossible = |&index: &usize| book.results_of_spell(index).any(|(_, result)| result.is_impossible());
    let has_zeros = measure.is_statistic_of(SUCCESS) && spell_indexes.iter().any(is_impossible);
    let mut notes = Vec::from_iter(range_note);
    notes.extend(describe_measure(measure));
    notes.extend(has_zeros.then(|| format!("At 0%, {}.", book.manual().spell_list.impossible_remark)));
    notes.extend(book.are_rows_identical().then(|| "All spells are alike: no column sets a key.".into()));
    notes.extend(explain_coverage(book));
    notes.extend(book.casters.iter().any(|caster| !caster.members.is_empty()).then(|| PARTY_NOTE.into()));
    notes.extend([describe_plan(book), book.describe_method()]);

    let caster_series = book.casters.iter().zip(&book.results).enumerate().map(|(caster_index, (caster, results))| {
        let estimates = spell_indexes.iter().map(|&index| results[index].case.estimates[measure_index]);
        build_series(caster.name.clone(), caster_index, measure, estimates, style)
    });
    Chart {
        category_title: "Spell".into(),
        categories: spell_indexes.iter().map(|&index| format_category(book, index)).collect(),
        series_title: "Caster".into(),
        series: caster_series.collect(),
        ..create_measure_chart(measure, Shape::Bars, title, notes.join(" "))
    }
}

/// A chart has no column in which to mark an inherited value, so the spell's name says so.
fn format_category(book: &Book, spell_index: usize) -> String {
    let name = &book.sheet.spells[spell_index].name;
    let result = &book.results[0][spell_index];
    if result.inherited_keys.is_empty() {
        return name.clone();
    }
    format!("{name} ({})", collect_remarks(result, book.manual(), |_| false).join("; "))
}

fn describe_plan(book: &Book) -> String {
    match book.sample_scenarios.iter().map(|scenario| scenario.plan.to_string()).all_equal_value() {
        Ok(plan) => format!("Plan: {plan}."),
        Err(_) => "Each caster has their own plan.".into(),
    }
}
