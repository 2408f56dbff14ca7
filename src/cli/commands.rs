//! The subcommands. Each pairs the options of a library request with output options.

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand};
use spellodds::Result;
use spellodds::request::{self, Request};

use super::build::BuildArgs;
use super::examples::write_examples;
use super::output::{DEFAULT_OUTPUT_DIRECTORY, OutputTarget};
use super::output_options::{FormatOptions, OutputOptions, SaveOption};
use super::write_back::WriteBack;

const MEASURE_HELP: &str =
    "A MEASURE is a tally, or TALLY.chance, .mean, .per_casting, .p1 to .p99, .at_least.N, .at_most.N or
.before_doom; the name of one of the scenario's [measures]; or a question, in quotes:
  \"success >= 3 and not doom\"   \"doom given backlash\"   \"success >= 3 before exhaustion\"
  \"castings(success and not backlash).per_casting\"   \"days(not success).mean\"
  \"streak(not success).at_least.3\"   \"doom.by.CAUSE\"";

const REGION_HELP: &str = "A region is a command in a comment, its result, and a closing comment:
  .md, .html  <!-- spellodds run ward.toml --measure success -->70%<!-- /spellodds -->
  .typ        /* spellodds run ward.toml --measure success */70%/* /spellodds */
  .tex        the lines `% spellodds run ward.toml --measure success` and `% /spellodds`";

fn format_example(command: &str) -> String {
    format!("Example:\n  spellodds {command}")
}

fn format_measure_example(command: &str) -> String {
    format!("{MEASURE_HELP}\n\n{}", format_example(command))
}

/// The odds of success, backlash, exhaustion and Doom in tabletop magic
#[derive(Parser)]
#[command(name = "spellodds", bin_name = "spellodds", version, arg_required_else_help = true)]
#[command(after_help = format_example("new formula --save spell.toml\n  spellodds run spell.toml"))]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Every tally of each scenario
    #[command(after_help = format_example("run spell.toml --set spell.dc=17"))]
    #[command(mut_arg("files", |files| files.required(true).help("Scenario files")))]
    #[command(mut_arg("verdict", |verdict| verdict.hide(true)))]
    Run(StudyArgs<request::RunRequest>),
    /// Which is the most dangerous, and scorecards side by side, with tables and charts in --out (output/ unless given)
    #[command(after_help = format_example("compare --set plan.days=7"))]
    Compare(StudyArgs<request::RunRequest>),
    /// A table of the odds as keys change
    #[command(after_help = format_measure_example("sweep spell.toml --vary spell.dc=10..25 --vary caster.bonus=0..5"))]
    Sweep(StudyArgs<request::SweepRequest>),
    /// The values that meet a target
    #[command(after_help = format_measure_example("tune spell.toml --vary spell.dc --target success=65%"))]
    #[command(mut_arg("vary", |vary| vary.required(true)))]
    Tune {
        /// Write the answer into the scenario file, keeping its comments
        #[arg(long)]
        apply: bool,
        #[command(flatten)]
        args: StudyArgs<request::TuneRequest>,
    },
    /// Which small change matters most
    #[command(after_help = format_measure_example("levers spell.toml --measure damage.mean"))]
    Levers(StudyArgs<request::LeversRequest>),
    /// The most that any way of playing can get for each amount of risk, and a rule of thumb
    #[command(after_help = format_example("best --at-most 10%"))]
    Best(StudyArgs<request::BestRequest>),
    /// One trial, told die by die
    #[command(after_help = format_example("replay spell.toml --until failure"))]
    Replay {
        #[command(flatten)]
        request: request::ReplayRequest,
        /// A replay is always text
        #[arg(long, hide = true, value_parser = ["text"])]
        format: Option<String>,
        #[command(flatten)]
        save: SaveOption,
        #[command(flatten)]
        threads: ThreadsOption,
    },
    /// Every spell of a spreadsheet, for every caster
    #[command(after_help = format_measure_example(
        "examples .\n  spellodds book spellbook.csv --base spellbook-base.toml --caster casters/adept.toml"
    ))]
    Book {
        /// Write a copy of the list, with the suggested values in their column
        #[arg(long, value_name = "FILE", requires = "vary")]
        save_list: Option<PathBuf>,
        #[command(flatten)]
        args: StudyArgs<request::BookRequest>,
    },
    /// Bring the figures in your own document up to date, and list what changed
    #[command(after_help = format!("{REGION_HELP}\n\n{}", format_example("build chapter.md --set rules.naturals=false")))]
    Build {
        #[command(flatten)]
        args: BuildArgs,
        #[command(flatten)]
        threads: ThreadsOption,
    },
    /// The odds of dice expressions, with no scenario
    #[command(after_help = format_example("dice 3d6 4d6kh3 '1d20+5>=15'"))]
    Dice {
        #[command(flatten)]
        request: request::DiceOddsRequest,
        #[command(flatten)]
        output: OutputOptions,
    },
    /// Print a commented scenario, or a script, to start from
    #[command(after_help = format_example("new flux --save wizard.toml"))]
    New {
        #[command(flatten)]
        request: request::NewRequest,
        #[command(flatten)]
        save: SaveOption,
    },
    /// Print a system's keys, tallies and rulings
    #[command(after_help = format_example("rules cthulhu"))]
    Rules {
        #[command(flatten)]
        request: request::RulesRequest,
        #[command(flatten)]
        format: FormatOptions,
    },
    /// Write the bundled scenarios, casters, scripts and spellbook to a directory
    #[command(after_help = format_example("examples scenarios"))]
    Examples {
        /// Where to put them; no existing file is changed
        #[arg(value_name = "DIR")]
        directory: PathBuf,
    },
    /// Print a JSON Schema of the scenario format, for editors
    #[command(after_help = format_example("schema --save spellodds.schema.json"))]
    Schema(SaveOption),
    /// Print a script that completes commands in your shell
    #[command(after_help = format_example("completions bash --save spellodds.bash"))]
    Completions {
        /// Your shell
        shell: clap_complete::Shell,
        #[command(flatten)]
        save: SaveOption,
    },
}

#[derive(Args)]
struct StudyArgs<R: Args> {
    #[command(flatten)]
    request: R,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    output: OutputOptions,
}

#[derive(Args)]
struct ThreadsOption {
    /// How many threads to use (all cores unless given); it never changes a result
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

impl<R: Args> StudyArgs<R> {
    fn execute(self, to_request: fn(R) -> Request) -> Result<()> {
        self.execute_with(to_request, None)
    }

    fn execute_with(self, to_request: fn(R) -> Request, write_back: Option<WriteBack>) -> Result<()> {
        let target = OutputTarget { write_back, ..self.output.into_target()? };
        let mut request = to_request(self.request);
        request.set_output_hints(target.format, target.directory.is_some());
        target.execute(&request, self.threads.threads)
    }
}

impl Cli {
    pub fn execute(self) -> Result<()> {
        match self.command {
            Command::Run(args) => args.execute(Request::Run),
            Command::Compare(mut args) => {
                if !args.request.verdict {
                    args.output.out.get_or_insert(DEFAULT_OUTPUT_DIRECTORY.into());
                }
                args.execute(Request::Compare)
            }
            Command::Sweep(args) => args.execute(Request::Sweep),
            Command::Tune { apply, args } => {
                if apply {
                    args.request.find_applicable_file()?;
                }
                args.execute_with(Request::Tune, apply.then_some(WriteBack::Tuning))
            }
            Command::Levers(args) => args.execute(Request::Levers),
            Command::Best(args) => args.execute(Request::Best),
            Command::Book { save_list, args } => args.execute_with(Request::Book, save_list.map(WriteBack::SpellList)),
            Command::Build { args, threads } => args.execute(threads.threads),
            Command::Replay { request, save, threads, .. } => {
                save.into_target().execute(&Request::Replay(request), threads.threads)
            }
            Command::Dice { request, output } => output.into_target()?.execute(&Request::Dice(request), None),
            Command::New { request, save } => save.into_target().execute(&Request::New(request), Some(1)),
            Command::Rules { request, format } => format.into_target()?.execute(&Request::Rules(request), Some(1)),
            Command::Examples { directory } => write_examples(&directory),
            Command::Schema(save) => save.into_target().execute(&Request::Schema, Some(1)),
            Command::Completions { shell, save } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "spellodds", &mut script);
                save.into_target().write_bytes(script)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every option of every command that has a request, in the order in which it prints.
    const COMMANDS: [&str; 13] = [
        "run a.toml 'my spell.toml' --caster b.toml --set spell.dc=3 --tally doom --method dice --trials 100 --seed 4",
        "compare --verdict --precision 0.001 --format latex-dnd --title=-x --decimals 2 --odds --notes short --theme print \
         --width 85mm",
        "sweep a.toml --vary spell.dc=1..3 --vary 'plan.casts=[1],[2]' --measure doom --measure success",
        "tune a.toml --vary spell.dc --target success=65% --at-least doom=1% --at-most ruin=2%",
        "tune --vary spell.dc --most success",
        "tune --vary spell.dc --least doom",
        "levers a.toml --measure damage.mean",
        "best a.toml --most success.chance --risk none --at-most 5% --set plan.days=2",
        "best --least doom.mean",
        "replay a.toml --until doom --seed 7",
        "book s.xlsx --base a.toml --caster b.toml --party --sheet One --heading 'Casting DC=dc' --column name",
        "new script --from a.rules.toml",
        "dice --format csv -- -1d4+5 '1d20>=5'",
    ];

    fn print_study<R: Args>(args: StudyArgs<R>, to_request: fn(R) -> Request) -> String {
        print_request(to_request(args.request), args.output.into_target().unwrap())
    }

    fn print_request(mut request: Request, target: OutputTarget) -> String {
        request.set_output_hints(target.format, true);
        request.format_command(target.format, &target.presentation)
    }

    #[test]
    fn a_parsed_command_prints_as_it_was_typed() {
        for arguments in COMMANDS {
            let command = format!("spellodds {arguments}");
            let printed = match Cli::parse_from(shlex::split(&command).unwrap()).command {
                Command::Run(args) => print_study(args, Request::Run),
                Command::Compare(args) => print_study(args, Request::Compare),
                Command::Sweep(args) => print_study(args, Request::Sweep),
                Command::Tune { args, .. } => print_study(args, Request::Tune),
                Command::Levers(args) => print_study(args, Request::Levers),
                Command::Best(args) => print_study(args, Request::Best),
                Command::Book { args, .. } => print_study(args, Request::Book),
                Command::Replay { request, save, .. } => print_request(Request::Replay(request), save.into_target()),
                Command::Dice { request, output } => {
                    print_request(Request::Dice(request), output.into_target().unwrap())
                }
                Command::New { request, save } => print_request(Request::New(request), save.into_target()),
                _ => unreachable!(),
            };
            assert_eq!(printed, command);
        }
    }

    #[test]
    fn every_subcommand_passes_claps_assertions() {
        Cli::command().debug_assert();
    }

    #[test]
    fn the_round_trip_covers_every_flag() {
        let unprinted = ["save", "out", "threads", "portable", "apply", "save-list", "check"];
        let cli = Cli::command();
        for flag in cli.get_subcommands().flat_map(|command| command.get_arguments()).filter_map(|arg| arg.get_long()) {
            let is_covered = COMMANDS.iter().any(|command| command.contains(&format!("--{flag}")));
            assert!(is_covered || unprinted.contains(&flag), "--{flag}");
        }
    }
}
