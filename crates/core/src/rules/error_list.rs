//! Collects independent validation errors, so that all of them are reported together.

use crate::{Error, Result};

/// Validation errors, in the order found and without duplicates.
#[derive(Debug, Default)]
pub struct ErrorList(Vec<Error>);

impl ErrorList {
    /// The maximum number of errors kept. Later ones are dropped.
    pub const MAX_LEN: usize = 50;

    /// Adds `error`, followed by the errors in its own list.
    pub fn push(&mut self, error: Error) {
        let nested = error.sub_errors().to_vec();
        for error in std::iter::once(error.with_sub_errors(Vec::new())).chain(nested) {
            if !self.is_full() && !self.0.iter().any(|earlier| earlier.format_brief() == error.format_brief()) {
                self.0.push(error);
            }
        }
    }

    /// Returns the value of `result`, or adds its error.
    pub fn record<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    /// Returns whether the list holds [`Self::MAX_LEN`] errors, so that validation can stop.
    pub fn is_full(&self) -> bool {
        self.0.len() >= Self::MAX_LEN
    }

    /// Returns the first error, if any, with the others in its [`Error::sub_errors`].
    pub fn into_result(self) -> Result<()> {
        let mut errors = self.0.into_iter();
        errors.next().map_or(Ok(()), |first| Err(first.with_sub_errors(errors.collect())))
    }

    /// Returns the errors, each with an empty list.
    pub fn into_vec(self) -> Vec<Error> {
        self.0
    }
}

impl From<Error> for ErrorList {
    fn from(error: Error) -> Self {
        Self::from_iter([error])
    }
}

impl FromIterator<Error> for ErrorList {
    fn from_iter<I: IntoIterator<Item = Error>>(errors: I) -> Self {
        let mut list = Self::default();
        errors.into_iter().for_each(|error| list.push(error));
        list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_errors_are_flattened_and_deduplicated() {
        let nested = ErrorList::from_iter(["b", "a", "c"].map(Error::input)).into_result().unwrap_err();
        let errors = ErrorList::from_iter([Error::input("a"), nested]).into_vec();
        assert_eq!(errors.iter().map(Error::message).collect::<Vec<_>>(), ["a", "b", "c"]);
        assert!(errors.iter().all(|error| error.sub_errors().is_empty()));
    }

    #[test]
    fn errors_past_the_maximum_are_dropped() {
        let errors: ErrorList = (0..100).map(|index| Error::input(index.to_string())).collect();
        assert_eq!(errors.into_vec().len(), ErrorList::MAX_LEN);
    }
}
