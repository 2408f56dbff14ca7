//! Parses a region's command, with the options that the command line declares.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, Command, FromArgMatches};
use itertools::Itertools;
use spellodds_core::text::{quote_input, suggest_names};

use super::document_kind::DocumentKind;
use crate::request::{Format, MethodName, Presentation, Request, infer_file_format};
use crate::{Error, Result};

const COMMAND_NAMES: [&str; 10] =
    ["run", "compare", "sweep", "tune", "levers", "best", "book", "dice", "replay", "rules"];
/// The options that write outside a region, each with advice.
const REFUSED_OPTIONS: [(&str, &str); 3] = [
    ("--out", "use `--chart NAME` for a chart, or `--save FILE` for a table"),
    ("--apply", "apply a tuning from the command line"),
    ("--save-list", "save the list from the command line"),
];

#[derive(Args)]
struct RegionArgs<R: Args> {
    #[command(flatten)]
    request: R,
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[arg(long, value_name = "NAME")]
    chart: Option<String>,
    // Accepted so that any command can be pasted. It never changes a result.
    #[arg(long, value_name = "N")]
    threads: Option<u16>,
    #[command(flatten)]
    presentation: Presentation,
}

/// What a region asks for.
pub struct RegionCommand {
    pub request: Request,
    pub presentation: Presentation,
    /// The format of the region's content.
    pub format: Format,
    /// The file that gets the results in place of the region, and its format.
    pub save: Option<(PathBuf, Format)>,
    pub chart: Option<String>,
}

impl RegionCommand {
    /// Parses the arguments after `spellodds`, in a document of `kind`.
    pub fn parse(command: &str, kind: DocumentKind) -> Result<Self> {
        let args = shlex::split(command).ok_or_else(|| Error::input("the command has a quote that is not closed"))?;
        let flags = args.iter().take_while(|arg| *arg != "--").filter_map(|arg| arg.split('=').next()).collect_vec();
        if let Some((flag, advice)) = REFUSED_OPTIONS.iter().find(|(flag, _)| flags.contains(flag)) {
            return Err(Error::input(format!("a region cannot use `{flag}`")).with_advice(*advice));
        }
        match args.first().map_or("", String::as_str) {
            "run" => parse_options(&args, kind, Request::Run),
            "compare" => parse_options(&args, kind, Request::Compare),
            "sweep" => parse_options(&args, kind, Request::Sweep),
            "tune" => parse_options(&args, kind, Request::Tune),
            "levers" => parse_options(&args, kind, Request::Levers),
            "best" => parse_options(&args, kind, Request::Best),
            "book" => parse_options(&args, kind, Request::Book),
            "dice" => parse_options(&args, kind, Request::Dice),
            "replay" => parse_options(&args, kind, Request::Replay),
            "rules" => parse_options(&args, kind, Request::Rules),
            name => {
                let message = match name {
                    "" => "the region has no command".into(),
                    "build" | "new" | "examples" | "schema" | "completions" => format!("a region cannot run `{name}`"),
                    _ => format!("unknown command {}", quote_input(name)),
                };
                Err(Error::input(message).with_advice(suggest_names(name, &COMMAND_NAMES)))
            }
        }
    }

    /// Returns whether the result goes in the region, where it may be a bare value.
    pub fn allows_inline(&self) -> bool {
        self.save.is_none() && self.chart.is_none()
    }

    /// Returns whether it asks for one measure of one scenario, as a bare figure.
    pub fn is_inline_measure(&self) -> bool {
        let Request::Run(run) = &self.request else { return false };
        let has_one_scenario = run.files.len() == 1 && (run.casters.len() <= 1 || run.party);
        self.allows_inline() && has_one_scenario && run.measures.len() == 1 && run.study.tallies.is_empty()
    }

    /// Tells the request what will be written, so that it computes no more than that.
    fn set_output_hints(&mut self) {
        self.request.set_output_hints(self.save.as_ref().map_or(self.format, |(_, format)| *format), false);
        if self.is_inline_measure()
            && let Request::Run(run) = &mut self.request
        {
            run.rows_only = true;
            let method = &mut run.study.method_options.method;
            if *method == MethodName::Auto {
                *method = MethodName::PreferExact;
            }
        }
    }
}

fn parse_options<R: Args>(args: &[String], kind: DocumentKind, to_request: fn(R) -> Request) -> Result<RegionCommand> {
    let matches =
        RegionArgs::<R>::augment_args(Command::new("spellodds").disable_help_flag(true)).try_get_matches_from(args);
    let RegionArgs { request, format, save, chart, threads: _, mut presentation } =
        matches.and_then(|matches| RegionArgs::<R>::from_arg_matches(&matches)).map_err(to_input_error)?;
    let request = to_request(request);
    if matches!(&request, Request::Run(run) if run.files.is_empty()) {
        return Err(Error::input("`run` needs a scenario file"));
    }
    let save = match save {
        Some(path) => Some((path.clone(), format.map_or_else(|| infer_file_format(&path), Ok)?)),
        None => None,
    };
    let region_format = match format {
        Some(format) if DocumentKind::from_format(format) == Some(kind) => format,
        Some(format) if save.is_none() => {
            let name = serde_json::json!(format);
            let extension = kind.default_format().extension();
            return Err(Error::input(format!("a .{extension} document cannot hold the format {name}"))
                .with_advice("remove `--format`, or add `--save FILE`"));
        }
        _ => kind.default_format(),
    };
    if let Some((_, format)) = save {
        presentation.command = request.format_command(format, &presentation);
    }
    let mut command = RegionCommand { request, presentation, format: region_format, save, chart };
    command.set_output_hints();
    Ok(command)
}

/// Keeps clap's message and its tips, and drops its usage line.
fn to_input_error(error: clap::Error) -> Error {
    let rendered = error.render().to_string();
    let mut paragraphs = rendered.trim_start_matches("error: ").split("\n\n");
    let input_error = Error::input(paragraphs.next().unwrap_or_default().split_whitespace().join(" "));
    let tip = paragraphs.find_map(|paragraph| paragraph.trim().lines().next()?.strip_prefix("tip: "));
    match tip {
        Some(tip) if error.kind() != ErrorKind::UnknownArgument || tip.contains("similar") => {
            input_error.with_advice(tip)
        }
        _ => input_error,
    }
}
