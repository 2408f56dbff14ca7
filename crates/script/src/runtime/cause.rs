//! The causes of a Doom in a user-written system, which are given by their labels.

use itertools::Itertools;
use spellodds_core::rules::{CauseId, CauseInfo, Manual};

fn is_other(name: &str) -> bool {
    name.is_empty() || name == CauseInfo::OTHER_NAME
}

/// Lists the distinct causes of `labels`.
pub fn list_causes<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<CauseInfo> {
    let causes = labels.map(CauseInfo::from_label).filter(|cause| !is_other(&cause.name));
    causes.unique_by(|cause| cause.name.clone()).collect()
}

/// Returns `None` if `manual` has no cause for `label`.
pub fn find_cause(manual: &Manual, label: &str) -> Option<CauseId> {
    let name = CauseInfo::derive_name(label);
    if is_other(&name) {
        return Some(CauseId::OTHER);
    }
    manual.causes().iter().position(|cause| cause.name == name).map(|index| CauseId(index as u16))
}
