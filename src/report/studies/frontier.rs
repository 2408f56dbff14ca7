//! Formats the points of a frontier of best play, and charts frontiers.

use itertools::Itertools;

use super::cells::{format_measure_cell, format_measure_title};
use super::chart_builder::get_system_colour;
use super::naming::slugify;
use super::plans;
use crate::engine::Estimate;
use crate::report::Style;
use crate::report::chart::{Chart, ChartCurve, CurvePoint, FrontierData, Shape};
use crate::report::document::Cell;
use crate::scenario::Scenario;
use crate::study::{Frontier, Measure, PlayObjective};
use spellodds_core::text::join_list;

pub const CORNER_NOTE: &str = "Each corner is one way of playing that no other beats on both counts. Tossing a coin \
                               between two corners reaches any point on the line that joins them.";

/// One scenario's frontier, to be charted.
pub struct FrontierCurve<'a> {
    pub name: String,
    pub scenario: &'a Scenario,
    pub frontier: &'a Frontier,
    pub selected_corner: Option<usize>,
}

/// Formats an exact value of a goal or a risk.
pub fn format_cell(measure: &Measure, value: f64, style: &Style) -> Cell {
    format_measure_cell(measure, Some(Estimate::exactly(value)), style)
}

/// Returns `5.14`, or `4.8%`.
pub fn format_value(measure: &Measure, value: f64, style: &Style) -> String {
    format_cell(measure, value, style).text().into()
}

/// Returns `5.14 spells`, or `4.8% Doom`.
pub fn format_quantity(measure: &Measure, value: f64, style: &Style) -> String {
    let unit = if measure.is_spells_landed() { "spells".into() } else { measure.format_scoped_label() };
    format!("{} {unit}", format_value(measure, value, style))
}

/// Returns `5.14 spells at 4.8% Doom`.
pub fn format_point(objective: &PlayObjective, (goal, risk): (f64, f64), style: &Style) -> String {
    let goal_text = format_quantity(&objective.goal, goal, style);
    match &objective.risk {
        Some(measure) => format!("{goal_text} at {}", format_quantity(measure, risk, style)),
        None => goal_text,
    }
}

/// Builds one chart for each measure of risk, with the curves that use it.
pub fn build_charts(curves: &[FrontierCurve<'_>], style: &Style) -> Vec<(String, Chart)> {
    let risks =
        curves.iter().filter_map(|curve| curve.frontier.objective.risk.as_ref()).unique_by(|risk| risk.to_identifier());
    let charts = risks.enumerate().map(|(index, risk)| {
        let matching = curves.iter().filter(|curve| curve.frontier.objective.risk.as_ref() == Some(risk)).collect_vec();
        let file_stem = if index == 0 { "frontier".into() } else { format!("frontier-{}", slugify(&risk.name)) };
        (file_stem, build_chart(&matching, risk, style))
    });
    charts.collect()
}

/// States which of `curves` has the best goal at a risk of at most `limit`. Returns `None` if none keeps within it.
pub fn describe_best_curve(curves: &[FrontierCurve<'_>], limit: f64, style: &Style) -> Option<String> {
    let objective = &curves.first()?.frontier.objective;
    let feasible = curves.iter().filter(|curve| curve.frontier.find_best_corner(limit).is_some());
    let goals = feasible.map(|curve| (&curve.name, curve.frontier.interpolate_goal(limit))).collect_vec();
    let best_goal = goals.iter().map(|&(_, goal)| goal).max_by(f64::total_cmp)?;
    let best_text = format_quantity(&objective.goal, best_goal, style);
    let leaders = goals.iter().filter(|&&(_, goal)| format_quantity(&objective.goal, goal, style) == best_text);
    let names = join_list(leaders.map(|(name, _)| name), "and");
    let risk = format_quantity(objective.risk.as_ref()?, limit, &Style { decimals: Some(0), ..Style::default() });
    Some(match curves.len() {
        1 => format!("Within {risk}, best play lands {best_text} in {names}"),
        _ => format!("Within {risk}, best play lands the most in {names}: {best_text}"),
    })
}

fn build_chart(curves: &[&FrontierCurve<'_>], risk: &Measure, style: &Style) -> Chart {
    let goal = &curves[0].frontier.objective.goal;
    let plan_note = plans::describe_plans(&curves.iter().map(|curve| curve.scenario).collect_vec());
    let has_selection = curves.iter().any(|curve| curve.selected_corner.is_some());
    let selection_note = if has_selection { " A ring marks the one picked." } else { "" };
    let note = format!("{plan_note} {CORNER_NOTE}{selection_note} Exact.");
    Chart {
        category_title: format_measure_title(risk),
        value_title: format_measure_title(goal),
        percent: goal.is_rate(),
        frontier: FrontierData {
            curves: curves.iter().map(|curve| build_curve(curve, style)).collect(),
            is_x_percent: risk.is_rate(),
            reference_name: "The scenario's own play".into(),
        },
        ..Chart::new(Shape::Frontier, style.qualify_subtitle("What best play gets for its risk"), note)
    }
}

fn build_curve(curve: &FrontierCurve<'_>, style: &Style) -> ChartCurve {
    let Frontier { objective, corners, own_answer } = curve.frontier;
    let to_chart_point =
        |(goal, risk): (f64, f64)| CurvePoint { x: risk, y: goal, label: format_point(objective, (goal, risk), style) };
    ChartCurve {
        name: curve.name.clone(),
        colour: get_system_colour(curve.scenario),
        vertices: corners.iter().map(|corner| to_chart_point((corner.goal, corner.risk))).collect(),
        selected_index: curve.selected_corner,
        reference_point: Some(to_chart_point(objective.get_goal_and_risk(own_answer))),
    }
}
