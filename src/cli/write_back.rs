//! `tune --apply` and `book --save-list`, which write a study's answer to a scenario or a spell list.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use spellodds::report::StudyResult;
use spellodds::request::{Request, Response, TuneRequest};
use spellodds::scenario::DiskFiles;
use spellodds::study::Tuning;
use spellodds::supplement::{apply_tuning, rewrite_spell_list};
use spellodds::{Notice, Result};
use spellodds_core::text::pluralize;

use super::manifest::ManagedOutput;
use super::output::save_file;

pub enum WriteBack {
    /// Into the scenario file.
    Tuning,
    /// Into a copy of the spell list, at this path.
    SpellList(PathBuf),
}

impl WriteBack {
    /// Adds the file to `output`, and returns the notices to print once it is written.
    pub fn add_file(
        &self,
        request: &Request,
        response: &Response,
        output: &mut ManagedOutput<'_>,
    ) -> Result<Vec<Notice>> {
        match (self, request, response.result()) {
            (WriteBack::Tuning, _, _) if response.shortfall.is_some() => {
                Ok(vec![Notice::note("the goals are not met, so nothing is applied")])
            }
            (WriteBack::Tuning, Request::Tune(tune), Some(StudyResult::Tune(tuning))) => {
                add_scenario(tune, tuning, output)
            }
            (WriteBack::SpellList(path), _, Some(StudyResult::Book(book))) => {
                let mut list = rewrite_spell_list(&DiskFiles, book)?;
                let values = pluralize(list.changed_count as u64, "new value");
                let mut notices = std::mem::take(&mut list.notices);
                notices.push(Notice::note(format!("wrote {}, with {values}", path.display())));
                save_file(list.into_file(book, path)?, output)?;
                Ok(notices)
            }
            _ => Ok(Vec::new()),
        }
    }
}

fn add_scenario(request: &TuneRequest, tuning: &Tuning, output: &mut ManagedOutput<'_>) -> Result<Vec<Notice>> {
    let files = apply_tuning(Arc::new(DiskFiles), request, tuning)?;
    let path = request.find_applicable_file()?.display();
    let values = tuning.first().list_best_values();
    let setting = values.iter().map(|(key, value)| format!("{key} = {value}")).join(", ");
    let message =
        if files.is_empty() { format!("{path} already has {setting}") } else { format!("set {setting} in {path}") };
    let mut notices = vec![Notice::note(message)];
    if !request.study.set.is_empty() {
        notices.push(Notice::note("the answer assumes the values of `--set`, which are not written"));
    }
    files.into_iter().for_each(|file| output.update_input(file));
    Ok(notices)
}
