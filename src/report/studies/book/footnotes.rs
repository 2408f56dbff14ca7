//! The assumptions below a book's table. What holds for every caster is stated once.

use indexmap::IndexMap;
use itertools::Itertools;
use spellodds_core::text::join_list;

use super::derived_columns::list_exported_columns;
use crate::report::Style;
use crate::report::footnote::{self, Assumptions, FootnoteSection};
use crate::rules::spell_list::LEVEL_KEY;
use crate::rules::{Caveat, KeyFormat};
use crate::study::Book;
use crate::study::book::BookColumn;

/// With more notes on single spells than this, all are omitted, because they would outgrow the table.
const MAX_SPELL_NOTE_COUNT: usize = 8;

/// What is assumed for one caster, or for all of them.
struct CasterAssumptions {
    topics: Vec<FootnoteSection>,
    caveats: Vec<Caveat>,
}

impl CasterAssumptions {
    /// Keeps the clauses and caveats that hold for all of `casters` if `shared`, and the others otherwise.
    fn select(&self, casters: &[CasterAssumptions], shared: bool) -> Self {
        // A caster is described whole, unless all are the same people, as one party at several levels is.
        let shares_caster = casters.len() > 1 && casters.iter().map(Self::find_caster_topic).all_equal();
        let mut topics = self.topics.clone();
        for FootnoteSection { table, clauses, .. } in &mut topics {
            clauses.retain(|clause| {
                shared
                    == ((table != "caster" || shares_caster)
                        && casters.iter().all(|caster| caster.has_clause(table, clause)))
            });
        }
        topics.retain(|topic| !topic.clauses.is_empty());
        let mut caveats = self.caveats.clone();
        caveats.retain(|caveat| shared == casters.iter().all(|caster| caster.caveats.contains(caveat)));
        CasterAssumptions { topics, caveats }
    }

    fn find_caster_topic(&self) -> Option<&FootnoteSection> {
        self.topics.iter().find(|topic| topic.table == "caster")
    }

    fn has_clause(&self, table: &str, clause: &String) -> bool {
        self.topics.iter().any(|topic| topic.table == table && topic.clauses.contains(clause))
    }
}

/// Returns sentences on the spells, the casters, the plan, the house rules, the caveats and the method.
pub fn collect_footnotes(book: &Book, style: &Style) -> Vec<String> {
    let to_assumptions = |index| CasterAssumptions {
        topics: collect_topics(book, index, style),
        caveats: find_shared_caveats(book, index),
    };
    let casters: Vec<CasterAssumptions> = (0..book.casters.len()).map(to_assumptions).collect();
    let shared = casters[0].select(&casters, true);
    let (spell_topics, other_topics): (Vec<FootnoteSection>, Vec<FootnoteSection>) =
        shared.topics.into_iter().partition(|topic| topic.table == "spell");

    let mut notes = spell_topics
        .into_iter()
        .map(|topic| FootnoteSection { title: "Every spell".into(), ..topic }.format_sentence())
        .collect_vec();
    notes.extend(describe_single_spells(book));
    for (caster, assumptions) in book.casters.iter().zip(&casters) {
        notes.extend(describe_caster(&caster.name, assumptions.select(&casters, false), style));
    }
    notes.extend(other_topics.iter().map(FootnoteSection::format_sentence));
    notes.extend(footnote::format_caveats(shared.caveats, style));
    notes.extend((!book.sample_scenarios.is_empty()).then(|| book.describe_method()));
    notes
}

fn describe_caster(name: &str, assumptions: CasterAssumptions, style: &Style) -> Option<String> {
    let mut clauses = Vec::new();
    for topic in assumptions.topics {
        match topic.table.as_str() {
            "caster" | "party" | "situation" => clauses.extend(topic.clauses),
            _ => clauses.push(format!("{}: {}", topic.title.to_lowercase(), KeyFormat::join_clauses(&topic.clauses))),
        }
    }
    let sentence = (!clauses.is_empty()).then(|| KeyFormat::join_clauses(&clauses) + ".");
    let text = sentence.into_iter().chain(footnote::format_caveats(assumptions.caveats, style)).join(" ");
    (!text.is_empty()).then(|| format!("{name}: {text}"))
}

/// Omits the keys that rows set or that a column shows.
fn collect_topics(book: &Book, caster_index: usize, style: &Style) -> Vec<FootnoteSection> {
    let manual = book.manual();
    let caster = &book.casters[caster_index];
    let mut varied = book.sheet.get_key_paths(manual);
    varied.retain(|path| path.starts_with("spell.") || !caster.has_explicit_key(path));
    varied.push("spell.name");
    // A column of who leads or helps may use the name of a caster whose own column has another.
    if *caster.draft.settings.text("caster.name") == *caster.name || list_exported_columns(book).next().is_none() {
        varied.push("caster.name");
    }
    varied.extend(book.columns.iter().filter_map(|column| match column {
        BookColumn::Key(address) if !address.is_element() => Some(address.root_path()),
        BookColumn::Level => Some(LEVEL_KEY),
        _ => None,
    }));
    let plan = book.sample_scenarios.get(caster_index).map(|scenario| &scenario.plan);
    let mut topics = Assumptions { manual, settings: &caster.draft.settings, plan, omitted_paths: &varied }
        .build_sections(style.notes);
    // Each member has a footnote of their own.
    if !caster.members.is_empty() {
        topics.retain(|topic| topic.table != "caster");
    }
    topics
}

/// Returns sentences such as `Opening of the Salt Gate: at least four acolytes; +1 with six.`
fn describe_single_spells(book: &Book) -> Vec<String> {
    let spells =
        book.sheet.spells.iter().zip(&book.results[0]).filter(|(_, result)| !result.footnote_clauses.is_empty());
    if spells.clone().count() > MAX_SPELL_NOTE_COUNT {
        return Vec::new();
    }
    let mut names_by_note: IndexMap<String, Vec<&str>> = IndexMap::new();
    for (spell, result) in spells {
        names_by_note.entry(KeyFormat::join_clauses(&result.footnote_clauses)).or_default().push(&spell.name);
    }
    names_by_note.into_iter().map(|(note, names)| format!("{}: {note}.", join_list(names, "and"))).collect()
}

/// Returns the caveats of every spell that has odds for the caster at `caster_index`.
pub fn find_shared_caveats(book: &Book, caster_index: usize) -> Vec<Caveat> {
    let mut results = book.results[caster_index].iter().filter(|result| result.has_odds());
    let mut caveats = results.next().map(|result| result.caveats.clone()).unwrap_or_default();
    results.for_each(|result| caveats.retain(|caveat| result.caveats.contains(caveat)));
    caveats
}
