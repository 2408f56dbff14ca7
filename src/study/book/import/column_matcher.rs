//! Assigns a role to each column of a worksheet. A heading proposes a role, and the cells must confirm it.

use itertools::Itertools;
use spellodds_core::text::{append_number, deduplicate_names, join_list, quote_input};
use spellodds_import::heading::normalize_heading;
use spellodds_import::{Row, format_column_letters, strip_markup};

use super::aliases::{HeadingAliases, RoleMatch};
use super::cell_parser::{apply_cell, find_caster, is_target};
use super::column_role::{ColumnRole, MatchRank};
use super::header::{Ambiguity, Header, HeaderColumn};
use crate::rules::Manual;
use crate::rules::spell_list::{SpellLevel, is_not_applicable, is_unknown};
use crate::study::book::caster::BookCaster;
use crate::{Control, Error, Location};

/// What is needed to interpret the worksheets of one file.
#[derive(Clone, Copy)]
pub struct ImportContext<'a> {
    pub manual: &'a Manual,
    pub aliases: &'a HeadingAliases<'a>,
    /// At least one.
    pub casters: &'a [BookCaster],
}

/// Matches the columns of one worksheet.
pub struct ColumnMatcher<'a> {
    pub context: ImportContext<'a>,
    /// The rows below the header, without comments.
    pub data_rows: &'a [&'a Row],
    /// See [`spellodds_import::Worksheet::first_nested_column`].
    pub first_nested_column: Option<usize>,
}

/// A column whose heading, such as `POW`, names a key of the caster but may mean a key of the spell.
struct AmbiguousColumn {
    index: usize,
    spell_key: &'static str,
    spell_role: ColumnRole,
}

impl ColumnMatcher<'_> {
    /// `header_row` is blank for a worksheet that has no header.
    pub fn match_columns(&self, header_row: &Row) -> Header {
        let mut columns = self.match_headings(header_row);
        self.demote_unparsed(&mut columns, |rank| matches!(rank, MatchRank::Alias | MatchRank::Fallback));
        let ambiguity_error = self.resolve_ambiguous_headings(&mut columns);
        self.demote_unparsed(&mut columns, |rank| rank == MatchRank::Unqualified);
        self.demote_caster_keys(&mut columns);
        let duplicate_error = self.resolve_duplicates(&mut columns);
        let near_miss_error = self.detect_near_misses(&mut columns);
        self.infer_name_column(&mut columns);
        Header { columns, error: ambiguity_error.or(duplicate_error).or(near_miss_error), ..Header::default() }
    }

    fn match_headings(&self, header_row: &Row) -> Vec<HeaderColumn> {
        let names = (0..header_row.width).map(|index| match header_row.formatted_cell(index) {
            "" => format_column_letters(index),
            heading => strip_markup(heading).split_whitespace().join(" "),
        });
        let names = deduplicate_names(names, append_number);
        let to_column = |(index, name): (usize, &String)| {
            let is_nested = self.first_nested_column.is_some_and(|first| index >= first);
            let found = self.find_explicit(&names, index).or_else(|| self.find_known(header_row, index));
            let RoleMatch { role, rank } =
                found.unwrap_or(RoleMatch { role: ColumnRole::Carried, rank: MatchRank::Unqualified });
            let is_unnamed = header_row.cell(index).is_empty();
            HeaderColumn {
                name: name.clone(),
                is_unnamed,
                is_nested,
                role,
                rank,
                ambiguity: None,
                is_unresolved: false,
            }
        };
        names.iter().enumerate().map(to_column).collect()
    }

    /// The user names a column by its heading, or by its letters unless those are another column's heading.
    fn find_explicit(&self, names: &[String], index: usize) -> Option<RoleMatch> {
        let aliases = self.context.aliases;
        aliases.find_explicit(&names[index]).or_else(|| {
            let letters = format_column_letters(index);
            aliases.explicit_matches.iter().find(|explicit| explicit.heading == letters)?;
            let is_heading = names.iter().any(|name| name.eq_ignore_ascii_case(&letters));
            if is_heading { None } else { aliases.find_explicit(&letters) }
        })
    }

    /// A column of JSON objects has no role: its nested columns hold the values.
    fn find_known(&self, header_row: &Row, index: usize) -> Option<RoleMatch> {
        let found = self.context.aliases.find_known(header_row.cell(index))?;
        let holds_objects = self.first_nested_column.is_some()
            && header_row.cell(index).contains('.')
            && self.get_values(index).next().is_some_and(|cell| cell.starts_with('{'));
        (!holds_objects).then_some(found)
    }

    fn demote_unparsed(&self, columns: &mut [HeaderColumn], has_rank: impl Fn(MatchRank) -> bool) {
        for (index, column) in columns.iter_mut().enumerate() {
            if column.is_carried() || !has_rank(column.rank) {
                continue;
            }
            if self.get_values(index).next().is_none() {
                // Nothing confirms the role. Only an alias of a key keeps it, so that blank cells are reported.
                if column.rank != MatchRank::Alias || !column.role.is_applied() {
                    column.demote(None);
                }
            } else if !self.do_most_cells_parse(index, &column.role, column.rank) {
                column.demote(Some(Ambiguity::UnparsedCells(column.role.clone())));
            }
        }
    }

    /// Reads ambiguous headings as the spell's keys if some cell can only be that, as dice can. Otherwise they stay the
    /// caster's, which is an error if the other headings suggest a list of costs.
    fn resolve_ambiguous_headings(&self, columns: &mut [HeaderColumn]) -> Option<Error> {
        let ambiguous = self.find_ambiguous_columns(columns);
        let first = ambiguous.first()?;
        let has_spell_only_cell = ambiguous.iter().any(|AmbiguousColumn { index, spell_role, .. }| {
            self.get_values(*index)
                .any(|cell| self.parses(spell_role, cell) && !self.parses(&columns[*index].role, cell))
        });
        if has_spell_only_cell {
            for AmbiguousColumn { index, spell_role, .. } in ambiguous {
                columns[index].role = spell_role;
                columns[index].rank = MatchRank::Alias;
            }
            return None;
        }

        let spell_keys = self.context.manual.spell_list.ambiguous_headings;
        let sets_spell_key = |column: &&HeaderColumn| spell_keys.iter().any(|(_, path)| column.role.sets_key(path));
        let is_unresolved = match columns.iter().filter(sets_spell_key).map(|column| column.rank).min() {
            Some(best_rank) => best_rank == MatchRank::Alias,
            None => ambiguous.len() > 1,
        };
        for AmbiguousColumn { index, spell_key, .. } in &ambiguous {
            columns[*index].ambiguity = Some(Ambiguity::NotSpellKey(spell_key));
            columns[*index].is_unresolved = is_unresolved;
        }
        let names = join_list(ambiguous.iter().map(|column| quote_input(&columns[column.index].name)), "and");
        let HeaderColumn { name, role, .. } = &columns[first.index];
        let advice =
            format!("match each one, such as {} to `{}` or to `{}`", quote_input(name), first.spell_key, role.id());
        let error = Error::input(format!("{names} could be the spell's, or the caster's"));
        is_unresolved.then(|| error.with_advice(Control::Heading.advice(advice)))
    }

    fn find_ambiguous_columns(&self, columns: &[HeaderColumn]) -> Vec<AmbiguousColumn> {
        let manual = self.context.manual;
        let unqualified = columns.iter().enumerate().filter(|(_, column)| column.rank == MatchRank::Unqualified);
        let to_ambiguous = |(index, column): (usize, &HeaderColumn)| {
            let heading = normalize_heading(&column.name);
            let &(_, spell_key) = manual.spell_list.ambiguous_headings.iter().find(|(name, _)| *name == heading)?;
            let spell_role = ColumnRole::for_key(manual.keys.find(spell_key)?.1, manual);
            let is_taken = columns.iter().any(|other| other.role.sets_key(spell_key));
            (!is_taken && !column.is_carried()).then_some(AmbiguousColumn { index, spell_key, spell_role })
        };
        unqualified.filter_map(to_ambiguous).collect()
    }

    /// An unqualified heading does not set a conditional key whose prerequisite is missing, nor one that every caster's
    /// file gives.
    fn demote_caster_keys(&self, columns: &mut [HeaderColumn]) {
        let ImportContext { manual, casters, .. } = self.context;
        for column in columns.iter_mut().filter(|column| column.rank == MatchRank::Unqualified) {
            let Some(path) = column.role.key_paths().next().map(String::from) else { continue };
            let lacks_prerequisite = manual.spell_list.conditional_keys.iter().any(|(key, prerequisite)| {
                *key == path && !casters.iter().any(|caster| caster.draft.settings.is_set(prerequisite))
            });
            if lacks_prerequisite {
                column.demote(None);
            } else if casters.iter().all(|caster| caster.has_explicit_key(&path)) {
                column.demote(Some(Ambiguity::GivenByCasters(path)));
            }
        }
    }

    /// Columns of one key all keep it if no row has them disagree. Otherwise the best rank wins, and a tie is an error.
    fn resolve_duplicates(&self, columns: &mut [HeaderColumn]) -> Option<Error> {
        let matched = (0..columns.len()).filter(|&index| !columns[index].is_carried());
        let groups =
            matched.sorted_by_key(|&index| columns[index].rank).into_group_map_by(|&index| columns[index].role.id());
        let mut error = None;
        for (id, indexes) in groups.into_iter().sorted() {
            let [best, runner_up, ..] = indexes[..] else { continue };
            let is_tie = columns[best].rank == columns[runner_up].rank;
            let may_merge = match columns[best].role {
                ColumnRole::Key(_) | ColumnRole::Parsed(_) => true,
                ColumnRole::Level => is_tie,
                _ => false,
            };
            if may_merge && self.do_columns_agree(&indexes) {
                continue;
            }
            // Either alias of the name will do, because no figure depends on it.
            let is_harmless = matches!(columns[best].role, ColumnRole::Name) && columns[best].rank == MatchRank::Alias;
            if is_tie && !is_harmless {
                columns[runner_up].is_unresolved = true;
                let [first, second] = [best, runner_up].map(|index| quote_input(&columns[index].name));
                let message = format!("{second} is `{id}`, which has a column already: {first}");
                error.get_or_insert(
                    Error::input(message).with_advice(Control::Heading.advice("match one of them to `none`")),
                );
            }
            indexes[1..].iter().for_each(|&index| columns[index].demote(None));
        }
        error
    }

    /// A heading that misspells or contains the name of a key without a column is an error if its cells parse as that
    /// key. Otherwise a misspelling gets a hint.
    fn detect_near_misses(&self, columns: &mut [HeaderColumn]) -> Option<Error> {
        let aliases = self.context.aliases;
        let matched_ids: Vec<String> = columns.iter().map(|column| column.role.id()).collect();
        let matched_paths: Vec<String> =
            columns.iter().flat_map(|column| column.role.key_paths()).map(String::from).collect();
        let has_no_column =
            |role: &&ColumnRole| role.key_paths().all(|path| !matched_paths.iter().any(|matched| matched == path));
        let mut errors = Vec::new();
        for (index, column) in columns.iter_mut().enumerate() {
            let is_explained = column.is_nested || column.ambiguity.is_some() || column.rank == MatchRank::Explicit;
            // A known heading that is carried has been demoted on purpose.
            if !column.is_carried() || is_explained || aliases.find_known(&column.name).is_some() {
                continue;
            }
            let misspelled = aliases.find_near_miss(&column.name).filter(|role| !matched_ids.contains(&role.id()));
            let Some(role) = misspelled.or_else(|| aliases.find_by_word(&column.name).filter(has_no_column)) else {
                continue;
            };
            column.is_unresolved =
                self.get_values(index).next().is_some() && self.do_most_cells_parse(index, role, MatchRank::Fallback);
            let id = role.id();
            if column.is_unresolved {
                let message = format!("the heading {} is not a key: did you mean `{id}`?", quote_input(&column.name));
                let advice = format!("correct it, or match it to `{id}`, or to `none` if it is not a key");
                errors.push(Error::input(message).with_advice(Control::Heading.advice(advice)));
            }
            if column.is_unresolved || misspelled.is_some() {
                column.ambiguity = Some(Ambiguity::NearMiss(id));
            }
        }
        match errors.len() {
            0 | 1 => errors.pop(),
            count => Some(Error::input(format!("{count} headings may be meant as keys")).with_sub_errors(errors)),
        }
    }

    /// Without a name column, uses a column of text under a heading such as `name_en` or `Old Spell`.
    fn infer_name_column(&self, columns: &mut [HeaderColumn]) {
        if columns.iter().any(|column| matches!(column.role, ColumnRole::Name)) {
            return;
        }
        let rank_heading = |(index, column): (usize, &HeaderColumn)| {
            let heading = column.name.to_lowercase();
            let words = heading.split(|character: char| !character.is_alphanumeric()).collect_vec();
            let preference =
                [words.contains(&"name"), words.contains(&"title"), matches!(words[..], [.., "spell" | "spells"])];
            let is_available = column.is_carried() && column.rank != MatchRank::Explicit && !column.is_unresolved;
            let is_text = self.get_values(index).next().is_some_and(|cell| cell.contains(char::is_alphabetic));
            let preference = preference.iter().position(|&is_match| is_match)?;
            (is_available && is_text).then_some((preference, index))
        };
        if let Some((_, index)) = columns.iter().enumerate().filter_map(rank_heading).min() {
            columns[index].role = ColumnRole::Name;
            columns[index].rank = MatchRank::Fallback;
        }
    }

    /// The cells of column `index`, without blanks and placeholders.
    fn get_values(&self, index: usize) -> impl Iterator<Item = &str> {
        self.data_rows
            .iter()
            .map(move |row| row.cell(index))
            .filter(|cell| !is_not_applicable(cell) && !is_unknown(cell))
    }

    fn do_columns_agree(&self, indexes: &[usize]) -> bool {
        self.data_rows
            .iter()
            .all(|row| indexes.iter().map(|&index| row.cell(index)).filter(|cell| !cell.is_empty()).all_equal())
    }

    /// Returns whether at least half of the values parse as `role`. The others are then reported as errors.
    fn do_most_cells_parse(&self, index: usize, role: &ColumnRole, rank: MatchRank) -> bool {
        // Under a known alias, `1O` is a mistyped number and no evidence of another role.
        let accepts_typos = rank == MatchRank::Alias && role.is_applied();
        let is_typo = |cell: &str| cell.len() <= 3 && cell.starts_with(|character: char| character.is_ascii_digit());
        let required_count = self.get_values(index).count().div_ceil(2);
        let parsed = self.get_values(index).filter(|cell| accepts_typos && is_typo(cell) || self.parses(role, cell));
        parsed.take(required_count).count() == required_count
    }

    fn parses(&self, role: &ColumnRole, cell: &str) -> bool {
        self.context.parses(role, cell)
    }
}

impl ImportContext<'_> {
    /// Returns whether `cell` is a valid value for `role`.
    pub fn parses(&self, role: &ColumnRole, cell: &str) -> bool {
        match role {
            ColumnRole::Level => SpellLevel::parse_cell(&strip_markup(cell)).is_some(),
            ColumnRole::Target => is_target(cell, self.manual),
            ColumnRole::Caster => !matches!(find_caster(cell, self.casters), Ok(None)),
            _ => self.applies(role, cell),
        }
    }

    /// Returns whether `cell` can be applied to a scenario as `role`, which also checks its range.
    pub fn applies(&self, role: &ColumnRole, cell: &str) -> bool {
        let mut settings = self.casters[0].draft.settings.clone();
        apply_cell(role, cell, self.manual, &mut settings, &Location::named("")).is_ok()
    }
}
