//! Builds the library's typed requests from the raw input in a view's settings.

use std::path::PathBuf;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::Error as DeserializeError;
use spellodds::report::chart::Theme;
use spellodds::request::{
    BestRequest, BookRequest, DiceOddsRequest, Format, LeversRequest, MethodName, MethodOptions, Presentation,
    ReplayRequest, Request, RulesRequest, RunRequest, SearchOptions, StudyOptions, SweepRequest, TuneRequest,
};
use spellodds::scenario::KeyAssignment;
use spellodds::study::book::ImportOptions;
use spellodds::{Control, Error, Location, Result};

use super::query_input::{Query, QueryInput};
use crate::files::file_index::FileIndex;
use crate::files::toml_view::TomlView;
use crate::state::settings::{
    AxisInput, BalanceJob, BalanceSettings, BestPlaySettings, BookSettings, ExportSettings, MethodChoice,
    SimulationSettings,
};

/// The seed distance between replays that search for a tally. From the very next seed, a search would usually find
/// the same trial again.
const REPLAY_SEARCH_STRIDE: u64 = 1_000_000;

/// Builds the request for `query`, with the files and simulation settings of `input`.
pub fn build_request(query: &Query, input: &QueryInput, has_rows: bool) -> Result<Request> {
    let build_study = |is_preview: bool| -> Result<StudyOptions> {
        Ok(StudyOptions {
            rows: has_rows,
            method_options: build_method_options(&input.simulation, is_preview)?,
            ..StudyOptions::default()
        })
    };
    Ok(match query {
        Query::Odds { path, is_preview } => Request::Run(build_run_request(path, input, build_study(*is_preview)?)),
        Query::Distribution { path, .. } => Request::Run(build_run_request(path, input, build_study(true)?)),
        Query::Figure { path, measure } => Request::Run(RunRequest {
            measures: vec![measure.clone()],
            ..build_run_request(path, input, build_study(false)?)
        }),
        Query::Replay { path, until, trial_index } => {
            let stride = if until.is_empty() { 1 } else { REPLAY_SEARCH_STRIDE };
            let seed = parse_seed(&input.simulation.seed)?.wrapping_add(u64::from(*trial_index) * stride);
            Request::Replay(ReplayRequest {
                file: path.into(),
                until: to_optional(until),
                seed: Some(seed),
                set: Vec::new(),
            })
        }
        Query::Rules { path } => {
            Request::Rules(RulesRequest { system: FileIndex::new(&input.files).find_system(path).unwrap_or_default() })
        }
        Query::Balance { path, settings } => build_balance_request(path, &input.party, settings, build_study(false)?),
        Query::Best { path, settings } => {
            Request::Best(build_best_request(path, settings, build_study(false)?.method_options))
        }
        Query::Compare { settings, is_preview } => Request::Compare(RunRequest {
            files: to_paths(&settings.files),
            brief: *is_preview,
            measures: settings.measures.clone(),
            study: StudyOptions { set: build_plan_assignments(&settings.plan), ..build_study(*is_preview)? },
            ..RunRequest::default()
        }),
        Query::Book { settings } => {
            Request::Book(BookRequest { study: build_study(false)?, ..build_book_request(settings) })
        }
        Query::Dice { settings } => Request::Dice(DiceOddsRequest {
            expressions: settings.expressions.iter().filter_map(|input| to_optional(input)).collect(),
        }),
        Query::Document { .. } => return Err(Error::failure("a Document query is not a single request")),
    })
}

fn to_paths(paths: &[String]) -> Vec<PathBuf> {
    paths.iter().map(PathBuf::from).collect()
}

fn build_run_request(path: &str, input: &QueryInput, study: StudyOptions) -> RunRequest {
    let party = !input.party.is_empty();
    RunRequest { files: vec![path.into()], casters: to_paths(&input.party), party, study, ..RunRequest::default() }
}

/// Returns the trimmed `input`, or `None` if it is blank.
fn to_optional(input: &str) -> Option<String> {
    Some(input.trim()).filter(|input| !input.is_empty()).map(String::from)
}

/// Returns `name=value`, or `None` if `value` is blank.
fn format_pair(name: &str, value: &str) -> Option<String> {
    Some(format!("{name}={}", to_optional(value)?))
}

fn parse_optional<T: FromStr<Err = String>>(input: &str) -> Result<Option<T>> {
    to_optional(input).map(|input| input.parse()).transpose().map_err(Error::input)
}

/// Parses the serde name of a unit variant.
fn parse_variant<'a, T: Deserialize<'a>>(name: &'a str) -> Result<T> {
    T::deserialize(name.into_deserializer()).map_err(|error: DeserializeError| Error::input(error.to_string()))
}

pub fn parse_format(name: &str) -> Result<Format> {
    parse_variant(name)
}

fn parse_seed(input: &str) -> Result<u64> {
    let Some(input) = to_optional(input) else { return Ok(MethodOptions::default().seed) };
    input.parse().map_err(|_| {
        Error::input("the seed must be a whole number, from 0 up")
            .with_location(&Location::Argument(Control::Seed, input.into()))
    })
}

fn build_method_options(settings: &SimulationSettings, is_preview: bool) -> Result<MethodOptions> {
    let trials_location = Location::Argument(Control::Trials, settings.trials.trim().into());
    Ok(MethodOptions {
        method: match settings.method {
            MethodChoice::Auto if is_preview => MethodName::PreferExact,
            MethodChoice::Auto => MethodName::Auto,
            MethodChoice::Exact => MethodName::Exact,
            MethodChoice::Simulate => MethodName::Simulate,
        },
        trials: parse_optional(&settings.trials).map_err(|error| error.with_location(&trials_location))?,
        seed: parse_seed(&settings.seed)?,
        ..MethodOptions::default()
    })
}

fn build_plan_assignments(plan_toml: &str) -> Vec<KeyAssignment> {
    let plan = TomlView::new(plan_toml);
    let entries = plan.get_entries("plan").into_iter();
    entries
        .filter_map(|(key, value)| Some(KeyAssignment { key: format!("plan.{key}"), value: to_optional(&value)? }))
        .collect()
}

fn build_balance_request(path: &str, members: &[String], settings: &BalanceSettings, study: StudyOptions) -> Request {
    let casters = to_paths(members);
    let party = !members.is_empty();
    let files = vec![path.into()];
    let vary = settings.axes.iter().map(AxisInput::to_argument).collect();
    let measure = to_optional(&settings.measure);
    match settings.job {
        BalanceJob::Tune => {
            let mut search = SearchOptions {
                vary,
                target: format_pair(&settings.measure, &settings.target),
                ..SearchOptions::default()
            };
            for limit in &settings.limits {
                let limits = if limit.lower { &mut search.at_least } else { &mut search.at_most };
                limits.extend(format_pair(&limit.measure, &limit.amount));
            }
            Request::Tune(TuneRequest { files, casters, party, search, study })
        }
        BalanceJob::Sweep => Request::Sweep(SweepRequest {
            files,
            casters,
            party,
            vary,
            measures: Vec::from_iter(measure),
            study,
            ..SweepRequest::default()
        }),
        BalanceJob::Levers => Request::Levers(LeversRequest { file: path.into(), measure, study }),
    }
}

fn build_best_request(path: &str, settings: &BestPlaySettings, method_options: MethodOptions) -> BestRequest {
    let goal = to_optional(&settings.goal);
    let (most, least) = if settings.least { (None, goal) } else { (goal, None) };
    BestRequest {
        files: vec![path.into()],
        most,
        least,
        risk: to_optional(&settings.risk),
        at_most: to_optional(&settings.at_most),
        method_options,
        ..BestRequest::default()
    }
}

pub fn build_book_request(settings: &BookSettings) -> BookRequest {
    let search = match to_optional(&settings.suggest) {
        Some(key) => SearchOptions {
            vary: vec![key],
            target: format_pair(&settings.measure, &settings.target),
            ..SearchOptions::default()
        },
        None => SearchOptions::default(),
    };
    BookRequest {
        sheet: settings.list.as_str().into(),
        base: settings.base.as_str().into(),
        casters: to_paths(&settings.casters),
        party: settings.is_party && !settings.casters.is_empty(),
        hints: ImportOptions {
            sheets: settings.sheets.clone(),
            headings: settings.headings.iter().filter_map(|(heading, key)| format_pair(heading, key)).collect(),
        },
        columns: settings.columns.clone(),
        keep_invalid_rows: true,
        search,
        ..BookRequest::default()
    }
}

/// Width and theme are read only for a chart, so that an invalid width cannot block a table.
pub fn build_presentation(settings: &ExportSettings, is_chart: bool) -> Result<Presentation> {
    let mut presentation = Presentation {
        title: parse_optional(&settings.title)?,
        decimals: settings.decimals,
        odds: settings.odds,
        ..Presentation::default()
    };
    if !settings.notes.is_empty() {
        presentation.notes = parse_variant(&settings.notes)?;
    }
    if is_chart {
        presentation.width = parse_optional(&settings.width)?.unwrap_or_default();
        presentation.theme = if settings.greyscale { Theme::Print } else { Theme::Colour };
    }
    Ok(presentation)
}
