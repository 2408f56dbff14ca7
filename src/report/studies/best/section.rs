//! One scenario's section of the report of `best`: the summary, the rule of thumb, the frontier and the scorecard.

use itertools::Itertools;

use crate::engine::Answer;
use crate::report::document::{Block, Cell, Table};
use crate::report::studies::cells::{describe_questions, explain_unit, format_measure_cell, format_measure_title};
use crate::report::studies::chart_builder::downsample_indices;
use crate::report::studies::frontier::{CORNER_NOTE, format_cell, format_point, format_quantity, format_value};
use crate::report::studies::naming::format_name_with_system;
use crate::report::{Audience, Style, footnote};
use crate::rules::{ATTEMPTS, SCORECARD};
use crate::scenario::Scenario;
use crate::study::{
    BestPlaySolution, Frontier, Measure, PlayObjective, SelectedPolicy, Statistic, ThresholdPolicy, get_display_name,
};
use spellodds_core::text::{capitalize, join_list};

/// The number of corners that the table shows, apart from the safest and the selected one.
const MAX_CORNER_COUNT: usize = 10;

pub fn build_blocks(solution: &BestPlaySolution, style: &Style) -> Vec<Block> {
    let frontier_table = build_frontier_table(solution, style);
    let Some(selection) = &solution.selection else { return vec![Block::Table(frontier_table)] };
    let paragraphs =
        [summarize_best_play(&solution.frontier, selection, style), summarize_rule(solution, selection, style)];
    let mut scorecard = build_scorecard(solution, selection, style);
    let mut blocks = Vec::new();
    if style.audience == Audience::Readers {
        scorecard.notes.splice(0..0, paragraphs);
    } else {
        blocks.push(Block::Heading(style.qualify_subtitle(&format_name_with_system(&solution.scenario))));
        blocks.extend(paragraphs.map(Block::Paragraph));
        blocks.extend(
            selection.threshold_policy.iter().flat_map(|rule| build_rule_instructions(&solution.scenario, rule, style)),
        );
    }
    if solution.frontier.objective.risk.is_some() {
        blocks.push(Block::Table(frontier_table));
    }
    blocks.push(Block::Table(scorecard));
    blocks
}

/// Returns a clause if no policy's risk is within `limit`.
pub fn describe_infeasible_limit(frontier: &Frontier, limit: f64, style: &Style) -> Option<String> {
    let risk = frontier.objective.risk.as_ref()?;
    if frontier.find_best_corner(limit).is_some() {
        return None;
    }
    let [limit, min_risk] = [limit, frontier.corners[0].risk].map(|value| format_quantity(risk, value, style));
    Some(format!("no way of playing keeps within {limit}; the safest runs {min_risk}"))
}

fn summarize_best_play(frontier: &Frontier, selection: &SelectedPolicy, style: &Style) -> String {
    let objective = &frontier.objective;
    let corner = &frontier.corners[selection.corner_index];
    let corner_text = format_point(objective, (corner.goal, corner.risk), style);
    let limit_text =
        objective.risk.as_ref().map(|risk| format!(" within {}", format_quantity(risk, selection.limit, style)));
    let limit_text = limit_text.unwrap_or_default();
    let best_goal = frontier.interpolate_goal(selection.limit);
    let best_play = if let Some(clause) = describe_infeasible_limit(frontier, selection.limit, style) {
        format!("{}, for {}.", capitalize(&clause), format_quantity(&objective.goal, corner.goal, style))
    } else if format_value(&objective.goal, best_goal, style) == format_value(&objective.goal, corner.goal, style) {
        format!("Best play{limit_text}: {corner_text}.")
    } else {
        // The corner alone may be far below the frontier at the limit, and even below the scenario's own policy.
        let goal_text = format_quantity(&objective.goal, best_goal, style);
        format!(
            "Best play{limit_text}: {goal_text}, by tossing a coin between two ways of playing. The safer one gets {corner_text}."
        )
    };
    format!(
        "{best_play} The scenario's own play: {}.",
        format_point(objective, objective.get_goal_and_risk(&frontier.own_answer), style)
    )
}

fn summarize_rule(
    BestPlaySolution { scenario, frontier, .. }: &BestPlaySolution,
    selection: &SelectedPolicy,
    style: &Style,
) -> String {
    let objective = &frontier.objective;
    let mut text = match &selection.threshold_policy {
        Some(rule) => {
            let result = format_point(objective, objective.get_goal_and_risk(&rule.odds), style);
            let best_goal = format_value(&objective.goal, frontier.interpolate_goal(selection.limit), style);
            format!("{}: {result}, against {best_goal} at best.", describe_rule(scenario, rule))
        }
        None if scenario.plan.may_hold() => {
            "No rule of thumb was found that keeps within that risk and still casts.".into()
        }
        None => "The player may not hold, so there is no rule of thumb.".into(),
    };
    let choices = join_list(selection.list_frequent_choices().iter().map(|choice| format!("“{choice}”")), "or");
    if !choices.is_empty() {
        text += &format!(" Best play also makes choices that caution cannot: it takes {choices}.");
    }
    text
}

/// Returns `Cast while Flux is at most 1, and otherwise rest`.
fn describe_rule(scenario: &Scenario, rule: &ThresholdPolicy) -> String {
    if rule.bounds.is_empty() {
        return "Cast whenever you can".into();
    }
    let alternative = if scenario.plan.rests_when_skipped() { "rest" } else { "wait" };
    format!("Cast while {}, and otherwise {alternative}", join_list(&rule.bounds, "and"))
}

/// Builds the TOML to paste into the scenario, and says which keys to remove from it.
fn build_rule_instructions(scenario: &Scenario, rule: &ThresholdPolicy, style: &Style) -> Vec<Block> {
    let mut blocks = Vec::new();
    if !rule.keys.is_empty() && !style.labels_only {
        let mut lines = rule.keys.iter().map(|(path, value)| format!("{} = {value}", path.trim_start_matches("plan.")));
        blocks.push(Block::Code(format!("[plan]\n{}", lines.join("\n"))));
    }
    if !rule.removed_paths.is_empty() {
        let names = rule.removed_paths.iter().map(|path| match scenario.settings.keys().find(path) {
            Some((_, key)) if style.labels_only => format!("the plan's “{}”", key.label),
            _ => path.clone(),
        });
        blocks.push(Block::Paragraph(format!("To play by that rule, take out {}.", join_list(names, "and"))));
    }
    blocks
}

fn format_table_title(scenario: &Scenario, content: &str, style: &Style) -> String {
    match style.audience {
        Audience::Designer => capitalize(content),
        Audience::Readers => style.qualify_subtitle(&format!("{}: {content}", get_display_name(scenario))),
    }
}

fn build_frontier_table(BestPlaySolution { scenario, frontier, selection }: &BestPlaySolution, style: &Style) -> Table {
    let objective = &frontier.objective;
    let selected_index = selection.as_ref().map(|selection| selection.corner_index);
    let last_index = frontier.corners.len() - 1;
    let indices =
        downsample_indices(frontier.corners.len(), MAX_CORNER_COUNT).into_iter().chain([0]).chain(selected_index);
    let mut rows = Vec::new();
    for index in indices.sorted().dedup() {
        let roles =
            [(index == 0, "safest"), (index == last_index, "boldest"), (Some(index) == selected_index, "picked")];
        let roles = roles.into_iter().filter_map(|(applies, role)| applies.then_some(role)).join(", ");
        let separator = if roles.is_empty() { "" } else { ": " };
        let corner = &frontier.corners[index];
        rows.push(build_point_row(
            format!("Corner {}{separator}{roles}", index + 1),
            objective,
            (corner.goal, corner.risk),
            style,
        ));
    }
    rows.push(build_point_row(
        "The scenario's own play".into(),
        objective,
        objective.get_goal_and_risk(&frontier.own_answer),
        style,
    ));
    let measures = [&objective.goal].into_iter().chain(&objective.risk);
    Table {
        title: format_table_title(scenario, "the frontier of best play", style),
        header: ["Way of playing".into()].into_iter().chain(measures.map(format_measure_title)).collect(),
        rows,
        notes: vec![
            CORNER_NOTE.into(),
            format!("Plan: {}.", scenario.plan),
            footnote::format_method([&frontier.own_answer]),
        ],
    }
}

fn build_point_row(name: String, objective: &PlayObjective, (goal, risk): (f64, f64), style: &Style) -> Vec<Cell> {
    let mut cells = vec![Cell::Text(name), format_cell(&objective.goal, goal, style)];
    cells.extend(objective.risk.as_ref().map(|measure| format_cell(measure, risk, style)));
    cells
}

fn build_scorecard(
    BestPlaySolution { scenario, frontier, .. }: &BestPlaySolution,
    selection: &SelectedPolicy,
    style: &Style,
) -> Table {
    let manual = scenario.manual();
    let best_answer = selection.odds.preferred_answer();
    let simulation = if style.audience == Audience::Designer { selection.odds.sampled.as_ref() } else { None };
    let mut alternatives: Vec<(&str, &Answer)> =
        selection.threshold_policy.iter().map(|rule| ("Rule of thumb", &rule.odds)).collect();
    alternatives.push(("Own play", &frontier.own_answer));
    let answers = [best_answer].into_iter().chain(alternatives.iter().map(|&(_, answer)| answer)).collect_vec();

    let mut measures = vec![frontier.objective.goal.clone()];
    measures.extend(frontier.objective.risk.clone());
    measures.push(Measure::from_tally(manual, ATTEMPTS).with_statistic(Statistic::Mean));
    measures.extend(
        SCORECARD
            .into_iter()
            .filter(|&tally| best_answer.of(tally).is_some())
            .map(|tally| Measure::from_tally(manual, tally)),
    );
    let mut rows = Vec::new();
    let mut notes = describe_questions(frontier.objective.iter_measures(), []);
    for mut measure in measures.into_iter().unique_by(Measure::to_identifier) {
        measure.infer_unit(manual, answers.iter().copied());
        notes.extend(explain_unit(&measure));
        let mut cells = vec![
            Cell::Text(format_measure_title(&measure)),
            format_measure_cell(&measure, measure.get_estimate(best_answer), style),
        ];
        if let Some(estimate) = simulation.map(|answer| measure.get_estimate(answer)) {
            cells.extend([
                format_measure_cell(&measure, estimate, style),
                Style::format_interval(estimate, measure.is_rate()),
            ]);
        }
        cells.extend(
            alternatives.iter().map(|(_, answer)| format_measure_cell(&measure, measure.get_estimate(answer), style)),
        );
        rows.push(cells);
    }

    notes.extend(footnote::format_assumptions(scenario, &[], style));
    // The best player is not bound by the scenario's own way of playing, so other caveats may apply.
    notes.extend(footnote::format_caveats(
        scenario.model.caveats(&scenario.settings, &scenario.plan.for_best_play([None; 2])),
        style,
    ));
    notes.push(footnote::format_method(answers));
    let mut header = vec!["Outcome", "Best play"];
    if let Some(answer) = simulation {
        header.extend(["Simulated", "95% interval"]);
        notes.push(format!("The same way of playing is checked by trials. {}", footnote::format_method([answer])));
    }
    header.extend(alternatives.iter().map(|&(name, _)| name));
    footnote::explain_missing_values(Table {
        title: format_table_title(scenario, "the scorecard of best play", style),
        header: header.into_iter().map(String::from).collect(),
        rows,
        notes,
    })
}
