//! Builds a form from a file and its system's keys. This runs the file's script, so it is called in a worker.

pub mod choices;
pub mod field;
mod removal_fix;
pub mod sections;
pub mod select_option;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use spellodds::Error;
use spellodds::rules::{ErrorList, KeyDefault, SystemKind};
use spellodds::scenario::{Draft, Layers, PartialDraft, Scenario};
use spellodds_core::text::capitalize;
use tsify::Tsify;

use crate::diagnostic::{ErrorView, QuickFix};
use crate::files::file_index::{FileIndex, FileRole};
use crate::files::toml_edits::TomlEdit;
use crate::files::toml_view::TomlView;
use crate::files::virtual_fs::{EXAMPLES, VirtualFs};
use crate::labels::Labeler;
use choices::QueryChoices;
use field::FormField;
use removal_fix::create_removal_fix;
use sections::{FormSection, SectionBuilder, build_shared_plan_section};

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct FormRequest {
    pub files: VirtualFs,
    pub path: String,
    pub scope: FormScope,
}

/// Which keys a form shows.
#[derive(Debug, Deserialize, Tsify)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FormScope {
    Scenario,
    /// The keys that the spells of a book share.
    Base,
    /// A caster, overlaid on `base`.
    Caster {
        base: String,
    },
    /// The plan keys that every system has.
    SharedPlan,
}

#[derive(Debug, Serialize, Tsify)]
pub struct FormResponse {
    /// `None` if the file's system cannot be determined or loaded.
    pub form: Option<Form>,
    pub errors: Vec<ErrorView>,
}

#[derive(Debug, Default, Serialize, Tsify)]
pub struct Form {
    system_title: String,
    /// The field that holds a scenario's title.
    name: Option<FormField>,
    /// Sentences that state what the fields add up to, such as the caster's total bonus.
    totals: Vec<String>,
    sections: Vec<FormSection>,
    pub choices: QueryChoices,
    /// The script defaults that have no effect, because the scenario sets their keys.
    overridden_defaults: Vec<OverriddenDefault>,
    /// For a base, the paths of the user's casters and of the example casters that its system accepts.
    user_casters: Vec<String>,
    example_casters: Vec<String>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct OverriddenDefault {
    message: String,
    fix: QuickFix,
}

impl Form {
    fn fields(&self) -> impl Iterator<Item = &FormField> {
        self.name.iter().chain(self.sections.iter().flat_map(|section| &section.fields)).flat_map(FormField::flatten)
    }
}

impl FormRequest {
    pub fn build_form(&self) -> FormResponse {
        let toml = TomlView::new(self.files.get_text(&self.path));
        if let FormScope::SharedPlan = self.scope {
            let form = Form { sections: vec![build_shared_plan_section(&toml)], ..Form::default() };
            return FormResponse { form: Some(form), errors: Vec::new() };
        }
        let mut partial = self.read_partial_draft();
        let scenario = if matches!(self.scope, FormScope::Scenario) { partial.validate() } else { None };
        let form = partial.draft.as_ref().map(|draft| self.build_from_draft(draft, scenario.as_ref(), &toml));
        let labeler = Labeler::new(&self.files, || partial.draft.clone());
        let errors = partial.errors.iter().map(|error| self.describe_error(error, form.as_ref(), &labeler)).collect();
        FormResponse { form, errors }
    }

    fn read_partial_draft(&self) -> PartialDraft {
        let files = self.files.mount();
        let FormScope::Caster { base } = &self.scope else { return Draft::read_partial(files, self.path.as_ref()) };
        let mut partial = Draft::read_partial(files.clone(), base.as_ref());
        match Layers::read(files, self.path.as_ref()) {
            Ok(layers) => partial.overlay(&layers),
            Err(error) => partial = PartialDraft { draft: None, errors: ErrorList::from(error).into_vec() },
        }
        partial
    }

    /// An error at a field is corrected there. Any other error at a key gets a fix that removes the key.
    fn describe_error(&self, error: &Error, form: Option<&Form>, labeler: &Labeler) -> ErrorView {
        let mut view = ErrorView::from(error);
        labeler.relabel_error(&mut view);
        let key_prefix = format!("{}.", error.key().unwrap_or_default());
        let mut fields = form.into_iter().flat_map(Form::fields);
        if !fields.any(|field| key_prefix.starts_with(&format!("{}.", field.address))) {
            view.fix = create_removal_fix(error, &self.path);
        }
        view
    }

    fn build_from_draft(&self, draft: &Draft, scenario: Option<&Scenario>, toml: &TomlView) -> Form {
        let builder = SectionBuilder { draft, toml };
        let mut form = Form { system_title: draft.system.manual.title.clone(), ..Form::default() };
        match self.scope {
            FormScope::Scenario => {
                form.name = builder.build_name_field();
                form.sections = builder.build_scenario_sections();
                form.totals = scenario.map(describe_totals).unwrap_or_default();
                form.overridden_defaults = self.find_overridden_defaults(draft, toml);
            }
            FormScope::Base => {
                form.sections = builder.build_base_sections();
                form.user_casters = find_compatible_casters(draft, &self.files);
                form.example_casters = find_compatible_casters(draft, &EXAMPLES);
            }
            FormScope::Caster { .. } | FormScope::SharedPlan => form.sections = builder.build_caster_sections(),
        }
        form.choices = QueryChoices::new(draft, scenario, &form.sections);
        form
    }

    fn find_overridden_defaults(&self, draft: &Draft, toml: &TomlView) -> Vec<OverriddenDefault> {
        let mut overridden_defaults = Vec::new();
        if draft.system.manual.kind != SystemKind::Script {
            return overridden_defaults;
        }
        for (key, value) in draft.settings.explicit_values() {
            if !key.is_shared
                && toml.contains(&key.path)
                && let KeyDefault::Constant(default) = &key.default
                && default.to_toml() != value.to_toml()
            {
                let label = capitalize(&key.label);
                overridden_defaults.push(OverriddenDefault {
                    message: format!(
                        "“{label}” is set to {value} among its keys, so the system’s {default} is not used."
                    ),
                    fix: QuickFix {
                        label: format!("Use {default} for {label}"),
                        path: self.path.clone(),
                        edits: vec![TomlEdit::remove_key(&key.path)],
                    },
                });
            }
        }
        overridden_defaults
    }
}

/// Returns one sentence for each spell, prefixed with its name if there are several.
fn describe_totals(scenario: &Scenario) -> Vec<String> {
    let names = scenario.settings.spell_names();
    let totals =
        scenario.summarize_spells().into_iter().enumerate().filter_map(|(index, summary)| match names.get(index) {
            Some(name) => Some(format!("{name}: {}", summary?)),
            None => summary,
        });
    totals.collect()
}

/// Returns the paths of the casters in `files` that can be overlaid on `base`.
fn find_compatible_casters(base: &Draft, files: &VirtualFs) -> Vec<String> {
    let index = FileIndex::new(files);
    let mounted = files.mount();
    let is_compatible = |path: &str| {
        Layers::read(mounted.clone(), path.as_ref()).and_then(|layers| base.clone().overlay(&layers)).is_ok()
    };
    files
        .paths()
        .filter(|path| index.get_role(path) == FileRole::Caster && is_compatible(path))
        .map(String::from)
        .collect()
}
