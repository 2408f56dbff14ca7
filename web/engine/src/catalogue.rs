//! The constant choices that the page offers: systems, examples, export formats and dice notation.

use serde::Serialize;
use spellodds::request::Format;
use spellodds::scenario::System;
use spellodds::supplement::DocumentKind;
use tsify::Tsify;

use crate::files::virtual_fs::EXAMPLES;
use crate::form::select_option::SelectOption;
use crate::rule_tables::creation::list_starting_points;
use crate::state::snapshot::{FileSummary, summarize_files};

/// Each export format, with its label and help text.
const FORMATS: [(Format, &str, &str); 12] = [
    (Format::Tsv, "Word or a spreadsheet", "Tab-separated text, for Word, InDesign, Affinity or any spreadsheet."),
    (Format::Markdown, "Markdown", "Pipe tables, for GitHub, Obsidian and the like."),
    (Format::Homebrewery, "Homebrewery", "Paste it into a V3 brew."),
    (Format::Gmbinder, "GM Binder", "Paste it into a GM Binder document."),
    (Format::Latex, "LaTeX", "For any book that loads booktabs and longtable."),
    (Format::LatexDnd, "LaTeX, DND-5e", "For the DND-5e-LaTeX template."),
    (Format::Typst, "Typst", "Paste it into a Typst document, or include it."),
    (Format::Xlsx, "Excel workbook", "A sheet for each table, with the unrounded numbers behind the figures."),
    (Format::Html, "Web page", "One file, for playtesters to read."),
    (Format::Text, "Plain text", "For anywhere that has a fixed-width font."),
    (Format::Csv, "All figures as CSV", "Every figure at full precision, for scripts."),
    (Format::Json, "All figures as JSON", "Every figure at full precision, with all that it rests on."),
];

/// An example of each part of the dice notation.
const NOTATION: [(&str, &str); 18] = [
    ("2d6+1", "Add, subtract, multiply or divide"),
    ("4d6kh3", "Keep the highest three"),
    ("2d20kl1", "Keep the lowest"),
    ("4d6dl1", "Drop the lowest"),
    ("1d6!", "The highest face rolls again"),
    ("6d10!!kh3", "The same, adding to that die"),
    ("2d6ro<=2", "Reroll 1s and 2s once"),
    ("3d6rr1", "Reroll 1s until they are gone"),
    ("10d6cs>=5", "Count the dice that show 5 or more"),
    ("5d10!(>=9)cs>=8", "The same, with 9s and 10s rolled again"),
    ("10d10cs>=6df=1", "Each 1 cancels a success"),
    ("2d6min3", "No die counts as less than 3"),
    ("ceil(1d6/2)", "Round up"),
    ("1d20+5>=15", "The chance of making a check"),
    ("max(1d8!,1d6!)", "The better of two rolls"),
    ("(1d4)d6", "A rolled number of dice"),
    ("2d{1,2,2,5}", "Dice with faces of your own"),
    ("4dF", "Fudge dice; d% and d66 work too"),
];

#[derive(Debug, Serialize, Tsify)]
pub struct Catalogue {
    version: &'static str,
    pub systems: Vec<SelectOption>,
    pub examples: Vec<FileSummary>,
    /// The rule tables that a new system can start from.
    starting_points: Vec<SelectOption>,
    /// The path of an example in which the player has decisions to make.
    best_play_example: &'static str,
    formats: Vec<SelectOption>,
    /// The formats that can hold a live region.
    #[tsify(type = "string[]")]
    live_formats: Vec<Format>,
    pub notation: Vec<SelectOption>,
}

pub fn build_catalogue() -> Catalogue {
    let manuals = System::built_in().iter().map(|system| &system.manual);
    let formats = FORMATS.map(|(format, label, help)| {
        SelectOption::new(serde_json::json!(format).as_str().unwrap_or_default(), label, help)
    });
    Catalogue {
        version: spellodds::VERSION,
        systems: manuals.map(|manual| SelectOption::new(&manual.name, &manual.title, manual.summary)).collect(),
        examples: summarize_files(&EXAMPLES),
        starting_points: list_starting_points(),
        best_play_example: "flux-wizards-day.toml",
        formats: formats.into(),
        live_formats: FORMATS
            .iter()
            .map(|(format, ..)| *format)
            .filter(|&format| DocumentKind::from_format(format).is_some())
            .collect(),
        notation: NOTATION.map(|(example, description)| SelectOption::new(example, description, "")).into(),
    }
}
