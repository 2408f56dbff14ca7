//! Edits the party of a scenario: the casters who each play its plan, and whose tallies are summed.

use serde::{Deserialize, Serialize};
use spellodds::Result;
use tsify::Tsify;

use super::app_state::AppState;
use crate::files::copy::{IfIdentical, copy_with_dependencies};
use crate::files::toml_edits::TomlEdit;
use crate::files::virtual_fs::{EXAMPLES, slugify};

/// Where a new member's file comes from.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum MemberSource {
    /// A file with only a name, which takes everything else from the scenario's caster.
    Blank,
    File(String),
    Example(String),
}

/// The parties that referred to a deleted file.
#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
pub struct PartyReferences {
    /// The members of its own party, if it was a scenario.
    members: Vec<String>,
    /// The scenarios in whose parties it was, if it was a caster.
    scenarios: Vec<String>,
}

impl AppState {
    pub fn add_member(&mut self, scenario: String, source: MemberSource) -> Result<()> {
        let path = match source {
            MemberSource::Blank => {
                let name = self.find_unused_member_name();
                self.create_file(
                    &format!("{}.toml", slugify(&name)),
                    TomlEdit::set_string("caster.name", &name).apply("")?,
                )
            }
            MemberSource::File(path) => self.check_exists(path)?,
            MemberSource::Example(path) => {
                copy_with_dependencies(&EXAMPLES, &path, &mut self.files, IfIdentical::Reuse)
            }
        };
        self.insert_member(scenario, path);
        Ok(())
    }

    /// The member's file stays among the user's files.
    pub fn remove_member(&mut self, scenario: &str, path: &str) {
        if let Some(members) = self.parties.get_mut(scenario) {
            members.retain(|member| member != path);
        }
        self.parties.retain(|_, members| !members.is_empty());
    }

    /// Returns the first scenario whose party has the caster at `path`.
    pub fn find_party_of(&self, path: &str) -> Option<String> {
        self.list_parties_of(path).next().cloned()
    }

    /// Gives the scenario at `copy` a deep copy of the party of `original`.
    pub fn duplicate_party(&mut self, original: &str, copy: &str) {
        for member in self.parties.get(original).cloned().unwrap_or_default() {
            let source = self.index_files().extract_closure([&member]);
            let path = copy_with_dependencies(&source, &member, &mut self.files, IfIdentical::Duplicate);
            self.insert_member(copy.into(), path);
        }
    }

    pub fn remove_party_references(&mut self, path: &str) -> PartyReferences {
        let scenarios: Vec<String> = self.list_parties_of(path).cloned().collect();
        scenarios.iter().for_each(|scenario| self.remove_member(scenario, path));
        PartyReferences { members: self.parties.remove(path).unwrap_or_default(), scenarios }
    }

    /// Restores those of `references` whose other file still exists.
    pub fn restore_party_references(&mut self, path: &str, references: &PartyReferences) {
        let own_pairs = references.members.iter().map(|member| (path, member.as_str()));
        for (scenario, member) in own_pairs.chain(references.scenarios.iter().map(|scenario| (scenario.as_str(), path)))
        {
            if self.files.contains(scenario) && self.files.contains(member) {
                self.insert_member(scenario.into(), member.into());
            }
        }
    }

    fn list_parties_of(&self, path: &str) -> impl Iterator<Item = &String> {
        let parties = self.parties.iter().filter(move |(_, members)| members.iter().any(|member| member == path));
        parties.map(|(scenario, _)| scenario)
    }

    fn insert_member(&mut self, scenario: String, path: String) {
        let members = self.parties.entry(scenario).or_default();
        if !members.contains(&path) {
            members.push(path);
        }
    }

    fn find_unused_member_name(&self) -> String {
        let index = self.index_files();
        let titles: Vec<String> = self.files.paths().map(|path| index.get_title(path)).collect();
        (1_u32..).map(|number| format!("Caster {number}")).find(|name| !titles.contains(name)).unwrap_or_default()
    }
}
