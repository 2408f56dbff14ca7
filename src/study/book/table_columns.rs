//! The columns of a book's table: those that the user requests, or else the defaults.

use spellodds_core::text::{find_closest_match, join_list, quote_input};
use spellodds_import::heading::normalize_heading;

use super::import::{ColumnRole, HeadingAliases, MatchRank, SheetColumn, SpellSheet, is_label_key};
use crate::rules::spell_list::{DerivedColumn, LEVEL_KEY};
use crate::rules::{Key, KeyKind, Manual};
use crate::scenario::KeyPath;
use crate::study::Measure;
use crate::{Control, Error, Location, Result};

/// Before a heading, this requests the list's own cells, whatever else has that name.
const SHEET_PREFIX: &str = "sheet.";
/// The default columns include at most this many keys besides the spell's main ones.
const MAX_EXTRA_KEY_COUNT: usize = 4;

/// One column of the table, or one for each caster.
#[derive(Clone)]
pub enum BookColumn {
    /// The spell's name.
    Name,
    /// Its level.
    Level,
    /// The effective value of one key.
    Key(Box<KeyPath>),
    /// A figure for each caster.
    Measure(Measure),
    /// The cells under one of the list's headings.
    Sheet(String),
    /// The caster that the spell is meant for.
    Caster,
    /// Its own target.
    Target,
    /// The suggested value, with the figure that it gives.
    Suggested,
    /// A choice that the rules make for the spell, such as who leads.
    Derived(&'static DerivedColumn),
    /// Whether it is an outlier for its level.
    Flag,
    /// Why it has no figures, or what they assume.
    Remark,
}

impl BookColumn {
    /// `(id, column, label)` for the columns that have a keyword.
    pub(super) const KEYWORDS: [(&str, BookColumn, &str); 5] = [
        ("name", BookColumn::Name, "Spell"),
        ("level", BookColumn::Level, "Level"),
        ("suggested", BookColumn::Suggested, "Suggested value"),
        ("flag", BookColumn::Flag, "Out of line"),
        ("remark", BookColumn::Remark, "Remark"),
    ];

    /// Parses a column's name. In order of precedence it is a `sheet.` heading, a heading with its capitals, a keyword,
    /// a measure, a key's own name, a heading in any case, or a key's alias. So `backlash` is the measure, and a list's
    /// `Backlash` is the key.
    pub fn parse(input: &str, sheet: &SpellSheet, manual: &Manual) -> Result<Self> {
        let input = input.trim();
        if let Some(column) = input.strip_prefix(SHEET_PREFIX).and_then(|heading| find_heading(sheet, heading)) {
            return Ok(BookColumn::Sheet(column.name.clone()));
        }
        let sheet_column = find_heading(sheet, input);
        if let Some(column) = sheet_column.filter(|column| column.name == input && input != input.to_lowercase()) {
            return Ok(Self::from_sheet_column(column, manual));
        }
        if let Some((_, column, _)) = Self::KEYWORDS.into_iter().find(|(id, ..)| *id == normalize_heading(input)) {
            return Ok(column);
        }
        let measure_error = match Measure::new(manual, input) {
            Ok(measure) => return Ok(BookColumn::Measure(measure)),
            Err(error) => error,
        };
        // A list's own column of that name keeps it, unless that column sets a key.
        if let Some(column) = find_derived_column(manual, input)
            && sheet_column.is_none_or(|column| column.role.is_applied())
        {
            return Ok(BookColumn::Derived(column));
        }
        let known = HeadingAliases::new(manual).find_known(input);
        let column = match (known, sheet_column) {
            (Some(known), _) if known.rank <= MatchRank::Canonical => Self::from_role(&known.role, manual),
            (Some(known), None) => Self::from_role(&known.role, manual),
            _ => None,
        };
        column.or(sheet_column.map(|column| Self::from_sheet_column(column, manual))).ok_or_else(|| {
            let names_tally = input.split_once('.').is_some_and(|(tally, _)| manual.find_tally(tally).is_ok());
            let error = if names_tally || Measure::has_question_syntax(input) {
                measure_error
            } else {
                create_unknown_column_error(input, sheet, manual)
            };
            error.with_location(&Location::Argument(Control::Column, input.into()))
        })
    }

    fn from_sheet_column(column: &SheetColumn, manual: &Manual) -> Self {
        Self::from_role(&column.role, manual).unwrap_or_else(|| BookColumn::Sheet(column.name.clone()))
    }

    fn from_role(role: &ColumnRole, manual: &Manual) -> Option<Self> {
        match role {
            ColumnRole::Name => Some(BookColumn::Name),
            ColumnRole::Level => Some(BookColumn::Level),
            ColumnRole::Target => Some(BookColumn::Target),
            ColumnRole::Caster => Some(BookColumn::Caster),
            ColumnRole::Key(address) => Some(BookColumn::Key(address.clone())),
            ColumnRole::Parsed(column) => Self::from_key_path(column.name, manual),
            ColumnRole::Carried => None,
        }
    }

    fn from_key_path(path: &str, manual: &Manual) -> Option<Self> {
        KeyPath::new(&manual.keys, path).ok().map(|address| Self::from_address(&address))
    }

    /// The column that shows the value at `address`.
    pub(crate) fn from_address(address: &KeyPath) -> Self {
        if address.root_path() == LEVEL_KEY { BookColumn::Level } else { BookColumn::Key(address.clone().into()) }
    }

    /// The text that [`BookColumn::parse`] parses as this column and no other.
    pub fn id(&self) -> String {
        match self {
            BookColumn::Name => "name".into(),
            BookColumn::Level => "level".into(),
            BookColumn::Suggested => "suggested".into(),
            BookColumn::Flag => "flag".into(),
            BookColumn::Remark => "remark".into(),
            BookColumn::Derived(column) => column.names[0].into(),
            BookColumn::Key(address) => address.to_string(),
            BookColumn::Measure(measure) => measure.to_identifier(),
            BookColumn::Sheet(heading) => format!("{SHEET_PREFIX}{heading}"),
            BookColumn::Caster => ColumnRole::Caster.id(),
            BookColumn::Target => ColumnRole::Target.id(),
        }
    }

    /// Returns the name, the level, the main keys and `measures`, and then the columns of suggestions. A column that
    /// the list cannot fill is omitted.
    pub(super) fn get_defaults(
        sheet: &SpellSheet,
        manual: &Manual,
        measures: &[Measure],
        has_search: bool,
    ) -> Vec<Self> {
        let has_level_key = manual.keys.find(LEVEL_KEY).is_some_and(|(_, key)| !matches!(key.kind, KeyKind::Text));
        let mut columns = vec![BookColumn::Name];
        if has_level_key || sheet.spells.iter().any(|spell| spell.level.is_some()) {
            columns.push(BookColumn::Level);
        }
        columns.extend(select_default_keys(sheet, manual).filter_map(|key| Self::from_key_path(&key.path, manual)));
        columns.extend(measures.iter().cloned().map(BookColumn::Measure));
        if has_search {
            columns.extend(sheet.has_casters().then_some(BookColumn::Caster));
            columns.extend(sheet.has_targets().then_some(BookColumn::Target));
            columns.push(BookColumn::Suggested);
        }
        columns
    }
}

fn find_derived_column(manual: &Manual, input: &str) -> Option<&'static DerivedColumn> {
    let is_input = |name: &&str| normalize_heading(name) == normalize_heading(input);
    manual.spell_list.derived_columns.iter().find(|column| column.names.iter().any(is_input))
}

fn find_heading<'a>(sheet: &'a SpellSheet, heading: &str) -> Option<&'a SheetColumn> {
    let normalized = normalize_heading(heading);
    sheet.columns.iter().find(|column| normalize_heading(&column.name) == normalized)
}

/// Returns the spell's main keys, then other keys that the list sets, because a footnote cannot state a value that
/// changes from row to row.
fn select_default_keys<'a>(sheet: &'a SpellSheet, manual: &'a Manual) -> impl Iterator<Item = &'a Key> {
    let keys = manual.keys.iter().filter(|key| {
        !matches!(key.kind, KeyKind::List(..) | KeyKind::ThresholdTable(..) | KeyKind::Table(_))
            && key.path != LEVEL_KEY
            && !is_label_key(&key.path)
    });
    let is_spell_key = |key: &Key| key.split_path().0 == "spell";
    let is_footnoted = |key: &Key| manual.spell_list.footnote_keys.contains(&key.path.as_str());
    let main_keys: Vec<&Key> = keys.clone().filter(|key| is_spell_key(key) && key.main && !is_footnoted(key)).collect();
    let has_main_keys = !main_keys.is_empty();
    let listed_paths = sheet.get_key_paths(manual);
    let extra_keys =
        keys.filter(move |key| listed_paths.contains(&key.path.as_str()) && !(has_main_keys && is_spell_key(key)));
    main_keys.into_iter().chain(extra_keys.take(MAX_EXTRA_KEY_COUNT))
}

fn create_unknown_column_error(input: &str, sheet: &SpellSheet, manual: &Manual) -> Error {
    let keywords = BookColumn::KEYWORDS.map(|(id, ..)| id);
    let tallies = manual.all_tallies().iter().map(|tally| manual.tally_name(tally));
    let named_measures = manual.measures.iter().map(|measure| measure.name.as_str());
    let derived = manual.spell_list.derived_columns.iter().map(|column| column.names[0]);
    let known = sheet
        .headings()
        .chain(keywords)
        .chain(derived)
        .chain(named_measures)
        .chain(tallies)
        .chain(manual.keys.iter().map(|key| key.path.as_str()));
    let guess = find_closest_match(input, known).map(|name| format!("did you mean `{name}`? ")).unwrap_or_default();
    let headings = join_list(sheet.headings().map(quote_input), "or");
    Error::input("there is no such column")
        .with_advice(format!("{guess}Give a key, a measure, `suggested`, or a heading: {headings}"))
}
