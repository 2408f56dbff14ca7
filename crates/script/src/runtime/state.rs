//! The state that a program keeps between calls.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;
use spellodds_core::rules::CauseId;

/// Joins the name of a gauge's field to the index of a spell, to name the field that holds that spell's own value.
pub const SPELL_FIELD_INFIX: &str = " of spell ";

/// One field of the state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateField {
    pub name: Box<str>,
    /// Whether the field is a boolean, stored as 1 or 0, and not an integer.
    pub is_flag: bool,
}

/// The state of a scripted system. Its default layout is the list of fields that `start` returns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScriptState {
    /// The fields, if they differ from the default layout.
    custom_layout: Option<Arc<Vec<StateField>>>,
    /// In order of field name.
    values: SmallVec<i64, 4>,
    pub(crate) control: ControlState,
}

/// What the built-in functions remember between calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ControlState {
    /// Whether an earlier call of the current casting added to a tally. It is set only if the script can skip.
    pub has_tallied: bool,
    /// The cause that an earlier call of the current casting gave. It is set only if causes are requested.
    pub cause: Option<CauseId>,
    /// Whether an earlier call of the current casting or rest called `end_day`.
    pub ends_day: bool,
    pub is_day_over: bool,
}

impl Hash for ScriptState {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.values.iter().for_each(|value| value.hash(hasher));
    }
}

impl ScriptState {
    pub(crate) fn new(values: SmallVec<i64, 4>, custom_layout: Option<Vec<StateField>>) -> Self {
        ScriptState { custom_layout: custom_layout.map(Arc::new), values, control: ControlState::default() }
    }

    pub(crate) fn values(&self) -> &[i64] {
        &self.values
    }

    /// The values, if the state has the default layout.
    #[inline]
    pub(crate) fn default_layout_values(&mut self) -> Option<&mut [i64]> {
        self.custom_layout.is_none().then_some(&mut self.values[..])
    }

    pub(crate) fn layout<'a>(&'a self, default_layout: &'a [StateField]) -> &'a [StateField] {
        self.custom_layout.as_ref().map_or(default_layout, |layout| &layout[..])
    }

    /// Returns the value of the field `name`, if the state has it outside the default layout.
    #[inline]
    pub(crate) fn find_custom_value(&self, name: &str) -> Option<i64> {
        Some(self.values[self.custom_layout.as_ref()?.iter().position(|field| *field.name == *name)?])
    }

    /// Returns the value of `default_layout[index]`, or 0 if the state lacks that field.
    #[inline]
    pub(crate) fn get_value(&self, index: usize, default_layout: &[StateField]) -> i64 {
        let Some(layout) = &self.custom_layout else { return self.values[index] };
        let custom_index = layout.iter().position(|field| field.name == default_layout[index].name);
        custom_index.map_or(0, |index| self.values[index])
    }
}
