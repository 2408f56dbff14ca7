//! Migrates the JSON of earlier format versions to the current [`AppState`].

use serde_json::{Value as Json, json};

use super::app_state::AppState;
use crate::files::virtual_fs::{EncodedFile, ListContent};

/// Converts format 1 (release 0.2.0). Returns `None` if `json` is not a valid state of that format.
///
/// Format 1 held one spell list inside `book`, and one `print` table for all exports. That table becomes the book's
/// export settings and, without its title, the defaults of the other exports.
pub fn migrate_from_version_1(mut json: Json) -> Option<AppState> {
    let root = json.as_object_mut()?;
    let mut export_defaults = root.remove("print")?;
    export_defaults.as_object_mut()?.insert("greyscale".into(), false.into());
    let book_export = export_defaults.clone();
    export_defaults["title"] = "".into();

    let book = root.get_mut("book")?.as_object_mut()?;
    let list: Option<EncodedFile> = serde_json::from_value(book.remove("list").unwrap_or_default()).ok()?;
    book.insert("list".into(), list.as_ref().map_or("", |list| &list.name).into());
    book.insert("export".into(), book_export);
    root.get_mut("simulation")?.as_object_mut()?.insert("method".into(), "auto".into());

    let custom_scenario = root.remove("own")?;
    let added_fields = [
        ("name", json!("")),
        ("lists", json!({})),
        ("custom_scenario", custom_scenario),
        ("inactive_books", json!([])),
        ("paste_draft", json!("")),
        ("exports", json!({})),
        ("export_defaults", export_defaults),
    ];
    root.extend(added_fields.map(|(name, value)| (name.to_owned(), value)));

    let mut state = migrate_from_version_2(json)?;
    if let Some(list) = list {
        let content = ListContent::new(&list.decode().ok()?);
        state.lists.insert(list.name, content);
    }
    Some(state)
}

/// Converts format 2, which had no parties, documents or further measures of a comparison.
pub fn migrate_from_version_2(mut json: Json) -> Option<AppState> {
    let root = json.as_object_mut()?;
    let added_fields = [("parties", json!({})), ("documents", json!({})), ("document", json!(""))];
    root.extend(added_fields.map(|(name, value)| (name.to_owned(), value)));
    root.get_mut("compare")?.as_object_mut()?.insert("measures".into(), json!([]));
    root.get_mut("book")?.as_object_mut()?.insert("is_party".into(), false.into());
    for book in root.get_mut("inactive_books")?.as_array_mut()? {
        book.as_object_mut()?.insert("is_party".into(), false.into());
    }
    serde_json::from_value(json).ok()
}
