//! What `simulate` and `dice` share: the random generator, batching, integer counts and confidence intervals. Also the
//! `dice` method itself, and the trace of one trial.

mod batch;
mod counts;
mod direct;
mod intervals;
mod random_dice;
mod rng;
mod significance;
mod trace;

pub use batch::{Sampler, SamplerWorker, run_simulation, run_with_rejection};
pub use counts::TrialCounts;
pub use direct::{DirectSampler, MonitoredDice, TrialRunner};
pub use rng::{DRAW_COUNT, SimdRng};
pub use significance::differ_significantly;
pub use trace::{Trace, TraceEntry, find_seed, record_trace};
