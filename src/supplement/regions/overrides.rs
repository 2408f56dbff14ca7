//! Applies a build's assignments to the regions that have their keys.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;

use crate::request::Request;
use crate::scenario::{Draft, Files, KeyAssignment, bundled};

/// Appends to the assignments of `request` each of `overrides` whose key one of its scenarios has, and returns their
/// indexes. A scenario that cannot be read has no key; the request itself reports that error.
pub fn apply_overrides(request: &mut Request, overrides: &[KeyAssignment], files: &Arc<dyn Files>) -> Vec<usize> {
    if overrides.is_empty() {
        return Vec::new();
    }
    let Some((paths, assignments)) = get_scenario_inputs(request) else { return Vec::new() };
    let drafts = match paths {
        [] => bundled::load_comparison().unwrap_or_default(),
        _ => paths.iter().filter_map(|path| Draft::read(files.clone(), path).ok()).collect(),
    };
    let indexes = overrides
        .iter()
        .positions(|assignment| drafts.iter().any(|draft| draft.has_key(&assignment.key)))
        .collect_vec();
    assignments.extend(indexes.iter().map(|&index| overrides[index].clone()));
    indexes
}

/// Returns the scenario files of `request` and its assignments, if it has scenarios.
fn get_scenario_inputs(request: &mut Request) -> Option<(&[PathBuf], &mut Vec<KeyAssignment>)> {
    Some(match request {
        Request::Run(run) | Request::Compare(run) => (&run.files, &mut run.study.set),
        Request::Sweep(sweep) => (&sweep.files, &mut sweep.study.set),
        Request::Tune(tune) => (&tune.files, &mut tune.study.set),
        Request::Best(best) => (&best.files, &mut best.set),
        Request::Levers(levers) => (std::slice::from_ref(&levers.file), &mut levers.study.set),
        Request::Replay(replay) => (std::slice::from_ref(&replay.file), &mut replay.set),
        Request::Book(book) => (std::slice::from_ref(&book.base), &mut book.study.set),
        Request::Dice(_) | Request::New(_) | Request::Rules(_) | Request::Schema => return None,
    })
}
