//! The causes of a Doom, which `doom.by.CAUSE` addresses.

/// The index of a cause in [`Manual::causes`](super::Manual::causes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Deserialize, serde::Serialize)]
pub struct CauseId(pub u16);

impl CauseId {
    /// The cause of a Doom for which the rules gave none.
    pub const OTHER: Self = CauseId(u16::MAX);

    /// The value of [`Tally::DOOM_CAUSE`](super::Tally::DOOM_CAUSE) that stands for this cause.
    #[inline]
    pub fn code(self) -> u32 {
        self.0.wrapping_add(1).into()
    }
}

/// The name and label of a cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CauseInfo {
    /// The name in `doom.by.CAUSE`.
    pub name: String,
    /// A noun phrase that follows "caused by": `a failed push`.
    pub label: String,
}

impl CauseInfo {
    /// The name of [`CauseId::OTHER`].
    pub const OTHER_NAME: &str = "other";

    /// Creates a cause with a name that differs from its label.
    pub fn new(name: &str, label: &str) -> Self {
        CauseInfo { name: name.into(), label: label.into() }
    }

    /// Creates the cause that a user's `label` stands for.
    pub fn from_label(label: &str) -> Self {
        CauseInfo { name: Self::derive_name(label), label: label.trim().into() }
    }

    /// Converts `label` to lower case, with `_` for each character that is not a letter or digit.
    pub fn derive_name(label: &str) -> String {
        label.trim().to_lowercase().replace(|character: char| !character.is_alphanumeric(), "_")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn name_has_an_underscore_for_each_other_character() {
        assert_eq!(CauseInfo::from_label("Demon's Due, 2").name, "demon_s_due__2");
    }

    #[test]
    fn only_the_other_cause_has_code_zero() {
        assert_eq!([CauseId::OTHER, CauseId(0), CauseId(7)].map(CauseId::code), [0, 1, 8]);
    }
}
