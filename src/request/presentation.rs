//! The options that set how a response looks.

use serde::{Deserialize, Serialize};

use super::option_values::{ChartWidth, ReportTitle};
use crate::report::chart::{ChartStyle, Theme};
use crate::report::writers::Page;
use crate::report::{Audience, Notes, Style};
use spellodds_render::Format;

/// How a response looks. No option here changes a figure.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args))]
#[serde(default)]
pub struct Presentation {
    /// The title of tables and charts.
    #[cfg_attr(feature = "arguments", arg(long, allow_hyphen_values = true))]
    pub title: Option<ReportTitle>,
    /// Decimal places (1 on screen and 0 in print, unless given).
    #[cfg_attr(feature = "arguments", arg(long, value_name = "N", value_parser = parse_decimals()))]
    pub decimals: Option<u8>,
    /// Write chances as "1 in N".
    #[cfg_attr(feature = "arguments", arg(long))]
    pub odds: bool,
    /// How much the footnotes say.
    #[cfg_attr(feature = "arguments", arg(long, default_value = "full", ignore_case = true, value_parser = parse_notes()))]
    pub notes: Notes,
    /// The colours of charts.
    #[cfg_attr(feature = "arguments", arg(long, value_enum, default_value_t, ignore_case = true))]
    pub theme: Theme,
    /// The printed width of charts: 85mm or 3.3in for one column, 170mm for two.
    #[cfg_attr(feature = "arguments", arg(long, default_value_t))]
    pub width: ChartWidth,
    /// The terminal's width in characters, which text is wrapped to.
    #[cfg_attr(feature = "arguments", arg(skip))]
    pub columns: Option<u16>,
    /// Whether sentences call keys and tallies by their labels alone, for readers who never type a name.
    #[cfg_attr(feature = "arguments", arg(skip))]
    pub labels_only: bool,
    /// The command that reproduces the report, which an HTML report ends with.
    #[cfg_attr(feature = "arguments", arg(skip))]
    pub command: String,
}

impl Presentation {
    /// The maximum of `decimals`.
    pub const MAX_DECIMALS: u8 = 10;

    /// Returns the style of a report in `format`.
    pub fn to_style(&self, format: Format) -> Style {
        let is_for_designer = matches!(format, Format::Text | Format::Html | Format::Csv | Format::Json);
        Style {
            audience: if is_for_designer { Audience::Designer } else { Audience::Readers },
            title: self.title.as_ref().map(|title| title.0.clone()),
            decimals: self.decimals.map(|decimals| decimals.min(Self::MAX_DECIMALS).into()),
            odds: self.odds,
            notes: self.notes,
            labels_only: self.labels_only,
        }
    }

    /// Returns the width and theme of charts.
    pub fn to_chart_style(&self) -> ChartStyle {
        ChartStyle { theme: self.theme, width_mm: self.width.0 }
    }

    pub(super) fn to_page(&self) -> Page {
        Page { chart_style: self.to_chart_style(), terminal_width: self.columns }
    }
}

#[cfg(feature = "arguments")]
fn parse_decimals() -> clap::builder::RangedI64ValueParser<u8> {
    clap::value_parser!(u8).range(0..=i64::from(Presentation::MAX_DECIMALS))
}

#[cfg(feature = "arguments")]
fn parse_notes() -> impl clap::builder::TypedValueParser<Value = Notes> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(["none", "short", "full"])
        .try_map(|input| serde_json::from_value(input.to_lowercase().into()))
}
