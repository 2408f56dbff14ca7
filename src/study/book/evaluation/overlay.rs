//! Overlays a spell's row, and then the user's assignments, on a caster.

use itertools::Itertools;
use spellodds_core::text::quote_input;
use spellodds_import::format_column_letters;

use crate::rules::spell_list::{LEVEL_KEY, ParsedCell, RulesCoverage, is_dash, is_not_applicable, is_unknown};
use crate::rules::{ErrorList, Key, KeyDefault, KeyKind, Manual, Settings};
use crate::scenario::{Draft, KeyAssignment, KeyPath, Scenario};
use crate::study::Grid;
use crate::study::book::caster::BookCaster;
use crate::study::book::import::{ColumnRole, ListedSpell, MatchRank, apply_cell, is_essential_key, is_label_key};
use crate::{Control, Error, Location};

/// Why a spell has no odds. A skipped variant fails to serialize, so the worker that merges shards repeats its job.
#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub enum NoOddsReason {
    /// The rules do not cover it, for this reason.
    #[serde(skip)]
    NotCovered(#[serde(skip)] &'static str),
    /// Its row gives no value, so any odds would be those of the base.
    EmptyRow,
    /// An essential cell is a placeholder such as `n/a`.
    Placeholder {
        /// The label of the cell's key.
        key_label: String,
        /// The cell's text.
        cell: String,
    },
    /// Nothing gives the key with this label, for which a value is suggested.
    AwaitsSuggestion(String),
    /// Its row has these errors.
    #[serde(skip)]
    Invalid(Vec<Error>),
}

/// A spell overlaid on a caster.
pub struct SpellOverlay {
    pub draft: Draft,
    /// The combined result of parsing its cells.
    pub parsed: ParsedCell,
    pub scenario: Result<Scenario, NoOddsReason>,
}

/// Overlays the rows of one book.
pub struct RowOverlayer<'a> {
    manual: &'a Manual,
    assignments: &'a [KeyAssignment],
    /// The whole keys that `assignments` set.
    assigned_paths: Vec<String>,
    /// The whole keys for which values are suggested.
    varied_paths: Vec<&'a str>,
    /// The essential keys that are neither assigned nor varied, for which a row should give a value.
    expected_paths: Vec<&'a str>,
}

/// The state of one overlay while its cells are applied.
struct OverlayState<'a> {
    draft: Draft,
    parsed: ParsedCell,
    errors: Vec<Error>,
    /// The keys of the cells in `errors`.
    failed_paths: Vec<&'a str>,
    placeholder: Option<NoOddsReason>,
}

impl<'a> RowOverlayer<'a> {
    pub fn new(manual: &'a Manual, assignments: &'a [KeyAssignment], grid: Option<&'a Grid>) -> Self {
        let assigned = assignments.iter().filter_map(|assignment| KeyPath::new(&manual.keys, &assignment.key).ok());
        let assigned_paths = assigned
            .filter(|address| !address.is_element())
            .map(|address| address.root_path().to_owned())
            .collect_vec();
        let varied = grid.iter().flat_map(|grid| &grid.axes).map(|axis| &axis.key_path);
        let varied_paths = varied.filter(|address| !address.is_element()).map(KeyPath::root_path).collect_vec();
        let essential_paths =
            manual.keys.iter().filter(|key| is_essential_key(key, manual)).map(|key| key.path.as_str());
        let expected_paths = essential_paths
            .filter(|path| !varied_paths.contains(path) && !assigned_paths.iter().any(|assigned| assigned == path))
            .collect();
        RowOverlayer { manual, assignments, assigned_paths, varied_paths, expected_paths }
    }

    pub fn manual(&self) -> &'a Manual {
        self.manual
    }

    /// Returns the essential keys that `spell` leaves to a lower layer, although its worksheet has a column for them.
    pub fn find_blank_keys(&self, spell: &ListedSpell, settings: &Settings) -> impl Iterator<Item = &'a Key> {
        let is_blank = |path: &&&str| !is_from_row(settings, path) && has_column(spell, path);
        self.expected_paths.iter().filter(is_blank).filter_map(|path| Some(self.manual.keys.find(path)?.1))
    }

    /// Applies every cell, so that all the errors in a row are found together.
    pub fn overlay(&self, spell: &ListedSpell, caster: &BookCaster) -> SpellOverlay {
        if !caster.members.is_empty() {
            return self.overlay_party(spell, caster);
        }
        let mut state = OverlayState {
            draft: create_draft(spell, caster),
            parsed: ParsedCell::default(),
            errors: check_excess_cells(spell),
            failed_paths: Vec::new(),
            placeholder: None,
        };
        for (role, cell, location) in order_cells(spell, caster) {
            self.apply(&mut state, role, cell, &location);
        }
        let is_empty = self.is_empty_row(spell, &state);
        state.errors.extend(self.assignments.iter().filter_map(|assignment| state.draft.assign(assignment).err()));

        let reason = match state.parsed.coverage {
            RulesCoverage::NotCovered(reason) => Some(NoOddsReason::NotCovered(reason)),
            _ if is_empty => Some(NoOddsReason::EmptyRow),
            _ => state.placeholder.take(),
        };
        let reason = reason.or_else(|| self.check_required_keys(spell, &mut state));
        let scenario = match reason {
            _ if !state.errors.is_empty() => Err(NoOddsReason::Invalid(state.errors)),
            Some(reason) => Err(reason),
            None => self.build_scenario(spell, &state.draft),
        };
        SpellOverlay { draft: state.draft, parsed: state.parsed, scenario }
    }

    /// Overlays each member as if alone. The party has no odds if any member has none.
    fn overlay_party(&self, spell: &ListedSpell, party: &BookCaster) -> SpellOverlay {
        let overlays = party.members.iter().map(|member| self.overlay(spell, member)).collect_vec();
        let members =
            party.members.iter().zip(&overlays).map(|(member, overlay)| (member.name.as_str(), &overlay.draft));
        let draft = Draft::from_members(&spell.name, &members.collect_vec()).expect("these members formed `party`");
        let reason = overlays.iter().find_map(|overlay| overlay.scenario.as_ref().err().cloned());
        let scenario = reason.map_or_else(|| self.build_scenario(spell, &draft), Err);
        SpellOverlay { draft, parsed: overlays[0].parsed.clone(), scenario }
    }

    fn is_assigned(&self, path: &str) -> bool {
        self.assigned_paths.iter().any(|assigned| assigned == path)
    }

    fn apply<'s>(&self, state: &mut OverlayState<'s>, role: &'s ColumnRole, cell: &str, location: &Location) {
        if let Some(key) = self.find_placeholder_key(role, cell) {
            state.draft.settings.unset(&key.path);
            if self.expected_paths.contains(&key.path.as_str()) {
                state
                    .placeholder
                    .get_or_insert(NoOddsReason::Placeholder { key_label: key.label.clone(), cell: cell.into() });
            }
            return;
        }
        match apply_cell(role, cell, self.manual, &mut state.draft.settings, location) {
            Ok(_) if role.key_paths().next().is_some() && role.key_paths().all(|path| self.is_assigned(path)) => {}
            Ok(ParsedCell { coverage, display_values, ignored_phrases }) => {
                let parsed = &mut state.parsed;
                parsed.coverage = parsed.coverage.max(coverage);
                parsed.display_values.retain(|(path, _)| !role.sets_key(path));
                parsed.display_values.extend(display_values.into_iter().filter(|(path, _)| !self.is_assigned(path)));
                parsed.ignored_phrases.extend(ignored_phrases);
            }
            Err(error) => {
                state.failed_paths.extend(role.key_paths());
                state.errors.push(error);
            }
        }
    }

    /// Returns the key of `role` if it is essential and `cell` says that it has no value. A dash says so only for a
    /// required key, and is otherwise a blank cell.
    fn find_placeholder_key(&self, role: &ColumnRole, cell: &str) -> Option<&'a Key> {
        let path = match role {
            _ if !is_not_applicable(cell) && !is_unknown(cell) => return None,
            ColumnRole::Level => LEVEL_KEY,
            ColumnRole::Key(address) if !address.is_element() => address.root_path(),
            _ => return None,
        };
        let (_, key) = self.manual.keys.find(path)?;
        let is_placeholder = matches!(key.default, KeyDefault::Required) || !is_dash(cell);
        (is_placeholder && is_essential_key(key, self.manual)).then_some(key)
    }

    /// Returns whether the list expects values from `spell`, and its row gives none.
    fn is_empty_row(&self, spell: &ListedSpell, state: &OverlayState<'_>) -> bool {
        let settings = &state.draft.settings;
        let is_value_from_row = |key: &Key| {
            is_from_row(settings, &key.path)
                && !is_label_key(&key.path)
                && !(key.path == LEVEL_KEY && matches!(key.kind, KeyKind::Text))
        };
        state.placeholder.is_none()
            && self.expected_paths.iter().any(|path| has_column(spell, path) && !is_from_row(settings, path))
            && !settings.explicit_values().any(|(key, _)| is_value_from_row(key))
    }

    /// Adds an error for each missing required key, unless a value will be suggested for it.
    fn check_required_keys(&self, spell: &ListedSpell, state: &mut OverlayState<'_>) -> Option<NoOddsReason> {
        let mut reason = None;
        for (key, error) in state.draft.settings.find_missing_keys() {
            if self.varied_paths.contains(&key.path.as_str()) {
                reason.get_or_insert_with(|| NoOddsReason::AwaitsSuggestion(key.label.clone()));
            } else if !state.failed_paths.contains(&key.path.as_str()) {
                state.errors.push(explain_missing_key(spell, key, error));
            }
        }
        reason
    }

    fn build_scenario(&self, spell: &ListedSpell, draft: &Draft) -> Result<Scenario, NoOddsReason> {
        draft.clone().build().map_err(|error| {
            // A system may require one of several keys, as Call of Cthulhu does its costs.
            let varied_key = error
                .key()
                .filter(|path| self.varied_paths.contains(path))
                .and_then(|path| self.manual.keys.find(path));
            match varied_key {
                Some((_, key)) if !draft.settings.is_set(&key.path) => {
                    NoOddsReason::AwaitsSuggestion(key.label.clone())
                }
                _ => NoOddsReason::Invalid(attribute_all_to_spell(spell, error)),
            }
        })
    }
}

fn is_from_row(settings: &Settings, path: &str) -> bool {
    matches!(settings.location_of(path), Some(Location::Sheet(_)))
}

/// Returns whether the worksheet of `spell` gives the key `path`, in a column or in the titles of its sections.
fn has_column(spell: &ListedSpell, path: &str) -> bool {
    spell.header.columns.iter().any(|column| column.role.sets_key(path)) || path == LEVEL_KEY && spell.has_level_titles
}

fn create_draft(spell: &ListedSpell, caster: &BookCaster) -> Draft {
    let mut draft = caster.draft.clone();
    let location = spell.locate(None);
    for path in ["name", "spell.name"] {
        draft.settings.set(path, spell.name.as_str().into(), &location);
    }
    draft.settings.set_default_location(location);
    draft
}

/// Returns the cells to apply. Wider columns come first, so that they do not overwrite a column for one of their parts.
fn order_cells<'a>(
    spell: &'a ListedSpell,
    caster: &BookCaster,
) -> impl Iterator<Item = (&'a ColumnRole, &'a str, Location)> {
    let columns = spell.header.columns.iter().zip(&spell.row.cells).filter(|(column, cell)| {
        let is_casters =
            column.rank == MatchRank::Unqualified && column.role.key_paths().any(|path| caster.has_explicit_key(path));
        let is_given_by_title = matches!(column.role, ColumnRole::Level) && spell.level_title.is_some();
        !cell.is_empty() && column.role.is_applied() && !is_casters && !is_given_by_title
    });
    let cells = columns.map(|(column, cell)| (&column.role, cell.as_str(), spell.locate(Some(&column.name))));
    let title = spell.level_title.as_deref().map(|title| (&ColumnRole::Level, title, spell.locate(None)));
    cells.chain(title).sorted_by_key(|(role, ..)| match role {
        ColumnRole::Parsed(column) => (usize::from(column.keys == [column.name]), column.name),
        ColumnRole::Key(address) => (1 + usize::from(address.is_element()), ""),
        _ => (0, ""),
    })
}

/// A cell beyond the header suggests that an unquoted separator has shifted the row.
fn check_excess_cells(spell: &ListedSpell) -> Vec<Error> {
    let excess_cells = spell.row.cells.iter().enumerate().skip(spell.header.columns.len());
    let to_error = |(column, cell): (usize, &String)| {
        Error::input(format!("{} is beyond the last heading", quote_input(cell)))
            .with_advice("head its column, or put text that holds the separator in quotes, with no space before them")
            .with_location(&spell.locate(Some(&format_column_letters(column))))
    };
    excess_cells.filter(|(_, cell)| !cell.is_empty()).map(to_error).collect()
}

/// Rewords `error`, which says that the required `key` is missing, in terms of the list.
fn explain_missing_key(spell: &ListedSpell, key: &Key, error: Error) -> Error {
    let path = key.path.as_str();
    let error = match spell.header.columns.iter().find(|column| column.role.sets_key(path)) {
        Some(column) => Error::input(format!("the cell is blank, and the spells share no `{path}`"))
            .with_location(&spell.locate(Some(&column.name))),
        None if key.split_path().0 == "spell" => {
            let advice = "give one value for all the spells, have values suggested, or match the column that holds it";
            Error::input(format!("no column gives `{path}`, and the spells share none"))
                .with_advice(Control::Heading.advice(advice))
                .with_location(&spell.locate(None))
        }
        None => error,
    };
    error.with_key(path)
}

/// Applies [`attribute_to_spell`] to `error` and to each error in its list.
pub fn attribute_all_to_spell(spell: &ListedSpell, error: Error) -> Vec<Error> {
    ErrorList::from(error).into_vec().into_iter().map(|error| attribute_to_spell(spell, error)).collect()
}

/// Locates `error` at the row of `spell`. A location outside the list, such as in the base, moves into the message.
pub fn attribute_to_spell(spell: &ListedSpell, error: Error) -> Error {
    let outside_location = match error.location() {
        Some(Location::Sheet(_)) | None => return error.with_location(&spell.locate(None)),
        Some(location) => location,
    };
    let mut relocated = Error::input(error.message()).with_context(outside_location).with_location(&spell.locate(None));
    if let Some(key) = error.key() {
        relocated = relocated.with_key(key);
    }
    if let Some(advice) = error.advice() {
        relocated = relocated.with_advice(advice.clone());
    }
    relocated
}
