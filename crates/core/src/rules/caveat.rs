//! Assumptions that a report must state, because its figures would mislead without them.

/// One assumption or limitation of a scenario's figures.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize)]
pub struct Caveat {
    /// A sentence for the reader of the table. It names no key.
    pub point: String,
    /// A sentence for the designer, which may name keys.
    pub advice: Option<String>,
    /// Whether it explains a success probability of 0.
    pub explains_zero: bool,
}

impl Caveat {
    /// Creates a caveat with no advice.
    pub fn new(point: impl Into<String>) -> Self {
        Caveat { point: point.into(), advice: None, explains_zero: false }
    }

    /// Adds `advice` for the designer.
    pub fn advise(self, advice: impl Into<String>) -> Self {
        Caveat { advice: Some(advice.into()), ..self }
    }
}
