//! What a view asks, and everything that the answer depends on.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use spellodds::report::distribution::Reading;
use spellodds::scenario::{Draft, Files};
use spellodds::{Error, Result};
use tsify::Tsify;

use crate::diagnostic::ErrorView;
use crate::files::virtual_fs::{ListContent, VirtualFs};
use crate::labels::Labeler;
use crate::state::settings::{
    BalanceSettings, BestPlaySettings, BookSettings, CompareSettings, DiceSettings, SimulationSettings,
};

#[derive(Clone, Debug, PartialEq, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct QueryInput {
    pub query: Query,
    pub files: VirtualFs,
    /// The content of the list that a `Book` query names.
    pub list: Option<ListContent>,
    /// The paths of the casters who play the query's scenario as one party.
    pub party: Vec<String>,
    /// For a `Document` query, the document and every spell list, by name.
    pub attachments: BTreeMap<String, ListContent>,
    pub simulation: SimulationSettings,
}

/// With `is_preview`, only the fast exact results are computed. The page then repeats the query without it.
#[derive(Clone, Debug, PartialEq, Deserialize, Tsify)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Query {
    Odds {
        path: String,
        is_preview: bool,
    },
    Distribution {
        path: String,
        tally: String,
        reading: Reading,
    },
    /// One measure alone, which is inline in a document.
    Figure {
        path: String,
        measure: String,
    },
    Replay {
        path: String,
        until: String,
        trial_index: u32,
    },
    Rules {
        path: String,
    },
    Balance {
        path: String,
        settings: BalanceSettings,
    },
    Best {
        path: String,
        settings: BestPlaySettings,
    },
    Compare {
        settings: CompareSettings,
        is_preview: bool,
    },
    Book {
        settings: Box<BookSettings>,
    },
    Dice {
        settings: DiceSettings,
    },
    Document {
        name: String,
    },
}

impl QueryInput {
    /// Creates an input with no list, party or attachment, and the default simulation settings.
    #[cfg(test)]
    pub fn new(query: Query, files: VirtualFs) -> Self {
        let simulation = SimulationSettings::default();
        QueryInput { query, files, list: None, party: Vec::new(), attachments: BTreeMap::new(), simulation }
    }

    /// Returns the paths of the text files that the command names.
    pub fn get_root_paths(&self) -> Vec<&String> {
        use Query::*;
        match &self.query {
            Odds { path, .. } | Distribution { path, .. } | Figure { path, .. } | Balance { path, .. } => {
                [path].into_iter().chain(&self.party).collect()
            }
            Replay { path, .. } | Rules { path } | Best { path, .. } => vec![path],
            Compare { settings, .. } => settings.files.iter().collect(),
            Book { settings } => [&settings.base].into_iter().chain(&settings.casters).collect(),
            Dice { .. } | Document { .. } => Vec::new(),
        }
    }

    /// Returns the name and content of the spell list, for a `Book` query.
    pub fn get_list(&self) -> Option<(&str, &ListContent)> {
        match &self.query {
            Query::Book { settings } => Some((&settings.list, self.list.as_ref()?)),
            _ => None,
        }
    }

    pub fn mount_files(&self) -> Result<Arc<dyn Files>> {
        match self.get_list() {
            Some((name, content)) => self.files.mount_with_list(name, content),
            None => Ok(self.files.mount()),
        }
    }

    /// Reads the first root file, whose keys and tallies supply the labels for messages. Its invalid keys are skipped.
    pub fn read_first_draft(&self) -> Option<Draft> {
        Draft::read_partial(self.files.mount(), self.get_root_paths().first()?.as_ref()).draft
    }

    pub fn describe_error(&self, error: &Error) -> ErrorView {
        let mut view = ErrorView::from(error);
        Labeler::new(&self.files, || self.read_first_draft()).relabel_error(&mut view);
        view
    }

    /// Returns this input without the settings that affect only how the response is shown.
    pub fn to_cache_key(&self) -> QueryInput {
        let mut key = self.clone();
        match &mut key.query {
            Query::Distribution { path, .. } => key.query = Query::Odds { path: path.clone(), is_preview: true },
            Query::Book { settings } => settings.export = Default::default(),
            Query::Dice { settings } => settings.reading = Default::default(),
            _ => {}
        }
        key
    }
}
