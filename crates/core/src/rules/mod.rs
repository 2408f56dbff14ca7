//! The building blocks of a magic system: dice, tallies, keys and a plan.
//!
//! A system implements [`Rules`] once, against [`Dice`], with no knowledge of threads, tables or probability.

mod cause;
mod caution;
mod caveat;
mod coverage;
mod dice;
mod error_list;
mod key_format;
mod key_kind;
mod keys;
mod manual;
mod no_effect;
mod notation;
pub mod numbers;
mod plan;
mod reserve;
mod settings;
pub mod spell_list;
mod spell_set;
mod system;
mod tally;
mod threshold_table;
mod value;

pub use cause::{CauseId, CauseInfo};
pub use caution::{CAST_LABEL, Gauge, GaugeBound, HOLD_LABEL};
pub use caveat::Caveat;
pub use coverage::Coverage;
pub use dice::{BandCounts, Dice, Keep, OUT_OF_RANGE_TOTAL, Throw};
pub use error_list::ErrorList;
pub use key_format::KeyFormat;
pub use key_kind::KeyKind;
pub use keys::{AppendEdits, InheritValues, Key, KeyDefault, KeySchema};
pub use manual::{Manual, NamedMeasure, SystemKind};
pub use no_effect::{KeyRef, NoEffect};
pub use notation::{ConvolutionCache, Die, DieRoller, compute_binomial_pmf};
pub use notation::{FaceRoll, FaceStatistic, FaceValues, Pmf, Roll};
pub use plan::{Plan, PlanEvent};
pub use reserve::Reserve;
pub use settings::{PartyMember, Settings, format_spell_key_path, normalize_spell_name};
pub use spell_list::SpellListFormat;
pub use spell_set::{SpellId, SpellSet};
pub use system::{Rules, Then};
pub use tally::{ATTEMPTS, BACKLASH, DOOM, EXHAUSTION, RUIN, SCORECARD, SUCCESS, Tallies, Tally, TallyInfo};
pub use threshold_table::ThresholdTable;
pub use value::KeyValue;
