//! A party: several casters in one scenario, each with complete settings of their own.

use super::Settings;
use crate::Result;

/// One caster of a party, who plays the plan alone.
#[derive(Clone, Debug, PartialEq)]
pub struct PartyMember {
    /// The name in reports, which is unique within the party.
    pub name: String,
    /// The member's scenario.
    pub settings: Settings,
}

impl Settings {
    /// Creates a party's settings, whose own values are those on which all `members` agree. Returns `None` if
    /// `members` is empty.
    pub fn from_members(members: Vec<PartyMember>) -> Option<Self> {
        let mut party = members.first()?.settings.clone();
        for PartyMember { settings, .. } in &members[1..] {
            for (shared, own) in party.values.iter_mut().zip(&settings.values) {
                shared.take_if(|(value, _)| own.as_ref().is_none_or(|(own_value, _)| own_value != value));
            }
            if !settings.has_learning() {
                party.learn_location = None;
            }
            if party.spells != settings.spells {
                party.spells.clear();
            }
        }
        Some(Settings { members, ..party })
    }

    /// The party's members. Empty if these are the settings of one caster.
    pub fn members(&self) -> &[PartyMember] {
        &self.members
    }

    /// Calls `update` on the settings of each member, or on `self` if there are no members.
    pub fn update_each_member(&mut self, mut update: impl FnMut(&mut Settings) -> Result<()>) -> Result<()> {
        let mut members = self.members.clone();
        members.iter_mut().try_for_each(|member| update(&mut member.settings))?;
        match Self::from_members(members) {
            Some(party) => *self = party,
            None => update(self)?,
        }
        Ok(())
    }
}
