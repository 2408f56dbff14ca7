//! Dice notation: `2d4+1`, `4d6kh3`, `max(1d8!,1d6!)`, `14d6cs>=5`.
//!
//! `parse` builds an `ast`, which `limits` validates. From it, `display` prints the canonical notation, `describe`
//! prints English, `sample` rolls die by die, and `evaluate` computes the probability mass function (PMF). A [`Roll`]
//! holds the AST and caches those results.

mod ast;
mod budget;
mod convolution;
mod describe;
mod die;
mod display;
mod error;
mod evaluate;
mod face_roll;
mod face_statistics;
mod limits;
mod modifier;
mod order_statistics;
mod parse;
mod pmf;
mod roll;
mod sample;
#[cfg(test)]
mod tests;

pub use convolution::ConvolutionCache;
pub use die::Die;
pub use face_roll::FaceRoll;
pub use face_statistics::{FaceStatistic, FaceValues};
pub use pmf::{Pmf, compute_binomial_pmf};
pub use roll::Roll;
pub use sample::DieRoller;
