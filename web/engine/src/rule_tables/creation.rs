//! Creates a system from a starting point, converts one to a script, and recognises an uploaded one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spellodds::scenario::bundled;
use spellodds::scenario::rule_tables::RuleTables;
use spellodds::{Error, Result, SourceFile};
use tsify::Tsify;

use crate::files::file_index::FileIndex;
use crate::files::toml_edits::{TomlEdit, apply_edits};
use crate::files::toml_view::TomlView;
use crate::files::virtual_fs::{
    EXAMPLES, get_file_name, get_stem, is_rule_tables, is_script, slugify, split_extension,
};
use crate::form::select_option::SelectOption;
use crate::state::app_state::AppState;
use crate::state::templates::format_script_scenario;

const EXTENSION: &str = ".rules.toml";
const BLANK_TABLES: &str = "name = \"\"\n\n[cast]\nroll = \"d20\"\nrows = [\n  {},\n]\n";

/// The initial text of new rule tables.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum RulesSource {
    /// The commented file that `spellodds new tables` prints.
    Starter,
    Blank,
    /// The name of a starting point.
    Example(String),
}

fn get_example_path(starting_point: &str) -> String {
    format!("tables/{starting_point}{EXTENSION}")
}

pub fn list_starting_points() -> Vec<SelectOption> {
    let index = FileIndex::new(&EXAMPLES);
    let options = bundled::STARTING_POINTS
        .iter()
        .map(|point| SelectOption::new(point.name, index.get_title(&get_example_path(point.name)), point.summary));
    options.collect()
}

/// If `text` is rule tables, returns `path` with their extension. A browser saves a second `a.rules.toml` as
/// `a.rules (1).toml`, which is a scenario by its name.
pub fn classify_rule_tables(path: &str, text: &str) -> Option<String> {
    let toml = TomlView::new(text);
    let is_misnamed = !is_rule_tables(path)
        && !is_script(path)
        && toml.get("cast").is_some_and(|cast| cast.is_table_like())
        && !toml.contains("system");
    is_misnamed.then(|| format!("{}{EXTENSION}", get_stem(path).split(".rules").next().unwrap_or_default()))
}

impl AppState {
    /// Adds and selects rule tables called `name`, and a scenario for them.
    pub fn create_rule_tables(&mut self, name: &str, source: &RulesSource) -> Result<()> {
        let (rules_text, example_scenario) = match source {
            RulesSource::Starter => (bundled::STARTER_TABLES, None),
            RulesSource::Blank => (BLANK_TABLES, None),
            RulesSource::Example(point) => {
                let text = EXAMPLES.get(&get_example_path(point));
                let text = text.ok_or_else(|| Error::input(format!("there is no starting point `{point}`")))?;
                (text, EXAMPLES.get(&format!("{point}.toml")))
            }
        };
        let rules_text = TomlEdit::set_string("name", name).apply(rules_text)?;
        let rules_path = self.create_file(&format!("{}{EXTENSION}", slugify(name)), rules_text);
        let scenario_text = match example_scenario {
            Some(text) => rename_scenario(text, name, &rules_path)?,
            None => format_script_scenario(name, &rules_path),
        };
        self.custom_scenario = self.create_file(&format!("{}.toml", get_stem(&rules_path)), scenario_text);
        Ok(())
    }

    /// Adds and selects a copy of the scenario at `path` whose system is its rule tables as a script.
    pub fn convert_to_script(&mut self, path: &str) -> Result<()> {
        let index = self.index_files();
        let rules_path = index.find_script(path).filter(|path| is_rule_tables(path));
        let rules_path = rules_path.ok_or_else(|| Error::input(format!("{path} has no rule tables")))?;
        let source = Arc::new(SourceFile { name: rules_path.into(), text: self.files.get_text(rules_path).into() });
        let script = RuleTables::new(get_stem(rules_path), source)?.to_script()?;
        let name = format!("{} (script)", index.get_title(path));
        let scenario_text = self.files.get_text(path).to_owned();

        // Both copies are in the scenario's directory, where its includes still resolve.
        let stem = format!("{}-script", split_extension(path).0);
        let stems = [stem.clone()].into_iter().chain((2_u32..).map(|number| format!("{stem}-{number}")));
        let mut candidates = stems.map(|stem| [format!("{stem}.rhai"), format!("{stem}.toml")]);
        let [script_path, scenario_path] = candidates
            .find(|paths| !paths.iter().any(|path| self.files.contains(path)))
            .ok_or_else(|| Error::failure(format!("{path} has no unused name for a copy")))?;
        self.files.insert(&scenario_path, rename_scenario(&scenario_text, &name, get_file_name(&script_path))?);
        self.files.insert(script_path, script);
        self.custom_scenario = scenario_path;
        Ok(())
    }
}

fn rename_scenario(text: &str, name: &str, system: &str) -> Result<String> {
    apply_edits(text, &[TomlEdit::set_string("name", name), TomlEdit::set_string("system", system)])
}
