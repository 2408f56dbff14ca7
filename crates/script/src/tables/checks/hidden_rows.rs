//! A row that the rows above it hide whatever the keys are.

use spellodds_core::Error;
use spellodds_core::rules::{ErrorList, FaceRoll, FaceStatistic, Roll};
use spellodds_core::text::{join_list, quote_input};

use super::ranges::{find_fixed_totals, find_totals};
use super::region::{ConditionBox, Region, RegionBuilder, intersect_regions, subtract_region};
use crate::runtime::number::ArithmeticOperator;
use crate::runtime::ranges::RangeSet;
use crate::tables::model::{Row, RuleModel, Table};
use crate::tables::term::{FirstDice, TOTAL_INDEX, Term};

/// The most rows that a message names.
const MAX_LISTED_ROW_COUNT: usize = 4;

pub fn check(model: &RuleModel, table: &Table, errors: &mut ErrorList) {
    let mut builder = RegionBuilder::default();
    let Some(domain) = build_domain(model, table, &mut builder) else { return };
    // The results that no row has taken so far. Where it cannot be computed, it stays too large.
    let mut unmatched = domain.clone();
    let mut earlier_regions: Vec<(usize, Region)> = Vec::new();
    for (number, row) in (1..).zip(&table.rows) {
        let Some(region) = build_row_region(row, &mut builder).and_then(|region| intersect_regions(&region, &domain))
        else {
            continue;
        };
        if !region.is_empty() && intersect_regions(&region, &unmatched).is_some_and(|rest| rest.is_empty()) {
            errors.push(report_hidden_row(row, &region, &earlier_regions));
        } else if row.when.as_ref().is_none_or(|when| when.term.is_deterministic()) {
            unmatched = subtract_region(unmatched.clone(), &region).unwrap_or(unmatched);
            earlier_regions.push((number, region));
        }
        if errors.is_full() {
            return;
        }
    }
}

/// A `when` that has dice is left out, so the region may be too large.
fn build_row_region(row: &Row, builder: &mut RegionBuilder) -> Option<Region> {
    let mut region = match &row.when {
        Some(when) if when.term.is_deterministic() => builder.build_condition(&when.term)?,
        _ => vec![ConditionBox::default()],
    };
    for test in row.iter_range_tests() {
        region =
            intersect_regions(&region, &builder.build_membership(&Term::RollValue(test.value_index), &test.ranges)?)?;
    }
    Some(region)
}

/// The region of the values that are possible whatever the keys are.
fn build_domain(model: &RuleModel, table: &Table, builder: &mut RegionBuilder) -> Option<Region> {
    let mut domains: Vec<(Term, RangeSet)> = Vec::new();
    let total = Term::RollValue(TOTAL_INDEX);
    domains.extend(find_fixed_totals(table).map(|totals| (total.clone(), totals)));
    if let Some(roll) = &table.roll
        && let Some(index) = model.statistics.iter().position(|statistic| *statistic == FaceStatistic::Sum)
        && let FirstDice::Certain(dice) = roll.term.find_first_dice()
        && let Some(Ok(dice_roll)) = dice.as_fixed_dice().map(str::parse::<Roll>)
        && let Some(pool) = FaceRoll::new(dice_roll.clone(), Vec::new()).get_summed_first_dice()
    {
        let natural = Term::RollValue(1 + index);
        if *dice == roll.term
            && let Some(offset) = find_constant_offset(pool, &dice_roll)
        {
            builder
                .aliases
                .push((natural, Term::calculate(total, ArithmeticOperator::Subtract, Term::Integer(offset))));
        } else {
            domains.extend(find_totals(pool).map(|totals| (natural, totals)));
        }
    }
    for term in table.rows.iter().flat_map(|row| &row.when).flat_map(|when| when.term.list_subterms()) {
        if let Term::Choice { order, .. } = term
            && !domains.iter().any(|(known, _)| known == term)
        {
            domains.push((term.clone(), RangeSet::new(std::iter::once(0..=order.len() as i64 - 1))));
        }
    }
    domains.iter().try_fold(vec![ConditionBox::default()], |domain, (term, values)| {
        intersect_regions(&domain, &builder.build_membership(term, values)?)
    })
}

/// Returns the constant that `roll` adds to `pool`, if that is all that it does.
fn find_constant_offset(pool: &Roll, roll: &Roll) -> Option<i64> {
    let offset = roll.spread()?.lowest()? - pool.spread()?.lowest()?;
    (format!("{pool}{offset:+}").parse::<Roll>().ok()? == *roll).then_some(offset)
}

fn report_hidden_row(row: &Row, region: &Region, earlier_regions: &[(usize, Region)]) -> Error {
    let numbers: Vec<usize> = earlier_regions
        .iter()
        .filter(|(_, earlier)| intersect_regions(earlier, region).is_none_or(|shared| !shared.is_empty()))
        .map(|&(number, _)| number)
        .collect();
    let culprits = match numbers.len() {
        1 => format!("row {} hides", numbers[0]),
        2..=MAX_LISTED_ROW_COUNT => format!("rows {} hide", join_list(numbers, "and")),
        _ => "the rows above it hide".into(),
    };
    let condition = row.format_condition();
    let subject = if condition.is_empty() { "this row".into() } else { quote_input(&condition) };
    let cell = row.iter_range_tests().map(|test| &test.cell).chain(row.when.iter().map(|when| &when.cell)).next();
    cell.unwrap_or(&row.cell)
        .create_error(format!("{subject} is never reached: {culprits} it"))
        .with_advice("the first row that matches is taken, so move this row up, or remove it")
}
