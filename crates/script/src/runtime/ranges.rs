//! Sets of integers, written as rule books print them: `7`, `12–13`, `20+`, `9 or less`, `96-00`, `11, 22, 33`.

use std::fmt;
use std::ops::RangeInclusive;

use itertools::Itertools;
use spellodds_core::text::quote_input;

const EXAMPLES: &str = r#"write 7, "12-13", "20+", "9 or less" or "11, 22, 33""#;
const MAX_DIGIT_COUNT: usize = 10;
const OPEN_ABOVE_SUFFIXES: [&str; 11] = [
    "+",
    "or more",
    "or higher",
    "or greater",
    "or above",
    "or over",
    "or better",
    "and up",
    "and above",
    "and over",
    "and higher",
];
const OPEN_BELOW_SUFFIXES: [&str; 10] =
    ["-", "or less", "or lower", "or fewer", "or below", "or under", "or worse", "and below", "and under", "and lower"];

/// A set of integers, as disjoint ranges in ascending order. `i64::MIN` and `i64::MAX` stand for an open end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RangeSet(Vec<RangeInclusive<i64>>);

impl RangeSet {
    /// The union of `ranges`.
    pub fn new(ranges: impl IntoIterator<Item = RangeInclusive<i64>>) -> Self {
        let sorted = ranges.into_iter().filter(|range| !range.is_empty()).sorted_by_key(|range| *range.start());
        let merged = sorted.coalesce(|left, right| {
            if *right.start() <= left.end().saturating_add(1) {
                Ok(*left.start()..=*left.end().max(right.end()))
            } else {
                Err((left, right))
            }
        });
        RangeSet(merged.collect())
    }

    /// Its ranges.
    pub fn ranges(&self) -> &[RangeInclusive<i64>] {
        &self.0
    }

    /// Returns whether it has no member.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the integers that are not in the set.
    pub fn complement(&self) -> Self {
        let starts = [Some(i64::MIN)].into_iter().chain(self.0.iter().map(|range| range.end().checked_add(1)));
        let ends = self.0.iter().map(|range| range.start().checked_sub(1)).chain([Some(i64::MAX)]);
        RangeSet::new(starts.zip(ends).filter_map(|(start, end)| Some(start?..=end?)))
    }

    /// Returns the integers in both sets.
    pub fn intersect(&self, other: &Self) -> Self {
        RangeSet::new(self.complement().0.into_iter().chain(other.complement().0)).complement()
    }
}

impl fmt::Display for RangeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.0.iter().map(|range| match range.clone().into_inner() {
            (i64::MIN, i64::MAX) => "0 or less, 1+".into(),
            (i64::MIN, end) => format!("{end} or less"),
            (start, i64::MAX) => format!("{start}+"),
            (start, end) if start == end => start.to_string(),
            (start @ ..0, end) => format!("{start} to {end}"),
            (start, end) => format!("{start}–{end}"),
        });
        parts.format(", ").fmt(f)
    }
}

/// Parses a range or a list of ranges, with both ends included. `00` is 100, and `000` is 1,000.
pub fn parse_ranges(text: &str) -> Result<RangeSet, String> {
    let normalized = text.to_lowercase().replace(['−', '–', '—', '‑', '‒', '‐'], "-").split_whitespace().join(" ");
    let mut ranges = Vec::new();
    let has_thousands = normalized.split(',').skip(1).any(|part| part.starts_with("000"));
    for part in normalized.split([',', ';']).map(str::trim) {
        let part = part.strip_prefix("or ").unwrap_or(part);
        let alternatives = match parse_range(part) {
            Some(range) => Some(vec![range]),
            None => part.split(" or ").map(parse_range).collect(),
        };
        match alternatives {
            Some(alternatives) if !has_thousands => ranges.extend(alternatives),
            _ => return Err(format!("{} is not a range; {EXAMPLES}", quote_input(text))),
        }
    }
    if let Some(range) = ranges.iter().find(|range| range.is_empty()) {
        let (start, end) = range.clone().into_inner();
        return Err(format!("{} runs down from {start} to {end}; write the lower number first", quote_input(text)));
    }
    Ok(RangeSet::new(ranges))
}

fn parse_range(text: &str) -> Option<RangeInclusive<i64>> {
    for (prefix, offset) in [("<=", 0), ("≤", 0), ("up to", 0), ("at most", 0), ("<", 1)] {
        if let Some(rest) = text.strip_prefix(prefix) {
            return Some(i64::MIN..=parse_bound(rest)? - offset);
        }
    }
    for (prefix, offset) in [(">=", 0), ("≥", 0), ("at least", 0), (">", 1)] {
        if let Some(rest) = text.strip_prefix(prefix) {
            return Some(parse_bound(rest)? + offset..=i64::MAX);
        }
    }
    let (start, rest) = split_bound(text)?;
    match rest {
        "" => Some(start..=start),
        _ if OPEN_ABOVE_SUFFIXES.contains(&rest) => Some(start..=i64::MAX),
        _ if OPEN_BELOW_SUFFIXES.contains(&rest) => Some(i64::MIN..=start),
        _ => Some(start..=parse_bound(["-", "..", "to"].iter().find_map(|separator| rest.strip_prefix(separator))?)?),
    }
}

fn parse_bound(text: &str) -> Option<i64> {
    split_bound(text).filter(|(_, rest)| rest.is_empty()).map(|(bound, _)| bound)
}

/// Parses a leading integer, and returns it with the trimmed rest of `text`.
fn split_bound(text: &str) -> Option<(i64, &str)> {
    let text = text.trim();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let rest = unsigned.trim_start_matches(|character: char| character.is_ascii_digit());
    let bound = match &text[..text.len() - rest.len()] {
        "00" => 100,
        "000" => 1_000,
        numeral if numeral.len() <= MAX_DIGIT_COUNT => numeral.parse().ok()?,
        _ => return None,
    };
    Some((bound, rest.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_ranges_include_both_ends() {
        for (text, expected) in [
            ("7", "7"),
            ("12-13", "12–13"),
            ("12 – 13", "12–13"),
            ("12..13", "12–13"),
            ("12 To 13", "12–13"),
            ("20+", "20+"),
            ("20 or more", "20+"),
            ("9 or less", "9 or less"),
            ("6-", "6 or less"),
            ("<10", "9 or less"),
            ("01-05", "1–5"),
            ("96-00", "96–100"),
            ("0", "0"),
            ("11, 22, 00", "11, 22, 100"),
            ("1 or 2", "1–2"),
            ("−4–−2", "-4 to -2"),
            ("-1-1", "-1 to 1"),
        ] {
            assert_eq!(parse_ranges(text).unwrap().to_string(), expected, "{text}");
        }
    }

    #[test]
    fn other_text_is_rejected() {
        for text in ["", "13-12", "00-05", "1,000", "1.5", "dc", "1-2-3", "10 or", "1,,2", "99999999999999999999"] {
            assert!(parse_ranges(text).is_err(), "{text}");
        }
    }

    #[test]
    fn intersection_handles_open_ends() {
        let [left, right] = ["3 or less, 10+", "2-11"].map(|text| parse_ranges(text).unwrap());
        assert_eq!(left.intersect(&right).to_string(), "2–3, 10–11");
        assert_eq!(left.complement().to_string(), "4–9");
    }
}
