//! `new`, `rules` and `schema`, which compute no odds.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::context::RequestContext;
use super::response::Response;
use crate::scenario::bundled;
use crate::{Error, Result, report};

/// The options of `new`: a commented scenario, rule tables or script to start from. The response is plain text.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args), group(skip))]
#[serde(default)]
pub struct NewRequest {
    /// formula, mythos-earth, flux, cthulhu, emergency, or a system's file; or `tables` or `script` for a system of your own.
    pub system: String,
    /// With `script`: print a script that does the same as these rule tables.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "FILE"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<PathBuf>,
}

/// The options of `rules`: a system's keys, tallies and rulings.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args), group(skip))]
#[serde(default)]
pub struct RulesRequest {
    /// formula, mythos-earth, flux, cthulhu, emergency, a .rules.toml file or a .rhai file.
    pub system: String,
}

impl NewRequest {
    pub(super) fn execute(&self, context: &mut RequestContext) -> Result<Response> {
        let text = match (self.system.to_lowercase().as_str(), &self.from) {
            ("script", Some(path)) => convert_to_script(path, context)?,
            (_, Some(_)) => return Err(Error::input("only `script` can be made from a file of rule tables")),
            ("script", None) => bundled::STARTER_SCRIPT.into(),
            ("tables", None) => bundled::STARTER_TABLES.into(),
            (_, None) => report::generate_template(&context.load_system(&self.system)?)?,
        };
        Ok(Response::from_text("new", text))
    }
}

/// `path` is a file of rule tables, or a scenario that names one.
fn convert_to_script(path: &Path, context: &mut RequestContext) -> Result<String> {
    match context.read_draft(path, &[])?.system.rule_tables() {
        Some(tables) => tables.to_script(),
        None => Err(Error::input(format!("{} is not a system of rule tables", path.display()))),
    }
}

impl RulesRequest {
    pub(super) fn execute(&self, context: &mut RequestContext) -> Result<Response> {
        Ok(Response::from_document(
            "rules",
            report::system_reference::build_reference(&context.load_system(&self.system)?.manual),
        ))
    }
}

pub(super) fn build_schema_response() -> Response {
    Response::from_text("schema", format!("{:#}\n", report::json_schema::build_schema()))
}
