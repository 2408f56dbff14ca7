//! Ranges that overlap, and totals of a roll with no names that no row has.
//!
//! A gap that depends on keys or counters is found when a scenario comes to it.

use spellodds_core::rules::{ErrorList, Roll};
use spellodds_core::text::quote_input;

use crate::runtime::ranges::RangeSet;
use crate::tables::model::{RangeTest, Row, Table};
use crate::tables::narration::create_unmatched_error;

/// Returns the totals that `roll` can give. Beyond the listed totals of an exploding die, any is taken to be possible.
pub fn find_totals(roll: &Roll) -> Option<RangeSet> {
    let pmf = roll.spread()?;
    let first = pmf.totals().next()?.0;
    let last = pmf.totals().next_back()?.0;
    let tails =
        [pmf.lowest().is_none().then_some(i64::MIN..=first), pmf.highest().is_none().then_some(last..=i64::MAX)];
    Some(RangeSet::new(pmf.totals().map(|(total, _)| total..=total).chain(tails.into_iter().flatten())))
}

/// Returns the totals of the table's roll, if it has no names.
pub fn find_fixed_totals(table: &Table) -> Option<RangeSet> {
    find_totals(&table.roll.as_ref()?.term.as_fixed_dice()?.parse().ok()?)
}

pub fn check_gaps(table: &Table, errors: &mut ErrorList) {
    let tests: Option<Vec<&RangeTest>> = table.rows.iter().map(|row| row.total.as_ref()).collect();
    let Some(tests) = tests.filter(|tests| !tests.is_empty()) else { return };
    let Some(roll) = table.roll.as_ref().and_then(|roll| roll.term.as_fixed_dice()?.parse::<Roll>().ok()) else {
        return;
    };
    let uncovered = RangeSet::new(tests.iter().flat_map(|test| test.ranges.ranges()).cloned()).complement();
    let mut totals = roll.spread().into_iter().flat_map(|pmf| pmf.totals());
    if let Some((total, _)) = totals.find(|(total, _)| uncovered.ranges().iter().any(|range| range.contains(total))) {
        errors.push(create_unmatched_error(table, Some(total), &[]));
    }
}

/// The row's `total` or `natural`, if that is its only test.
fn get_only_test(row: &Row) -> Option<&RangeTest> {
    if row.when.is_some() { None } else { row.total.as_ref().xor(row.natural.as_ref()) }
}

/// Returns whether any two rows overlap.
pub fn check_overlaps(table: &Table, errors: &mut ErrorList) -> bool {
    let mut has_overlap = false;
    for (index, row) in table.rows.iter().enumerate() {
        let Some(test) = get_only_test(row) else { continue };
        let overlap = (1..).zip(&table.rows[..index]).find_map(|(number, earlier)| {
            let earlier = get_only_test(earlier).filter(|earlier| earlier.value_index == test.value_index)?;
            let shared = earlier.ranges.intersect(&test.ranges);
            (!shared.is_empty()).then_some((number, earlier, shared))
        });
        if let Some((number, earlier, shared)) = overlap {
            let [text, earlier_text] = [test, earlier].map(|test| quote_input(&test.text));
            let error =
                test.cell.create_error(format!("{text} overlaps {earlier_text} of row {number}: both have {shared}"));
            errors.push(error.with_advice("a range includes both of its ends; give each result to one row"));
            has_overlap = true;
        }
    }
    has_overlap
}
