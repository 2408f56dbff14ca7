//! Exact and Monte Carlo odds of success, backlash, exhaustion and Doom in tabletop magic.
//!
//! A [`scenario::Scenario`] is a magic system, a spell, a caster and a plan. Ask it for its odds:
//!
//! ```
//! use spellodds::engine::{Approach, Length, Options};
//! use spellodds::rules::SUCCESS;
//! use spellodds::scenario::Scenario;
//!
//! let spell = Scenario::parse("ward.toml", r#"
//!     system = "formula"
//!     spell = { level = 1, dc = 13 }
//!     caster = { int = 16, proficient = ["Arcana"] }
//! "#)?;
//! let odds = spell.odds(&Options { length: Length::Trials(1_000_000), ..Options::by(Approach::Both) })?;
//!
//! let [exact, simulated] = [odds.exact, odds.sampled].map(|answer| answer.unwrap().of(SUCCESS).unwrap().chance);
//! assert_eq!(format!("{:.4}", exact.value), "0.7554");
//! assert!((simulated.value - exact.value).abs() < simulated.width());
//! # Ok::<(), spellodds::Error>(())
//! ```
//!
//! Or ask which DC to print:
//!
//! ```
//! use spellodds::study::{Aim, Goal, Grid, Tuning};
//!
//! let mut spell = spellodds::scenario::Draft::parse("ward.toml", "system = 'formula'\nspell.level = 1")?;
//! spell.set("caster.bonus", "8")?;
//! let grid = Grid::new(&spell.settings, &["spell.dc=10..25"])?;
//! let goal = Goal::new(&spell.system.manual, Aim::Target, "success=65%")?;
//! let tuning = Tuning::new(&spell, grid, vec![goal], Default::default(), &Default::default())?;
//! assert_eq!(tuning.sentence(&Default::default()), "DC 17: 67.6% success (closest to 65%); DC 18: 58.9%.");
//! # Ok::<(), spellodds::Error>(())
//! ```
//!
//! [`request::Request`] does whatever a command does, and [`scenario::System::new`] adds a magic system of your own.
//! Each module uses only those above it:
//!
//! | module | job |
//! |---|---|
//! | [`rules`] | what a magic system is made of: dice, tallies, keys, a plan |
//! | [`engine`] | the three methods and best play, which know no one system |
//! | [`scenario`] | from files and options to a system under a plan |
//! | [`study`] | comparisons, sweeps, tunings, levers, best play, spellbooks and dice |
//! | [`report`] | tables, charts and their formats |
//! | [`request`] | what each command does, for the command line and the page alike |
//! | [`supplement`] | keeping the figures in an author's document up to date |

pub mod report;
pub mod request;
pub mod scenario;
pub mod study;
pub mod supplement;

pub use spellodds_core::{
    Advice, Control, ControlNames, Error, Location, Notice, Result, Severity, SheetLocation, SourceFile, rules,
};
#[doc(inline)]
pub use spellodds_engine as engine;

/// The version of spellodds. Within one, the same seed and options give the same bytes.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
