//! The options that most commands share, and the query that they make of each scenario.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::method_options::MethodOptions;
use crate::Result;
use crate::rules::{Manual, SUCCESS, Tallies};
use crate::scenario::KeyAssignment;
use crate::study::{Measure, StudyQuery};

/// Overrides, tallies and the method.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args))]
#[serde(default)]
pub struct StudyOptions {
    /// Change a key, over what the files say; repeatable.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "KEY=VALUE"))]
    pub set: Vec<KeyAssignment>,
    /// Work out only this tally; repeatable.
    #[cfg_attr(feature = "arguments", arg(long = "tally", value_name = "NAME"))]
    pub tallies: Vec<String>,
    /// Whether the tidy table will be written, which costs more than the displayed measures.
    #[cfg_attr(feature = "arguments", arg(skip))]
    pub rows: bool,
    /// The method.
    #[cfg_attr(feature = "arguments", command(flatten))]
    #[serde(flatten)]
    pub method_options: MethodOptions,
}

impl StudyOptions {
    pub(super) fn parse_tallies(&self, manual: &Manual) -> Result<Tallies> {
        self.tallies.iter().map(|name| manual.find_tally(name)).collect()
    }

    /// Builds the query for one system.
    ///
    /// Its measures are `measure_inputs`, else those of `self.tallies`, else those of `default_tallies`. Its rows are
    /// the tallies that either of the first two names, else `default_rows`.
    pub(super) fn build_query(
        &self,
        manual: &Manual,
        measure_inputs: &[String],
        default_tallies: Tallies,
        default_rows: Tallies,
    ) -> Result<StudyQuery> {
        // An invalid entry of `[measures]` is reported even if it is not used.
        Measure::list_named(manual)?;
        let explicit_tallies = self.parse_tallies(manual)?;
        let mut measures: Vec<Measure> =
            measure_inputs.iter().map(|input| Measure::new(manual, input)).try_collect()?;
        let rows = if !self.rows {
            Tallies::default()
        } else if measures.is_empty() && self.tallies.is_empty() {
            default_rows
        } else {
            explicit_tallies.iter().chain(measures.iter().filter_map(Measure::row_tally)).collect()
        };
        if measures.is_empty() {
            let displayed = if self.tallies.is_empty() { default_tallies } else { explicit_tallies };
            measures = displayed.iter().map(|tally| Measure::from_tally(manual, tally)).collect();
        }
        Ok(StudyQuery { measures, export_tallies: rows })
    }
}

/// Returns `success`, or the first tally of a system that has none.
pub(super) fn find_headline_tally(manual: &Manual) -> Tallies {
    let tallies = manual.all_tallies();
    tallies.iter().find(|&tally| tally >= SUCCESS).or(tallies.iter().next()).into_iter().collect()
}
