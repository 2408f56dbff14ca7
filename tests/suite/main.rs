//! The integration tests, as one binary so that it is linked once.

mod commands;
mod methods;
mod notation;
mod party;
mod questions;
mod rule_tables;
mod scripts;
mod spellbooks;
mod studies;
mod supplement;
mod support;
mod systems;
mod verdict;
