//! Reads a spell list's file, selects its worksheets, and validates them.

use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use spellodds_core::text::{format_thousands, join_list, quote_input, suggest_names};
use spellodds_import::{ReadOptions, Worksheet, check_resembles_spell_list, count_common_headings, read_worksheets};

use super::aliases::HeadingAliases;
use super::column_matcher::ImportContext;
use super::column_role::ColumnRole;
use super::header_search::find_header;
use super::notices::join_truncated;
use super::spell_table::SpellTable;
use crate::scenario::{Files, MemoryFiles, decode_text, read_bytes};
use crate::study::book::caster::{BookCaster, get_manual};
use crate::{Control, Error, Location, Notice, Result};

const MAX_FILE_MEGABYTES: u64 = 10;
const MAX_SPELL_COUNT: usize = 20_000;

/// The user's choices of how to read a spell list.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args))]
#[serde(default)]
pub struct ImportOptions {
    /// A worksheet to read; repeatable (every visible one unless given).
    #[cfg_attr(feature = "arguments", arg(id = "sheets", long = "sheet", value_name = "NAME"))]
    pub sheets: Vec<String>,
    /// What a heading of the sheet means, as in "Casting DC=dc", or "Cost=none" for a column that is no key;
    /// repeatable.
    #[cfg_attr(feature = "arguments", arg(long = "heading", value_name = "THEIRS=KEY"))]
    pub headings: Vec<String>,
}

impl ImportOptions {
    fn selects(&self, worksheet: &Worksheet) -> bool {
        match &self.sheets[..] {
            [] => !worksheet.is_hidden,
            names => names.iter().any(|name| is_same_name(name, &worksheet.name)),
        }
    }
}

/// One worksheet of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
pub struct WorksheetInfo {
    /// Its name.
    pub name: String,
    /// Whether the workbook hides it.
    pub hidden: bool,
    /// Whether its spells are in the book.
    pub read: bool,
}

/// Fails unless `bytes`, the content of the file `name`, is a spell list in a supported format and within the limits.
/// The test needs no magic system, so a list that passes may still need its headings matched.
pub fn check_spell_list(name: &str, bytes: &[u8]) -> Result<()> {
    let path = Path::new(name);
    let bytes = read_bytes(&MemoryFiles::from_iter([(path, bytes)]), path, MAX_FILE_MEGABYTES)?;
    let options = ReadOptions {
        has_json_extension: has_json_extension(path),
        is_selected: &|worksheet| !worksheet.is_hidden,
        count_known_headings: &count_common_headings,
    };
    let worksheets = read_worksheets(&bytes, |bytes| decode_text(bytes, path, &mut Vec::new()), &options);
    worksheets
        .and_then(|worksheets| check_resembles_spell_list(&worksheets))
        .map_err(|error| error.with_location(&Location::named(name)))
}

/// A spell list's file, interpreted as far as possible.
pub struct LoadedFile {
    pub name: String,
    /// Empty if the file is a single grid.
    pub worksheets: Vec<WorksheetInfo>,
    /// The worksheets that are read.
    pub tables: Vec<SpellTable>,
    pub notices: Vec<Notice>,
    /// What the user must resolve before there can be a book.
    pub error: Option<Error>,
}

impl LoadedFile {
    /// Fails only if the file cannot be decoded or `hints` cannot be parsed.
    pub fn read(files: &dyn Files, path: &Path, casters: &[BookCaster], hints: &ImportOptions) -> Result<Self> {
        let manual = get_manual(casters)?;
        let aliases = HeadingAliases::new(manual).with_explicit_matches(&hints.headings)?;
        let bytes = read_bytes(files, path, MAX_FILE_MEGABYTES)?;
        let loader =
            FileLoader { path, bytes: &bytes, hints, context: ImportContext { manual, aliases: &aliases, casters } };
        let location = Location::named(path.display().to_string());
        let mut file = loader.load().map_err(|error| error.with_location(&location))?;
        file.error = loader.validate(&mut file).err().map(|error| error.with_location(&location));
        Ok(file)
    }
}

struct FileLoader<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    hints: &'a ImportOptions,
    context: ImportContext<'a>,
}

impl FileLoader<'_> {
    fn decode_worksheets(
        &self,
        is_selected: &dyn Fn(&Worksheet) -> bool,
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<Worksheet>> {
        let options = ReadOptions {
            has_json_extension: has_json_extension(self.path),
            is_selected,
            count_known_headings: &|rows| find_header(rows, self.context.aliases).map_or(0, |header| header.role_count),
        };
        read_worksheets(self.bytes, |bytes| decode_text(bytes, self.path, notices), &options)
    }

    fn load(&self) -> Result<LoadedFile> {
        let name = self.path.display().to_string();
        let mut notices = Vec::new();
        let decoded = self.decode_worksheets(&|worksheet| self.hints.selects(worksheet), &mut notices)?;
        let mut worksheets: Vec<WorksheetInfo> = decoded
            .iter()
            .filter(|worksheet| !worksheet.name.is_empty())
            .map(|worksheet| WorksheetInfo { name: worksheet.name.clone(), hidden: worksheet.is_hidden, read: false })
            .collect();
        let selected =
            decoded.into_iter().filter(|worksheet| self.hints.selects(worksheet) && !worksheet.rows.is_empty());
        let mut tables: Vec<SpellTable> = selected.map(|worksheet| SpellTable::new(worksheet, self.context)).collect();
        let non_empty_names: Vec<String> = tables.iter().map(|table| table.worksheet_name.clone()).collect();
        let is_automatic = self.hints.sheets.is_empty();
        if is_automatic {
            retain_spell_lists(&mut tables);
        }
        for worksheet in &mut worksheets {
            worksheet.read = tables.iter().any(|table| table.worksheet_name == worksheet.name);
        }
        if is_automatic && let Some(notice) = report_unread_worksheets(&worksheets, &non_empty_names) {
            notices.push(notice.with_context(&name));
        }
        Ok(LoadedFile { name, worksheets, tables, notices, error: None })
    }

    fn validate(&self, file: &mut LoadedFile) -> Result<()> {
        self.check_worksheet_names(file)?;
        if file.tables.is_empty() {
            return Err(Error::input(if file.worksheets.is_empty() {
                "the file is empty"
            } else {
                "there are no cells to read"
            }));
        }
        if file.tables.iter().map(|table| table.spells.len()).sum::<usize>() > MAX_SPELL_COUNT {
            return Err(Error::input(format!(
                "the list exceeds the limit of {} spells",
                format_thousands(MAX_SPELL_COUNT as u64)
            )));
        }
        self.check_explicit_headings(file)?;
        for table in &file.tables {
            match self.validate_table(table) {
                Err(error) if file.worksheets.len() > 1 => {
                    return Err(error.with_context(format_args!("sheet {}", quote_input(&table.worksheet_name))));
                }
                result => result?,
            }
        }
        Ok(())
    }

    fn check_worksheet_names(&self, file: &LoadedFile) -> Result<()> {
        let names: Vec<&str> = file.worksheets.iter().map(|worksheet| worksheet.name.as_str()).collect();
        let is_unknown = |input: &&String| !names.iter().any(|name| is_same_name(name, input));
        let Some(unknown) = self.hints.sheets.iter().find(is_unknown) else { return Ok(()) };
        let help = if names.is_empty() { "it is not a workbook".into() } else { suggest_names(unknown, &names) };
        let location = Location::Argument(Control::Sheet, unknown.as_str().into());
        Err(Error::input(format!("{} has no such worksheet", file.name)).with_location(&location).with_advice(help))
    }

    /// A heading that the user has matched must be in some worksheet. If that worksheet is not read, adds a notice.
    fn check_explicit_headings(&self, file: &mut LoadedFile) -> Result<()> {
        let headings = self.context.aliases.explicit_matches.iter().map(|explicit| explicit.heading.as_str());
        let unused =
            headings.filter(|heading| !file.tables.iter().any(|table| table.has_heading(heading))).collect_vec();
        if unused.is_empty() {
            return Ok(());
        }
        let is_unread =
            |worksheet: &Worksheet| file.worksheets.iter().any(|info| info.name == worksheet.name && !info.read);
        let unread = self.decode_worksheets(&is_unread, &mut Vec::new())?.into_iter().filter(is_unread);
        let unread_tables = unread.map(|worksheet| SpellTable::new(worksheet, self.context)).collect_vec();
        if let Some(unknown) =
            unused.iter().find(|heading| !unread_tables.iter().any(|table| table.has_heading(heading)))
        {
            let location = Location::Argument(Control::Heading, (*unknown).into());
            let help = format!("its headings are {}", list_headings(&file.tables));
            return Err(Error::input(format!("{} has no such heading", file.name))
                .with_location(&location)
                .with_advice(help));
        }
        let unused = join_list(unused.into_iter().map(quote_input), "and");
        let notice = Notice::note(format!("these matched headings are only in worksheets that are not read: {unused}"));
        file.notices.push(notice.with_context(&file.name));
        Ok(())
    }

    fn validate_table(&self, table: &SpellTable) -> Result<()> {
        if !table.is_recognized {
            let headings = list_headings(std::slice::from_ref(table));
            let message = match table.header_row_number {
                Some(_) => format!("no row has a header that spellodds knows; the headings seem to be {headings}"),
                None => format!("the list has no header, so its columns are {headings}"),
            };
            let system = &self.context.manual.name;
            let advice = format!("match each column that counts to `name`, `level` or another key of `{system}`");
            return Err(Error::input(message).with_advice(Control::Heading.advice(advice)));
        }
        if table.spells.is_empty() {
            return Err(Error::input("there are no spells below the header"));
        }
        table.header.error.clone().map_or(Ok(()), Err)
    }
}

/// Lists the unread worksheets that are hidden or among `non_empty_names`. `None` if there are none.
fn report_unread_worksheets(worksheets: &[WorksheetInfo], non_empty_names: &[String]) -> Option<Notice> {
    let mut names = Vec::new();
    for worksheet in worksheets.iter().filter(|worksheet| !worksheet.read) {
        if worksheet.hidden {
            names.push(format!("{} (hidden)", quote_input(&worksheet.name)));
        } else if non_empty_names.contains(&worksheet.name) {
            names.push(quote_input(&worksheet.name));
        }
    }
    let notice =
        Notice::note(format!("these worksheets are not read as lists of spells: {}", join_list(&names, "and")));
    (!names.is_empty()).then(|| notice.with_advice(Control::Sheet.advice("choose those to read")))
}

fn list_headings(tables: &[SpellTable]) -> String {
    join_truncated(
        tables.iter().flat_map(SpellTable::used_columns).map(|(_, column)| quote_input(&column.name)).unique(),
    )
}

fn has_json_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

fn is_same_name(left: &str, right: &str) -> bool {
    left.trim().to_lowercase() == right.trim().to_lowercase()
}

/// Drops worksheets of notes, casters and the like: each predicate filters the tables unless it would leave none.
fn retain_spell_lists(tables: &mut Vec<SpellTable>) {
    let predicates: [fn(&SpellTable) -> bool; 4] = [
        |table| table.is_recognized,
        |table| !table.spells.is_empty(),
        |table| table.header.find(&ColumnRole::Name).is_some(),
        SpellTable::has_spell_keys,
    ];
    for predicate in predicates {
        if tables.iter().any(predicate) {
            tables.retain(predicate);
        }
    }
}
