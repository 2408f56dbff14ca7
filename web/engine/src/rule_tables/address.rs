//! The path of a value in a file of rule tables.

use serde::{Deserialize, Serialize};
use spellodds::scenario::rule_tables::CellSegment;
use toml_edit::Item;
use tsify::Tsify;

use crate::files::toml_edits::{PathSegment, find_item};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Segment {
    Key(String),
    Index(usize),
}

/// A TOML path. The TypeScript side sees an opaque string, which it can compare and use as a key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(try_from = "String", into = "String")]
pub struct Address(#[tsify(type = "string")] pub Vec<Segment>);

impl TryFrom<String> for Address {
    type Error = serde_json::Error;

    fn try_from(json: String) -> Result<Self, Self::Error> {
        serde_json::from_str(&json).map(Address)
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        serde_json::json!(address.0).to_string()
    }
}

impl From<Vec<CellSegment>> for Address {
    fn from(segments: Vec<CellSegment>) -> Self {
        let convert_segment = |segment| match segment {
            CellSegment::Key(key) => Segment::Key(key),
            CellSegment::Index(index) => Segment::Index(index),
        };
        Address(segments.into_iter().map(convert_segment).collect())
    }
}

impl Address {
    pub fn from_key(key: &str) -> Self {
        Address::default().join_key(key)
    }

    pub fn join_key(&self, key: &str) -> Self {
        Address([&self.0[..], &[Segment::Key(key.into())]].concat())
    }

    pub fn join_index(&self, index: usize) -> Self {
        Address([&self.0[..], &[Segment::Index(index)]].concat())
    }

    pub fn starts_with(&self, prefix: &Address) -> bool {
        self.0.starts_with(&prefix.0)
    }

    /// Returns the top-level key, or an empty string for the root.
    pub fn get_section(&self) -> &str {
        if let Some(Segment::Key(key)) = self.0.first() { key } else { "" }
    }

    /// Returns the parent and the last segment, if that is a key.
    pub fn split_key(&self) -> Option<(Address, &str)> {
        let (Segment::Key(key), parent) = self.0.split_last()? else { return None };
        Some((Address(parent.to_vec()), key))
    }

    /// Returns the parent and the last segment, if that is an index.
    pub fn split_index(&self) -> Option<(Address, usize)> {
        let (Segment::Index(index), parent) = self.0.split_last()? else { return None };
        Some((Address(parent.to_vec()), *index))
    }

    /// Returns the field for which a bare value at this address is shorthand.
    pub fn get_shorthand_field(&self) -> Option<&'static str> {
        match self.get_section() {
            "keys" => Some("value"),
            "tallies" => Some("name"),
            _ => None,
        }
    }

    pub fn to_path_segments(&self) -> Vec<PathSegment> {
        let convert_segment = |segment: &Segment| match segment {
            Segment::Key(key) => PathSegment::Key(key.clone()),
            Segment::Index(index) => PathSegment::Element(*index, None),
        };
        self.0.iter().map(convert_segment).collect()
    }

    pub fn find_item<'a>(&self, root: &'a Item) -> Option<&'a Item> {
        find_item(root, &self.to_path_segments())
    }
}
