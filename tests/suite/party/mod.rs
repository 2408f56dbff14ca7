//! Parties: Formula's secondaries and lineup, and the independent members of any system.

mod books;
mod input_errors;
mod lineup;
mod members;
mod named_measures;
mod secondaries;
