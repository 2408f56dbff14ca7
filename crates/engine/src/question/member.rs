//! The casters whose tallies a question sums. They play their plans one after another, under one monitor.

use spellodds_core::rules::{Plan, Tallies, Tally};

use super::monitor::Monitor;
use crate::model::Model;
use crate::spell_tally::add_dependencies;

/// One caster, who plays a plan alone.
pub struct QuestionMember<'a> {
    /// Their rules.
    pub model: &'a dyn Model,
    /// Their plan.
    pub plan: &'a Plan,
    /// Each tally of the question that their rules have, with its index in those rules. Any other tally is 0.
    pub tally_map: Vec<(Tally, Tally)>,
}

/// A member's plan, with a monitor's tallies translated to the member's own.
pub struct MonitoredPlan<'a> {
    pub plan: &'a Plan,
    /// One for each input of the monitor.
    pub input_tallies: Vec<Option<Tally>>,
    /// See [`Monitor::copied_tallies`].
    pub copied_tallies: Vec<(Tally, Tally)>,
}

impl<'a> MonitoredPlan<'a> {
    pub fn new(plan: &'a Plan, monitor: &Monitor, translate: impl Fn(Tally) -> Option<Tally>) -> Self {
        let copied = monitor.copied_tallies.iter().filter_map(|&(source, target)| Some((translate(source)?, target)));
        MonitoredPlan {
            plan,
            input_tallies: monitor.inputs().iter().map(|input| translate(input.tally)).collect(),
            copied_tallies: copied.collect(),
        }
    }

    pub fn from_member(member: &QuestionMember<'a>, monitor: &Monitor) -> Self {
        Self::new(member.plan, monitor, |tally| {
            member.tally_map.iter().find(|&&(source, _)| source == tally).map(|&(_, own)| own)
        })
    }

    /// Returns the tallies that the member's rules must compute.
    pub fn collect_requested(&self) -> Tallies {
        let copied = self.copied_tallies.iter().map(|&(source, _)| source);
        add_dependencies(self.input_tallies.iter().flatten().copied().chain(copied).collect())
    }
}
