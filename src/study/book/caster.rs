//! The casters for whom a book's spells are evaluated.

use itertools::Itertools;
use spellodds_core::text::{append_number, deduplicate_names};

use crate::rules::Manual;
use crate::scenario::{Draft, Layers, PARTY_NAME};
use crate::{Error, Location, Result};

/// The base scenario with one caster's file overlaid, or a party of those.
#[derive(Clone)]
pub struct BookCaster {
    /// The name in tables, unique within a book.
    pub name: String,
    /// The scenario that each spell is overlaid on.
    pub draft: Draft,
    /// The names by which a spell list may refer to this caster: `name`, then the file's stem. Empty if unnamed.
    pub(crate) aliases: Vec<String>,
    /// The keys that the caster's own file gives.
    explicit_keys: Vec<String>,
    /// Empty unless it is a party.
    pub(crate) members: Vec<BookCaster>,
}

impl BookCaster {
    /// Overlays each of `caster_files` on `base`. With none, returns the base's own caster.
    pub fn from_files(base: &Draft, caster_files: &[Layers]) -> Result<Vec<Self>> {
        check_has_no_named_spells(base)?;
        if caster_files.is_empty() {
            return Ok(vec![Self::from_base(base)]);
        }
        let names: Vec<String> = caster_files.iter().map(|layers| base.read_caster_name(layers)).try_collect()?;
        let named_files = deduplicate_names(names, append_number).into_iter().zip(caster_files);
        named_files.map(|(name, layers)| Self::from_file(base, name, layers)).collect()
    }

    /// As [`Self::from_files`], followed by the party that the casters form.
    pub fn from_party_files(base: &Draft, caster_files: &[Layers]) -> Result<Vec<Self>> {
        check_has_no_named_spells(base)?;
        let read_member = |layers| Self::from_file(base, base.read_caster_name(layers)?, layers);
        let mut casters: Vec<Self> = caster_files.iter().map(read_member).try_collect()?;
        let members = casters.iter().map(|caster| (caster.name.as_str(), &caster.draft)).collect_vec();
        let party = BookCaster {
            name: PARTY_NAME.into(),
            draft: Draft::from_members(PARTY_NAME, &members)?,
            aliases: vec![PARTY_NAME.into()],
            explicit_keys: casters.iter().flat_map(|caster| caster.explicit_keys.clone()).unique().collect(),
            members: casters.clone(),
        };
        casters.push(party);
        Ok(casters)
    }

    fn from_base(base: &Draft) -> Self {
        let mut draft = base.clone();
        draft.settings.mark_shared_caster();
        let (name, aliases) = match &*base.settings.text("caster.name") {
            "" => ("Caster".into(), Vec::new()),
            name => (name.into(), vec![name.into()]),
        };
        BookCaster { name, draft, aliases, explicit_keys: Vec::new(), members: Vec::new() }
    }

    fn from_file(base: &Draft, name: String, layers: &Layers) -> Result<Self> {
        let mut draft = base.clone();
        draft.overlay(layers)?;
        check_has_no_named_spells(&draft)?;
        draft.settings.mark_shared_caster();

        let mut without_base = Draft::new(base.system.clone(), &name);
        without_base.overlay(layers)?;
        let explicit_keys = without_base.settings.explicit_values().map(|(key, _)| key.path.clone()).collect();
        let stem = layers.files().last().and_then(|file| file.file_stem()).map(|stem| stem.to_string_lossy().into());
        Ok(BookCaster {
            aliases: [name.clone()].into_iter().chain(stem).collect(),
            name,
            draft,
            explicit_keys,
            members: Vec::new(),
        })
    }

    /// Returns whether the caster's own file gives the key `path`.
    pub(crate) fn has_explicit_key(&self, path: &str) -> bool {
        self.explicit_keys.iter().any(|explicit| explicit == path)
    }
}

/// Returns the manual that all of `casters` share. Fails if `casters` is empty.
pub(super) fn get_manual(casters: &[BookCaster]) -> Result<&Manual> {
    let first = casters.first().ok_or_else(|| Error::input("`casters` is empty; a book needs at least one"))?;
    Ok(&first.draft.system.manual)
}

fn check_has_no_named_spells(draft: &Draft) -> Result<()> {
    if draft.settings.spell_names().is_empty() {
        return Ok(());
    }
    let error = Error::input("a book's spells come from its list, so its base and its casters cannot have [spells]")
        .with_advice("keep what every spell shares under [spell], and give each of the others a row");
    Err(match draft.files().last() {
        Some(file) => error.with_location(&Location::named(file.display().to_string())),
        None => error,
    })
}
