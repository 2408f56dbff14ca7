//! Loads the scenarios that a request names: each file with each caster.

use std::path::PathBuf;

use itertools::Itertools;
use spellodds_core::text::{append_number, deduplicate_names, quote_input};

use super::context::RequestContext;
use crate::rules::{Manual, Plan};
use crate::scenario::{Draft, KeyAssignment, Layers, PARTY_NAME, bundled};
use crate::study::{Comparison, Measure};
use crate::{Location, Notice, Result};

/// One or more scenarios, with distinct names.
pub(super) struct ScenarioSet {
    pub drafts: Vec<Draft>,
    /// The shared name, if the drafts are one scenario with different casters.
    pub subject: Option<String>,
    /// The name of each draft or, with a `subject`, of its caster.
    pub names: Vec<String>,
    /// The plan that each draft's files give, before the overrides.
    pub explicit_plans: Vec<Option<Plan>>,
    /// For each draft, the names of its scenario and of its caster. Empty if no caster is given.
    origins: Vec<(String, String)>,
    caster_count: usize,
}

impl ScenarioSet {
    /// With no `paths`, loads the built-in comparison. Each of `overrides` applies to the drafts that have its key.
    pub fn load(
        paths: &[PathBuf],
        caster_paths: &[PathBuf],
        overrides: &[KeyAssignment],
        context: &mut RequestContext,
    ) -> Result<Self> {
        let bases: Vec<Draft> = match paths {
            [] => bundled::load_comparison()?,
            _ => paths.iter().map(|path| context.read_draft(path, &[])).try_collect()?,
        };
        let casters: Vec<Layers> = caster_paths.iter().map(|path| context.read_layers(path)).try_collect()?;
        let has_subject = bases.len() == 1 && casters.len() > 1;
        let (mut drafts, caster_names): (Vec<Draft>, Vec<String>) = if casters.is_empty() {
            (bases, Vec::new())
        } else {
            let pairs = bases.iter().cartesian_product(&casters);
            pairs.map(|(base, caster)| merge_caster(base, caster, context)).try_collect()?
        };
        let explicit_plans = drafts.iter().map(Comparison::read_explicit_plan).collect();
        overrides.iter().try_for_each(|assignment| assignment.apply_to_all(&mut drafts))?;

        let subject = has_subject.then(|| drafts[0].name());
        let origins = drafts.iter().map(Draft::name).zip(caster_names.clone()).collect();
        let full_names = drafts.iter().enumerate().map(|(index, draft)| match caster_names.get(index) {
            Some(caster_name) => format!("{} ({caster_name})", draft.name()),
            None => draft.name(),
        });
        let full_names = deduplicate_names(full_names, append_number);
        drafts.iter_mut().zip(&full_names).for_each(|(draft, name)| rename_draft(draft, name));
        let names = if has_subject { deduplicate_names(caster_names, append_number) } else { full_names };
        Ok(ScenarioSet { drafts, subject, names, explicit_plans, origins, caster_count: casters.len() })
    }

    /// If `is_party`, adds after each scenario's casters the party that they form.
    pub fn with_party(mut self, is_party: bool) -> Result<Self> {
        if !is_party {
            return Ok(self);
        }
        if self.origins.is_empty() {
            return Draft::from_members(PARTY_NAME, &[]).map(|_| self);
        }
        let member_count = self.caster_count;
        let has_subject = self.drafts.len() == member_count;
        // In reverse, so that an insertion moves no later group's start.
        for (group_index, origins) in self.origins.chunks(member_count).enumerate().rev() {
            let start = group_index * member_count;
            let members = origins.iter().map(|(_, name)| name.as_str()).zip(&self.drafts[start..]).collect_vec();
            let party = Draft::from_members(&format!("{} ({PARTY_NAME})", origins[0].0), &members)?;
            self.names.insert(start + member_count, party.name());
            self.drafts.insert(start + member_count, party);
            self.explicit_plans.insert(start + member_count, None);
        }
        if has_subject {
            self.subject = Some(self.origins[0].0.clone());
            self.names = self.origins.iter().map(|(_, name)| name.clone()).chain([PARTY_NAME.into()]).collect();
        } else {
            self.names = deduplicate_names(self.names, append_number);
            self.drafts.iter_mut().zip(&self.names).for_each(|(draft, name)| rename_draft(draft, name));
        }
        Ok(self)
    }

    /// Returns the result of `parse` for each draft, or `None` where it fails. It is an error if it fails for all.
    pub fn parse_for_each<T>(&self, parse: impl Fn(&Manual) -> Result<T>) -> Result<Vec<Option<T>>> {
        let results: Vec<Result<T>> = self.drafts.iter().map(|draft| parse(&draft.system.manual)).collect();
        match results.iter().map(Result::as_ref).reduce(std::result::Result::or) {
            Some(Err(error)) => Err(error.clone()),
            _ => Ok(results.into_iter().map(Result::ok).collect()),
        }
    }

    /// Returns, for each draft, the tally or measure `names` that pass `validate` in its system.
    pub fn filter_known_names(
        &self,
        names: &[String],
        validate: impl Fn(&Manual, &str) -> Result<()>,
    ) -> Result<Vec<Vec<String>>> {
        let mut names_by_draft = vec![Vec::new(); self.drafts.len()];
        for name in names {
            let matches = self.parse_for_each(|manual| validate(manual, name).map(|()| name.clone()))?;
            names_by_draft.iter_mut().zip(matches).for_each(|(known_names, name)| known_names.extend(name));
        }
        Ok(names_by_draft)
    }
}

/// Returns `base` with `caster` merged over it, and the caster's name.
fn merge_caster(base: &Draft, caster: &Layers, context: &mut RequestContext) -> Result<(Draft, String)> {
    let mut draft = base.clone();
    draft.overlay(caster)?;
    context.record_draft(&draft);
    Measure::list_named(&draft.system.manual)?;
    let caster_name = base.read_caster_name(caster)?;
    if iter_explicit_values(&draft).eq(iter_explicit_values(base)) {
        let message = format!("the caster {} changes nothing in {}", quote_input(&caster_name), base.name());
        context.emit_notices([&Notice::note(message)]);
    }
    // A caster's file may set `name`, which names the caster and not the scenario.
    let scenario_name = match base.settings.get("spell.name") {
        Some(spell_name) if !base.settings.is_set("name") => spell_name.to_string(),
        _ => base.name(),
    };
    rename_draft(&mut draft, &scenario_name);
    Ok((draft, caster_name))
}

fn iter_explicit_values(draft: &Draft) -> impl Iterator<Item = (&str, String)> {
    draft.settings.explicit_values().map(|(key, value)| (key.path.as_str(), value.to_toml()))
}

fn rename_draft(draft: &mut Draft, name: &str) {
    if draft.name() != name {
        draft.settings.set("name", name.into(), &Location::named(name));
    }
}
