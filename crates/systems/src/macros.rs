//! Macros that declare a system's tallies, causes of Doom and keyword enums.

use spellodds_core::rules::{KeyValue, Settings, ThresholdTable};

/// Declares a constant for each system-specific tally, and `list_system_tallies()`. A tally's public name is its
/// constant's, in lower case, so renaming the constant changes the file formats.
macro_rules! tallies {
    ($($name:ident $($label:literal)?: $description:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum TallyIndex { $($name),* }
        $(pub const $name: spellodds_core::rules::Tally = spellodds_core::rules::Tally::own(TallyIndex::$name as u8);)*

        fn list_system_tallies() -> Vec<spellodds_core::rules::TallyInfo> {
            vec![$(spellodds_core::rules::TallyInfo::new(stringify!($name), Some($description))$(.called($label))?),*]
        }
    };
}
pub(crate) use tallies;

/// Declares a `CauseId` constant for each cause of Doom, with its name and label, and `list_causes()`.
macro_rules! causes {
    ($($constant:ident = $name:literal: $label:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum CauseIndex { $($constant),* }
        $(pub const $constant: spellodds_core::rules::CauseId = spellodds_core::rules::CauseId(CauseIndex::$constant as u16);)*

        fn list_causes() -> Vec<spellodds_core::rules::CauseInfo> {
            vec![$(spellodds_core::rules::CauseInfo::new($name, $label)),*]
        }
    };
}
pub(crate) use causes;

/// Declares an enum and implements [`Keyword`] for it. Each variant is followed by its spellings, separated by `|`.
macro_rules! keywords {
    ($visibility:vis $name:ident { $($variant:ident = $spellings:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility enum $name { $($variant),* }

        impl $crate::macros::Keyword for $name {
            const SPELLINGS: &'static [&'static str] = &[$($spellings),*];
            const VARIANTS: &'static [Self] = &[$(Self::$variant),*];
        }
    };
}
pub(crate) use keywords;

/// An enum whose variants a scenario selects by keyword.
pub(crate) trait Keyword: Copy + PartialEq + 'static {
    /// The spellings of each variant, in the form that a keyword key declares.
    const SPELLINGS: &'static [&'static str];
    const VARIANTS: &'static [Self];

    /// The canonical spelling.
    fn keyword(self) -> &'static str {
        let entry = Self::VARIANTS.iter().zip(Self::SPELLINGS).find(|(variant, _)| **variant == self);
        entry.and_then(|(_, spellings)| spellings.split('|').next()).unwrap_or_default()
    }

    fn from_keyword(keyword: &str) -> Option<Self> {
        let index = Self::SPELLINGS.iter().position(|spellings| spellings.split('|').any(|alias| alias == keyword))?;
        Some(Self::VARIANTS[index])
    }

    fn from_value(value: &KeyValue) -> Option<Self> {
        if let KeyValue::Text(keyword) = value { Self::from_keyword(keyword) } else { None }
    }

    fn read_key(settings: &Settings, path: &str) -> Self {
        Self::from_keyword(&settings.text(path)).expect("the key is declared with this enum's spellings")
    }

    fn read_threshold_table(settings: &Settings, path: &str) -> ThresholdTable<Self> {
        settings.threshold_table(path, Self::from_value)
    }
}
