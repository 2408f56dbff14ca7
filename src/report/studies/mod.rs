//! The report of each study: its tables, its data export and its charts.

mod best;
mod book;
mod cells;
mod chart_builder;
mod compare;
mod dice;
pub mod distribution;
mod doom;
mod frontier;
mod grid_notes;
mod histogram_bins;
mod levers;
mod naming;
pub mod party;
mod plans;
mod replay;
mod report_trait;
pub mod rule_tables;
mod run;
mod scorecard;
mod study_result;
mod sweep;
mod tune;
pub mod verdict;

use cells::{format_measure_cell, format_measure_title};
use chart_builder::{build_series, create_measure_chart};
pub use compare::SideBySideComparison;
use naming::slugify;
pub use replay::format_replay;
pub use report_trait::Report;
pub use study_result::StudyResult;
