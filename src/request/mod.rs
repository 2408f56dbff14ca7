//! Each command as a typed request, for the command line and the page alike.
//!
//! A command's options are declared once, as the fields of its struct. The command line parses into them, JSON uses
//! their names, and [`Request::format_command`] prints them.
//!
//! ```
//! use std::sync::Arc;
//! use spellodds::request::{Format, Request, examples};
//!
//! let request: Request = serde_json::from_str(r#"{
//!     "command": "sweep", "files": ["flux-careful.toml"], "vary": ["plan.days=1..3"], "measures": ["doom"]
//! }"#)?;
//! let response = request.answer(Arc::new(examples()), None)?;
//! let table = response.render(Format::Tsv, &Default::default())?;
//! assert!(String::from_utf8(table)?.contains("Doom at least once"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod best;
mod book;
mod command_line;
mod context;
mod dice;
mod levers;
mod method_options;
mod option_values;
mod output_hints;
mod presentation;
mod reference;
mod replay;
mod response;
mod run;
mod scenario_set;
mod search_options;
mod study_options;
mod sweep;
mod tune;

use std::sync::Arc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value as Json, json};

pub use best::BestRequest;
pub use book::BookRequest;
pub use dice::DiceOddsRequest;
pub use levers::LeversRequest;
pub use method_options::{MethodName, MethodOptions};
pub use option_values::{ChartWidth, Precision, ReportTitle, TrialCount};
pub use output_hints::infer_file_format;
pub use presentation::Presentation;
pub use reference::{NewRequest, RulesRequest};
pub use replay::ReplayRequest;
pub use response::{OutputFile, Response};
pub use run::RunRequest;
pub use search_options::SearchOptions;
pub use spellodds_render::Format;
pub use study_options::StudyOptions;
pub use sweep::SweepRequest;
pub use tune::TuneRequest;

use crate::Result;
use crate::engine::{JobExchange, Progress};
use crate::scenario::{Files, MemoryFiles, bundled};
use command_line::{CommandLine, serialize_fields};
use context::RequestContext;

/// A command and its options. As JSON it is the options, with the command's name as `"command"`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(remote = "Self", tag = "command", rename_all = "snake_case")]
pub enum Request {
    /// Every tally of each scenario.
    Run(RunRequest),
    /// Scorecards side by side.
    Compare(RunRequest),
    /// The odds as keys change.
    Sweep(SweepRequest),
    /// The values that meet a target.
    Tune(TuneRequest),
    /// Which small change matters most.
    Levers(LeversRequest),
    /// The most that any policy gets for each amount of risk.
    Best(BestRequest),
    /// One trial, die by die.
    Replay(ReplayRequest),
    /// Every spell of a list, for every caster.
    Book(BookRequest),
    /// The odds of dice expressions.
    Dice(DiceOddsRequest),
    /// A scenario or a script to start from.
    New(NewRequest),
    /// A system's keys, tallies and rulings.
    Rules(RulesRequest),
    /// A JSON Schema of the scenario format.
    Schema,
}

impl Request {
    /// Executes the request, reading only from `files`. `progress` receives progress and notices, and can cancel.
    pub fn answer(&self, files: Arc<dyn Files>, progress: Option<Arc<dyn Progress>>) -> Result<Response> {
        self.answer_with_exchange(files, progress, None)
    }

    /// Like [`Request::answer`], as one of several workers that share no memory. See [`JobExchange`].
    pub fn answer_with_exchange(
        &self,
        files: Arc<dyn Files>,
        progress: Option<Arc<dyn Progress>>,
        exchange: Option<Arc<JobExchange>>,
    ) -> Result<Response> {
        let mut context = RequestContext::new(files, progress, exchange);
        let response = match self {
            Request::Run(run) => run.execute(&mut context),
            Request::Compare(run) => run.execute_comparison(&mut context),
            Request::Sweep(sweep) => sweep.execute(&mut context),
            Request::Tune(tune) => tune.execute(&mut context),
            Request::Levers(levers) => levers.execute(&mut context),
            Request::Best(best) => best.execute(&mut context),
            Request::Replay(replay) => replay.execute(&mut context),
            Request::Book(book) => book.execute(&mut context),
            Request::Dice(dice) => dice.execute(),
            Request::New(new) => new.execute(&mut context),
            Request::Rules(rules) => rules.execute(&mut context),
            Request::Schema => Ok(reference::build_schema_response()),
        };
        Ok(context.finish(response?))
    }

    /// Returns the shell command that gives this request's results in `format` and `presentation`.
    ///
    /// ```
    /// use spellodds::request::{Format, Request};
    ///
    /// let request: Request = serde_json::from_str(r#"{ "command": "dice", "expressions": ["-1d4+5"] }"#)?;
    /// let command = request.format_command(Format::Csv, &Default::default());
    /// assert_eq!(command, "spellodds dice --format csv -- -1d4+5");
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    pub fn format_command(&self, format: Format, presentation: &Presentation) -> String {
        let fields = serialize_fields(self);
        let subcommand = fields.get("command").and_then(Json::as_str).unwrap_or_default();
        let mut command_line = CommandLine::default();
        command_line.add_fields(&fields, &Self::serialize_defaults(subcommand));
        if format != Format::default() {
            command_line.add_option("format", &json!(format));
        }
        let presentation = Presentation { columns: None, ..presentation.clone() };
        command_line.add_fields(&serialize_fields(&presentation), &serialize_fields(&Presentation::default()));
        command_line.format(subcommand)
    }

    /// Returns every field of `subcommand`, with its default value.
    fn serialize_defaults(subcommand: &str) -> Map<String, Json> {
        Self::deserialize(json!({ "command": subcommand }))
            .map(|request| serialize_fields(&request))
            .unwrap_or_default()
    }
}

impl Serialize for Request {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// Rejects an unknown field, which serde's `deny_unknown_fields` cannot do through nested `flatten`.
impl<'de> Deserialize<'de> for Request {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let input = Map::deserialize(deserializer)?;
        let request = Self::deserialize(&input).map_err(D::Error::custom)?;
        let known_fields = serialize_fields(&request);
        match input.keys().find(|name| !known_fields.contains_key(*name)) {
            Some(name) => Err(D::Error::custom(format_args!("unknown field `{name}` in {}", input["command"]))),
            None => Ok(request),
        }
    }
}

/// Returns the bundled scenarios, casters, scripts and spellbook, as files that a request can name.
pub fn examples() -> MemoryFiles {
    bundled::list_examples().into_iter().collect()
}
