//! One scenario's section of the report of `run`.

use itertools::Itertools;

use super::columns::ValueColumns;
use super::measure_tables::{CAUSE_HEADING, build_cause_table, build_measure_table};
use crate::Location;
use crate::engine::{Estimate, Odds, TallyOdds};
use crate::report::document::{Block, Cell, Table};
use crate::report::studies::cells::{explain_unit, format_percentile_cell, make_blank_cell};
use crate::report::studies::naming::format_name_with_system;
use crate::report::studies::rule_tables::build_row_chance_blocks;
use crate::report::studies::scorecard::{self, OutcomeEstimates};
use crate::report::{Audience, Style, footnote};
use crate::rules::{ATTEMPTS, SCORECARD, SUCCESS, SpellId, Tally};
use crate::study::{Comparison, ComparisonEntry, ComparisonScope, Measure, Statistic};
use spellodds_core::text::{capitalize, pluralize};

pub struct RunSection<'a> {
    comparison: &'a Comparison,
    entry: &'a ComparisonEntry,
    style: &'a Style,
    columns: ValueColumns<'a>,
}

impl<'a> RunSection<'a> {
    pub fn new(comparison: &'a Comparison, entry: &'a ComparisonEntry, style: &'a Style) -> Self {
        RunSection { comparison, entry, style, columns: ValueColumns::new(&entry.odds, style) }
    }

    pub fn build_blocks(&self) -> Vec<Block> {
        let scenario = &self.entry.scenario;
        let mut tables = self.build_tables();
        tables.retain(|table| !table.rows.is_empty());
        let mut remarks = scenario.describe_rolls();
        remarks.extend(footnote::format_caveats(scenario.caveats(), self.style));

        let is_for_designer = self.style.audience == Audience::Designer;
        let mut blocks = Vec::new();
        if is_for_designer {
            blocks.push(Block::Heading(self.format_title(format_name_with_system(scenario), true)));
            blocks.push(Block::Paragraph(format!("Plan: {}. {}", scenario.plan, self.describe_method())));
        } else {
            self.make_self_contained(&mut tables, &remarks);
        }
        blocks.extend(scorecard::format_disagreement_warning(self.entry).map(Block::Paragraph));
        blocks.extend(tables.into_iter().map(footnote::explain_missing_values).map(Block::Table));
        blocks.extend(build_row_chance_blocks(&self.entry.supplements.row_chances, self.style));
        if is_for_designer {
            remarks.extend(self.list_unreached_tallies());
            if !remarks.is_empty() {
                blocks.push(Block::List(remarks));
            }
        }
        blocks
    }

    fn build_tables(&self) -> Vec<Table> {
        let measure_table = build_measure_table(self.entry, self.style);
        if self.comparison.scope == ComparisonScope::Measures {
            return vec![measure_table];
        }
        vec![
            self.build_scorecard(),
            build_cause_table(self.entry, self.style),
            measure_table,
            self.build_spell_table(),
            self.build_chance_table(),
            self.build_mean_table(),
        ]
    }

    /// Returns a sentence for each `tally` call of a script that no path reaches.
    fn list_unreached_tallies(&self) -> Vec<String> {
        let manual = self.entry.scenario.manual();
        let calls = self.entry.odds.coverage.iter().flat_map(|coverage| &coverage.unreached_tallies);
        let sentences = calls.map(|(name, location)| {
            let label = manual.find_tally(name).map_or(name.as_str(), |tally| manual.tally_label(tally));
            let position = match location {
                Location::Span(source, span) => {
                    format!("line {} of the script", source.text[..span.start].matches('\n').count() + 1)
                }
                _ => location.to_string(),
            };
            format!("The tally of {label} at {position} is never reached in this scenario.")
        });
        sentences.unique().collect()
    }

    /// A printed table may be pasted alone, so each one gets the scenario's name, its assumptions and the method.
    fn make_self_contained(&self, tables: &mut [Table], remarks: &[String]) {
        for (index, table) in tables.iter_mut().enumerate() {
            table.title = self.format_title(
                format!("{}: {}", self.entry.display_name, table.title.to_lowercase().replace("doom", "Doom")),
                index == 0,
            );
            table.notes.extend(footnote::format_assumptions(&self.entry.scenario, &[], self.style));
            if index == 0 {
                table.notes.extend_from_slice(remarks);
            }
            // The table of causes has an evaluation of its own, and states its method.
            if table.header[0] != CAUSE_HEADING {
                table.notes.push(self.describe_method());
            }
        }
    }

    /// A custom title replaces the first title of a report on one scenario, and prefixes any other.
    fn format_title(&self, default_title: String, is_first: bool) -> String {
        if is_first && self.comparison.entries.len() == 1 {
            return self.style.resolve_title(default_title);
        }
        self.style.qualify_subtitle(&default_title)
    }

    fn describe_method(&self) -> String {
        let entry = self.entry;
        let indices = 0..entry.measures.query.measures.len();
        let mut outcomes = indices.filter_map(|index| OutcomeEstimates::from_entry_measure(entry, index));
        let is_measure_sampled = outcomes.any(|outcome| outcome.exact.is_none());
        let is_tally_sampled = !entry.tallies.is_empty() && entry.odds.preferred_answer().trials.is_some();
        let answers = entry.odds.answers().chain(entry.measures.result.odds.answers());
        if is_measure_sampled || is_tally_sampled {
            return footnote::format_method(answers);
        }
        let checks = answers.filter(|answer| answer.trials.is_some()).collect_vec();
        if checks.is_empty() || self.style.audience == Audience::Readers {
            return footnote::format_method([]);
        }
        format!("Exact, with a check beside it. {}", footnote::format_method(checks))
    }

    fn format_tally(&self, tally: Tally) -> String {
        let info = &self.entry.scenario.manual().tallies[tally.index()];
        info.nonempty_description()
            .map_or_else(|| capitalize(&info.label), |description| self.format_description(tally, description))
    }

    /// Adds the tally's name for a designer who can type it.
    fn format_description(&self, tally: Tally, description: &str) -> String {
        if self.style.audience == Audience::Readers || self.style.labels_only {
            return capitalize(description);
        }
        format!("{} ({})", capitalize(description), self.entry.scenario.manual().tally_name(tally))
    }

    fn build_measure_row(&self, label: &str, basis: &str, measure: &Measure, odds: &Odds) -> Vec<Cell> {
        let values = self.columns.format_cells(odds, measure.is_rate(), |answer| measure.get_estimate(answer));
        [capitalize(label), basis.into()].map(Cell::Text).into_iter().chain(values).collect()
    }

    fn build_scorecard(&self) -> Table {
        let odds = &self.entry.odds;
        let has_one_attempt =
            odds.preferred_answer().of(ATTEMPTS).is_some_and(|attempts| attempts.min == 1 && attempts.max == Some(1));
        let mut rows = Vec::new();
        let mut notes = Vec::new();
        let mut has_amounts = false;
        for tally in self.comparison.iter_scorecard_tallies() {
            let measure = self.entry.get_default_measure(tally);
            let is_per_casting = measure.statistic == Statistic::PerCasting;
            // Unless the tally can exceed 1, or there is not exactly one attempt, its chance equals its per-casting mean.
            let can_repeat =
                odds.preferred_answer_for(tally).of(tally).is_some_and(|odds| !has_one_attempt || can_exceed_one(odds));
            if is_per_casting {
                rows.push(self.build_measure_row(&measure.label, "per casting", &measure, odds));
            }
            if tally == SUCCESS
                && let Some((first_try, first_odds)) = scorecard::find_first_try(self.entry)
            {
                let values = self.columns.format_cells(first_odds, true, |answer| first_try.get_estimate(answer));
                rows.push(
                    ["Success", "at the first try"]
                        .map(|text| Cell::Text(text.into()))
                        .into_iter()
                        .chain(values)
                        .collect(),
                );
            }
            if let Some(first_odds) = scorecard::find_distinct_first_casting(self.entry, &measure, self.style) {
                rows.push(self.build_measure_row(&measure.label, "in the first casting", &measure, first_odds));
            }
            if can_repeat || !is_per_casting {
                rows.push(self.build_measure_row(
                    &measure.label,
                    "at least once",
                    &measure.with_statistic(Statistic::AtLeast(1)),
                    odds,
                ));
            }
            if can_repeat && tally == SUCCESS {
                rows.push(self.build_measure_row(
                    "Spells landed",
                    "on average",
                    &measure.with_statistic(Statistic::Mean),
                    odds,
                ));
                has_amounts = true;
            }
            has_amounts |= measure.is_amount;
            notes.extend(explain_unit(&measure));
        }
        rows.extend(self.build_secondary_rows());
        notes.extend(scorecard::format_outcome_note(self.comparison, self.entry));
        let header =
            self.columns.build_header(&["Outcome", "Counted"], if has_amounts { "Figure" } else { "Chance" }, &[]);
        Table { title: "Scorecard".into(), header, rows, notes }
    }

    /// Doom and ruin are the primary caster's, so the secondaries' go beside them.
    fn build_secondary_rows(&self) -> impl Iterator<Item = Vec<Cell>> {
        let ComparisonEntry { tallies, odds, .. } = self.entry;
        self.entry.list_secondary_dangers().into_iter().filter(|&tally| tallies.contains(tally)).map(|tally| {
            let measure = self.entry.get_default_measure(tally);
            self.build_measure_row(&measure.label, "at least once", &measure, odds)
        })
    }

    /// Builds the table of each spell's mean attempts and successes. It has no rows unless there are `[spells]`.
    fn build_spell_table(&self) -> Table {
        let ComparisonEntry { scenario, odds, .. } = self.entry;
        let mut rows = Vec::new();
        for spell in SpellId::all(scenario.settings.spell_names().len()) {
            for (quantity, tally) in
                [("attempts", Tally::attempts_of(spell)), ("successes", Tally::successes_of(spell))]
            {
                if odds.preferred_answer().of(tally).is_some() {
                    let names = [scenario.settings.spell_label(spell), quantity.into()].map(Cell::Text);
                    let values = self.columns.format_cells(odds, false, |answer| Some(answer.of(tally)?.mean));
                    rows.push(names.into_iter().chain(values).collect());
                }
            }
        }
        let header = self.columns.build_header(&["Spell", "Counted"], "Average", &[]);
        Table { title: "Each spell, over the whole plan".into(), header, rows, notes: Vec::new() }
    }

    fn iter_tally_odds(&self) -> impl Iterator<Item = &TallyOdds> {
        self.entry.tallies.iter().filter_map(|tally| self.entry.odds.preferred_answer_for(tally).of(tally))
    }

    /// Builds the table of the chances of the tallies outside the scorecard.
    fn build_chance_table(&self) -> Table {
        let has_all_tallies = self.comparison.requested_tally_names.is_empty();
        let mut rows = Vec::new();
        for odds in self.iter_tally_odds().filter(|odds| !SCORECARD.contains(&odds.tally)) {
            // A tally that is always positive appears only in the table of means, unless it is always exactly 1.
            let is_uninformative = odds.min > 0 && (odds.max != Some(1) || odds.tally == ATTEMPTS && has_all_tallies);
            if !is_uninformative {
                let values =
                    self.columns.format_cells(&self.entry.odds, true, |answer| Some(answer.of(odds.tally)?.chance));
                rows.push([Cell::Text(self.format_tally(odds.tally))].into_iter().chain(values).collect());
            }
        }
        let header = self.columns.build_header(&["What happens"], "Chance", &[]);
        Table { title: "At least once in the plan".into(), header, rows, notes: Vec::new() }
    }

    /// Builds the table of the means and percentiles of the tallies that can exceed 1.
    fn build_mean_table(&self) -> Table {
        let odds = &self.entry.odds;
        let tallies = self.iter_tally_odds().filter(|odds| can_exceed_one(odds)).map(|odds| odds.tally).collect_vec();
        let mut notes = vec![
            "Half of all trials come to no more than the median, and 19 in 20 to no more than the high figure.".into(),
        ];
        let exact_percentiles = tallies.iter().filter_map(|&tally| odds.exact.as_ref()?.of(tally)?.percentiles);
        let exact_count = exact_percentiles.count();
        if let Some(sampled) = &odds.sampled
            && exact_count < tallies.len()
        {
            let subject = if exact_count > 0 { "Some of those are" } else { "Those are" };
            let trials = pluralize(sampled.trials.unwrap_or_default(), "trial");
            notes.push(format!("{subject} from {trials}, with any doubt at 95% in brackets."));
        }
        Table {
            title: "Averages over the whole plan".into(),
            header: self.columns.build_header(&["What is counted"], "Average", &["Median", "High"]),
            rows: tallies.into_iter().map(|tally| self.build_mean_row(tally)).collect(),
            notes,
        }
    }

    fn build_mean_row(&self, tally: Tally) -> Vec<Cell> {
        let ComparisonEntry { scenario, odds, .. } = self.entry;
        let (divisor, name) = match scenario.model.larger_unit(tally) {
            Some((divisor, description)) => (divisor, self.format_description(tally, description)),
            None if SCORECARD.contains(&tally) => {
                (1, format!("{}, in all", capitalize(scenario.manual().tally_label(tally))))
            }
            None => (1, self.format_tally(tally)),
        };
        let mut cells = vec![Cell::Text(name)];
        cells.extend(self.columns.format_cells(odds, false, |answer| Some(divide(answer.of(tally)?.mean, divisor))));
        for level in [0.5, 0.95] {
            let percentile = odds.answers().find_map(|answer| answer.percentile(tally, level));
            cells.push(
                percentile
                    .map_or_else(make_blank_cell, |percentile| format_percentile_cell(divide(percentile, divisor))),
            );
        }
        cells
    }
}

fn can_exceed_one(odds: &TallyOdds) -> bool {
    odds.max.is_none_or(|max| max > 1)
}

fn divide(Estimate { value, low, high }: Estimate, divisor: u32) -> Estimate {
    let divisor = f64::from(divisor);
    Estimate { value: value / divisor, low: low / divisor, high: high / divisor }
}
