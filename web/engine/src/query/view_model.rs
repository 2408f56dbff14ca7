//! A response as the page shows it. All text is plain, except the SVG of the charts.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use spellodds::report::StudyResult;
use spellodds::report::document::{Block, Document};
use spellodds::request::{Format, Presentation, Request, Response};
use spellodds::study::book::BookColumn;
use spellodds::study::{BestPlayResult, Tuning};
use spellodds::{Notice, Result};
use tsify::Tsify;

use super::chart_view::{ChartView, Viewport};
use super::document::RebuiltDocument;
use super::query_input::{Query, QueryInput};
use super::report_part::{ReportPart, get_screen_format};
use super::request_builder::build_presentation;
use super::scorecard::{ScorecardTile, build_tiles, format_question_values};
use crate::diagnostic::{AdviceView, ErrorView, NoticeView};
use crate::labels::Labeler;

#[derive(Debug, Default, Serialize, Tsify)]
pub struct ViewModel {
    pub title: String,
    /// The main result in one line, for a narrow screen.
    pub summary: String,
    pub tiles: Vec<ScorecardTile>,
    /// The figure of each of the scenario's `[measures]`, by name.
    pub question_values: BTreeMap<String, String>,
    pub blocks: Vec<Block>,
    pub charts: Vec<ChartView>,
    pub notices: Vec<NoticeView>,
    /// What to do if the results fall short of the query, as when a target is out of reach.
    pub shortfall_advice: Option<AdviceView>,
    pub suggestion: Option<SuggestedValues>,
    /// The command line that prints the same results.
    pub command: String,
    /// The one-based lines of the scenario's script that never run.
    pub unreached_lines: Vec<usize>,
    /// For Balance, the amount of each limit, including the defaults.
    pub limit_amounts: Vec<String>,
    /// For Spellbook, the ids of the default columns that the table omits because they would be blank.
    pub blank_columns: Vec<String>,
    /// For Compare, the scenarios that were left out because of an error.
    pub omitted_scenarios: Vec<OmittedScenario>,
    pub document: Option<RebuiltDocument>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct SuggestedValues {
    pub label: String,
    /// The message shown once they have been applied.
    confirmation: String,
    /// Each field's address, and the text to enter there.
    values: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct OmittedScenario {
    pub path: String,
    pub error: ErrorView,
}

pub fn build_view_model(
    input: &QueryInput,
    request: &Request,
    response: &Response,
    viewport: Viewport,
) -> Result<ViewModel> {
    let query = &input.query;
    let mut presentation = match query {
        Query::Book { settings } => build_presentation(&settings.export, false)?,
        _ => Presentation::default(),
    };
    // The reference lists key paths, which the TOML needs.
    presentation.labels_only = !matches!(query, Query::Rules { .. });
    let part = ReportPart { query, response, format: get_screen_format(query), presentation: &presentation };
    let labeler = Labeler::new(&input.files, || input.read_first_draft());
    let mut document = part.build_document();
    if presentation.labels_only {
        document = document.map_prose(|text| labeler.relabel_text(text));
    }
    let mut notices: Vec<NoticeView> = response.diagnostics.iter().map(NoticeView::new).collect();
    notices.iter_mut().for_each(|notice| labeler.relabel_notice(notice));
    if !input.party.is_empty() && matches!(request, Request::Best(_) | Request::Levers(_) | Request::Replay(_)) {
        notices.push(NoticeView::new(&Notice::note("this is for the scenario’s own caster alone, and not the party")));
    }
    let mut shortfall = response.shortfall.as_ref().map(ErrorView::from);
    shortfall.iter_mut().for_each(|shortfall| labeler.relabel_error(shortfall));

    let entry = if matches!(query, Query::Odds { .. }) { part.get_entry() } else { None };
    let tiles = entry.map(build_tiles).unwrap_or_default();
    let coverage = entry.and_then(|entry| entry.odds.coverage.as_ref());
    Ok(ViewModel {
        summary: summarize_results(query, &tiles, &document),
        title: document.title,
        tiles,
        question_values: entry.map(format_question_values).unwrap_or_default(),
        blocks: document.blocks,
        charts: part
            .build_charts()
            .iter()
            .map(|(name, chart)| ChartView::render(name, chart, viewport))
            .try_collect()?,
        notices,
        // The nearest miss of a search is no recommendation.
        suggestion: if shortfall.is_some() { None } else { find_suggestion(response) },
        shortfall_advice: shortfall.and_then(|shortfall| shortfall.advice),
        command: request.format_command(Format::Text, &Presentation::default()),
        unreached_lines: coverage.map(|coverage| coverage.unreached_lines.clone()).unwrap_or_default(),
        blank_columns: find_blank_columns(query, response),
        ..ViewModel::default()
    })
}

/// Returns the first two tiles, the verdict of a search, or else the first row of the first table.
fn summarize_results(query: &Query, tiles: &[ScorecardTile], document: &Document) -> String {
    if !tiles.is_empty() {
        return tiles.iter().take(2).map(|tile| format!("{} {}", tile.label, tile.value)).join(", ");
    }
    let has_verdict = matches!(query, Query::Best { .. } | Query::Balance { .. } | Query::Compare { .. });
    if has_verdict
        && let Some(Block::Paragraph(verdict)) =
            document.blocks.iter().find(|block| !matches!(block, Block::Heading(_)))
    {
        return verdict.clone();
    }
    let Some(table) = document.tables().next() else { return String::new() };
    let Some((label, cells)) = table.rows.first().and_then(|row| row.split_first()) else { return String::new() };
    let values =
        table.header.iter().skip(1).zip(cells).map(|(heading, cell)| format!("{heading} {}", cell.text())).join(", ");
    format!("{}: {values}", label.text())
}

/// A list that has no value yet for the suggested key has no odds, so that key's column and the measures' are blank.
fn find_blank_columns(query: &Query, response: &Response) -> Vec<String> {
    let (Query::Book { settings }, Some(StudyResult::Book(book))) = (query, response.result()) else {
        return Vec::new();
    };
    if settings.suggest.is_empty() || book.results.iter().flatten().any(|result| result.has_odds()) {
        return Vec::new();
    }
    let measures = book.columns.iter().filter(|column| matches!(column, BookColumn::Measure(_)));
    measures.map(BookColumn::id).chain([settings.suggest.clone()]).collect()
}

fn find_suggestion(response: &Response) -> Option<SuggestedValues> {
    match response.result()? {
        StudyResult::Tune(tuning) => Some(suggest_tuned_values(tuning)),
        StudyResult::Best(best) => suggest_policy(best),
        _ => None,
    }
}

fn suggest_tuned_values(tuning: &Tuning) -> SuggestedValues {
    // A party's part follows each member's own.
    let tuning = tuning.parts().last().map_or(tuning.first(), |(_, part)| part);
    let setting = tuning.grid.describe_cell(tuning.best_cell);
    let confirmation = format!("The scenario now has {setting}.");
    SuggestedValues { label: format!("Use {setting}"), confirmation, values: tuning.list_best_values() }
}

fn suggest_policy(best: &BestPlayResult) -> Option<SuggestedValues> {
    let policy = best.0.first()?.selection.as_ref()?.threshold_policy.as_ref()?;
    let cleared = policy.removed_paths.iter().map(|address| (address.clone(), String::new()));
    let bounds = policy.keys.iter().map(|(address, bound)| (address.clone(), bound.to_string()));
    let values: Vec<(String, String)> = cleared.chain(bounds).collect();
    let confirmation = "The scenario’s caution now follows this rule.".into();
    (!values.is_empty()).then(|| SuggestedValues { label: "Play by this rule".into(), confirmation, values })
}
