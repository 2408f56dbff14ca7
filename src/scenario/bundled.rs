//! The example scenarios that are embedded in the binary.

use std::path::Path;

use include_dir::{Dir, DirEntry, include_dir};

use super::{Draft, System};
use crate::Result;

static EXAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/scenarios");
/// The scripts that earlier releases had among their examples, which a stored scenario may still name.
static RETIRED_SCRIPTS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/scenario/retired_scripts");

/// The commented rule tables that a new system starts from.
pub const STARTER_TABLES: &str = include_str!("../../scenarios/tables/roll-to-cast.rules.toml");

/// An example of rule tables: the file `tables/NAME.rules.toml`, and its scenario `NAME.toml`.
#[derive(Clone, Copy, Debug)]
pub struct StartingPoint {
    /// The stem of its files.
    pub name: &'static str,
    /// Its rule, in a sentence.
    pub summary: &'static str,
}

/// The examples of rule tables, from the simplest.
pub const STARTING_POINTS: [StartingPoint; 10] = [
    StartingPoint { name: "roll-to-cast", summary: "A d20 check, and a spell that is lost for the day when it fails." },
    StartingPoint { name: "spell-check", summary: "A d20 read on bands of results, with blood given for a bonus." },
    StartingPoint { name: "magic-dice", summary: "A pool of dice that are spent on high faces, and punish matches." },
    StartingPoint { name: "hits-and-drain", summary: "A pool of hits, and a roll to resist drain." },
    StartingPoint {
        name: "choice-of-cost",
        summary: "2d6, where a middling roll works at a cost that the player picks.",
    },
    StartingPoint { name: "highest-die", summary: "The highest of a few d6, with stress taken for one more." },
    StartingPoint { name: "channelling", summary: "Power gathered on a d100, round by round." },
    StartingPoint { name: "mana-surge", summary: "A mana pool, and a surge that grows likelier with every spell." },
    StartingPoint { name: "usage-die", summary: "A magic die that shrinks on a low roll." },
    StartingPoint { name: "mishap-table", summary: "A d66 table of mishaps." },
];

/// The commented script that a new system starts from.
pub const STARTER_SCRIPT: &str = include_str!("../../scenarios/scripts/strain.rhai");

/// Lists the path and the contents of every example.
pub fn list_examples() -> Vec<(&'static Path, &'static [u8])> {
    list_files(&EXAMPLES)
}

/// Returns the text of the retired example that `path` names, as `scripts/NAME.rhai` in any directory.
pub(super) fn find_retired_script(path: &Path) -> Option<&'static str> {
    let file = RETIRED_SCRIPTS.get_file(path.file_name()?)?;
    if path.parent()?.ends_with("scripts") { file.contents_utf8() } else { None }
}

fn list_files(directory: &'static Dir<'static>) -> Vec<(&'static Path, &'static [u8])> {
    let entries = directory.entries().iter();
    entries
        .flat_map(|entry| match entry {
            DirEntry::Dir(subdirectory) => list_files(subdirectory),
            DirEntry::File(file) => vec![(file.path(), file.contents())],
        })
        .collect()
}

/// Loads a comparable caster for each built-in system, all with the same plan.
pub fn load_comparison() -> Result<Vec<Draft>> {
    let paths = System::built_in().iter().map(|system| format!("compare/{}.toml", system.manual.name));
    paths
        .map(|path| {
            Draft::parse(&path, EXAMPLES.get_file(&path).and_then(|file| file.contents_utf8()).unwrap_or_default())
        })
        .collect()
}
