//! Validates a question that the user has put together from lists or typed, and builds the edit that names it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use spellodds::scenario::Draft;
use spellodds::study::{Measure, QuestionForm};
use spellodds::{Error, Result};
use spellodds_core::text::capitalize;
use tsify::Tsify;

use crate::files::toml_edits::TomlEdit;
use crate::files::virtual_fs::{VirtualFs, slugify};

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct QuestionRequest {
    pub files: VirtualFs,
    /// The scenarios that are asked. The question must suit at least one.
    pub paths: Vec<String>,
    pub source: QuestionSource,
    /// The name under which the first scenario stores it. If blank, one is made of its title. `None` to store nothing.
    pub name: Option<String>,
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum QuestionSource {
    Lists(Box<QuestionForm>),
    Text(String),
}

#[derive(Debug, Serialize, Tsify)]
pub struct ComposedQuestion {
    pub text: String,
    /// A sentence that says what is computed.
    description: String,
    /// The text by which a request names it.
    pub measure: String,
    /// The edits that add it to the first scenario's `[measures]`.
    pub edits: Vec<TomlEdit>,
}

impl QuestionRequest {
    pub fn compose(&self) -> Result<ComposedQuestion> {
        let text = match &self.source {
            QuestionSource::Lists(form) => form.to_text(),
            QuestionSource::Text(text) => text.trim().into(),
        };
        let results = self.paths.iter().map(|path| parse_measure(&self.files, path, &text));
        let measure = results.find_or_first(Result::is_ok).ok_or_else(|| Error::failure("`paths` is empty"))??;
        let description = format!("{}.", capitalize(&measure.describe()));
        let mut question = ComposedQuestion { measure: text.clone(), text, description, edits: Vec::new() };
        if let Some(name) = &self.name {
            let title = if name.trim().is_empty() { measure.to_string() } else { name.clone() };
            question.measure = slugify(&title).replace('-', "_");
            question.edits.push(self.build_edit(&question.measure, &question.text)?);
        }
        Ok(question)
    }

    /// Fails if the first scenario cannot have a measure called `name`, or already has one.
    fn build_edit(&self, name: &str, text: &str) -> Result<TomlEdit> {
        let path = &self.paths[0];
        let draft = Draft::read(self.files.mount(), path.as_ref())?;
        if Measure::new(&draft.system.manual, name).is_ok() {
            return Err(Error::input(format!("the name `{name}` is in use")).with_advice("give the question another"));
        }
        let edit = TomlEdit::set_string(&format!("measures.{name}"), text);
        let mut files = self.files.clone();
        files.insert(path, edit.apply(self.files.get_text(path))?);
        parse_measure(&files, path, name)?;
        Ok(edit)
    }
}

fn parse_measure(files: &VirtualFs, path: &str, text: &str) -> Result<Measure> {
    let draft = Draft::read(files.mount(), path.as_ref())?;
    let manual = &draft.system.manual;
    let measure = Measure::new(manual, text)?;
    // A book's base is no whole scenario, so its tallies are not known.
    if let Ok(scenario) = draft.clone().build() {
        measure.check_in_rules(manual, scenario.tallies())?;
    }
    Ok(measure)
}
