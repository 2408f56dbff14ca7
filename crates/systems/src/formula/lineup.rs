//! Selects a spell's lineup: the primary caster, and the named secondaries who take part.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;
use spellodds_core::Result;
use spellodds_core::rules::{Settings, SpellId};

use super::Formula;
use super::fresh_casting::PathBudget;
use super::member_names::{find_named_primary, is_best_requested};

/// The maximum number of selections of secondaries that are all scored.
pub const MAX_SELECTION_COUNT: usize = 10_000;
/// Probabilities of success with a smaller relative difference than this are a tie.
const TIE_TOLERANCE: f64 = 1e-12;

/// How a lineup was found, from the most reliable method to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SelectionMethod {
    Exhaustive,
    /// Forward selection, since there are more than [`MAX_SELECTION_COUNT`] selections.
    Greedy,
    /// By each check's modifier, since scoring exceeded its [`PathBudget`].
    ByCheck,
}

/// Indices into `Formula::casters`, in ascending order and without the primary's 0.
type Selection = Vec<usize>;

/// What a caster contributes to a fresh casting: the modifiers, taint, exhaustion and bits of the lapse chance.
type CasterProfile = (Vec<i32>, i32, u8, u64);

/// Searches the selections of one spell's secondaries. Its methods return `None` once the budget is exhausted.
struct LineupSearch<'a> {
    formula: &'a mut Formula,
    budget: PathBudget,
    /// By file index, an identifier that is equal for casters of equal profiles.
    profile_ids: Vec<usize>,
    /// The score of each sequence of profile identifiers that has been solved.
    scores: HashMap<Vec<usize>, f64>,
}

impl Formula {
    /// Moves the primary to the front of `casters`, which must be in file order, and selects the secondaries.
    pub(super) fn select_lineup(&mut self, settings: &Settings) -> Result<()> {
        let primary_index = if is_best_requested(settings) {
            self.find_first_spell_primary(settings)
        } else {
            find_named_primary(settings, &self.casters)?
        };
        self.promote_caster(primary_index);
        let selection = if self.get_selection_len() == 0 || self.get_selection_len() == self.casters.len() - 1 {
            (1..=self.get_selection_len()).collect()
        } else if let Some((best, _)) = LineupSearch::new(self).find_best_selection() {
            best
        } else {
            self.selection_method = SelectionMethod::ByCheck;
            self.select_specialists()
        };
        self.apply_selection(&selection);
        Ok(())
    }

    /// Iterates over the names of the secondaries who are selected if `is_selected`, and otherwise over the others.
    pub(super) fn iter_secondary_names(&self, is_selected: bool) -> impl Iterator<Item = &str> {
        let secondaries = self.casters.iter().zip(&self.is_selected).skip(1);
        secondaries.filter(move |(_, flag)| **flag == is_selected).map(|(caster, _)| caster.name.as_str())
    }

    fn get_selection_len(&self) -> usize {
        (self.casters.len() - 1).min(self.max_secondary as usize)
    }

    /// Returns the file index of the best primary for the plan's first spell, on which all the spells must agree.
    fn find_first_spell_primary(&mut self, settings: &Settings) -> usize {
        let first_name = settings.list("plan.order").first().map(ToString::to_string);
        let first_spell = first_name.and_then(|name| settings.find_spell(&name)).unwrap_or(SpellId::FIRST);
        if first_spell == settings.spell_id() {
            return self.find_best_primary();
        }
        let spell = &settings.resolve_spells()[first_spell.index()];
        // An invalid first spell fails the scenario when its own rules are constructed.
        let formula = spell.check_complete().and_then(|()| Self::read_in_file_order(spell));
        formula.map_or(0, |mut formula| formula.find_best_primary())
    }

    /// Returns the file index of the primary whose best selection scores highest. A tie goes to the lowest index.
    fn find_best_primary(&mut self) -> usize {
        let candidates = 0..self.casters.len();
        let mut search = LineupSearch::new(self);
        let best = find_first_maximum(candidates.clone(), |&file_index| {
            search.formula.promote_caster(file_index);
            Some(search.find_best_selection()?.1)
        });
        self.promote_caster(0);
        if let Some((file_index, _)) = best {
            return file_index;
        }
        self.selection_method = SelectionMethod::ByCheck;
        candidates.min_by_key(|&index| Reverse(self.sum_modifiers(index))).unwrap_or(0)
    }

    /// Orders `casters` with the one at `file_index` first, and the others in file order.
    fn promote_caster(&mut self, file_index: usize) {
        self.casters.sort_by_key(|caster| (caster.file_index != file_index, caster.file_index));
    }

    fn apply_selection(&mut self, selection: &[usize]) {
        self.is_selected = (0..self.casters.len()).map(|index| index == 0).collect();
        selection.iter().for_each(|&index| self.is_selected[index] = true);
        let lapsing = selection.iter().filter(|&&index| self.casters[index].lapse_chance > 0.0);
        self.lapsing_secondaries = lapsing.map(|&index| index as u8).collect();
    }

    /// Takes the secondary with the highest modifier for each check, and then those least likely to lapse.
    fn select_specialists(&self) -> Selection {
        let secondaries = 1..self.casters.len();
        let specialists = (0..self.reachable_checks().len()).filter_map(|check_index| {
            secondaries.clone().min_by_key(|&index| Reverse(self.casters[index].casting_options[check_index].modifier))
        });
        let by_lapse = secondaries
            .clone()
            .sorted_by(|&a, &b| self.casters[a].lapse_chance.total_cmp(&self.casters[b].lapse_chance));
        specialists.chain(by_lapse).unique().take(self.get_selection_len()).sorted().collect()
    }

    fn sum_modifiers(&self, index: usize) -> i32 {
        self.casters[index].casting_options.iter().map(|option| option.modifier).sum()
    }
}

impl<'a> LineupSearch<'a> {
    fn new(formula: &'a mut Formula) -> Self {
        let mut ids_by_profile: HashMap<CasterProfile, usize> = HashMap::new();
        let mut profile_ids = vec![0; formula.casters.len()];
        for caster in &formula.casters {
            let modifiers = caster.casting_options.iter().map(|option| option.modifier).collect();
            let profile = (modifiers, caster.taint, caster.initial_exhaustion, caster.lapse_chance.to_bits());
            profile_ids[caster.file_index] = *ids_by_profile.entry(profile).or_insert(caster.file_index);
        }
        LineupSearch { formula, budget: PathBudget::new(), profile_ids, scores: HashMap::new() }
    }

    /// Returns the best selection for the current primary, with its score. A tie goes to the first in file order.
    fn find_best_selection(&mut self) -> Option<(Selection, f64)> {
        let secondaries = 1..self.formula.casters.len();
        let selections = secondaries.combinations(self.formula.get_selection_len());
        if selections.size_hint().0 > MAX_SELECTION_COUNT {
            return self.select_greedily();
        }
        find_first_maximum(selections, |selection| self.compute_score(selection))
    }

    /// Adds, one at a time, the secondary who raises the score most. Chanters stand in for those not yet added, so
    /// that a partial selection meets `min_secondary` and gets the full bonus.
    fn select_greedily(&mut self) -> Option<(Selection, f64)> {
        self.formula.selection_method = self.formula.selection_method.max(SelectionMethod::Greedy);
        let chanter_count = self.formula.chanter_count;
        let mut best = Some((Selection::new(), 0.0));
        for vacancy_count in (0..self.formula.get_selection_len() as u32).rev() {
            let Some((selection, _)) = best else { break };
            self.formula.chanter_count = chanter_count + vacancy_count;
            let additions = (1..self.formula.casters.len()).filter(|index| !selection.contains(index));
            let extensions = additions.map(|index| selection.iter().copied().chain([index]).sorted().collect_vec());
            best = find_first_maximum(extensions, |extension| self.compute_score(extension));
        }
        self.formula.chanter_count = chanter_count;
        // Forward selection is blind while two checks each lack a specialist, since every score is then 0.
        let candidates = [best?.0, self.formula.select_specialists()];
        find_first_maximum(candidates.into_iter(), |selection| self.compute_score(selection))
    }

    /// Returns the probability that a fresh casting succeeds with `selection`.
    fn compute_score(&mut self, selection: &[usize]) -> Option<f64> {
        let casters = [0].iter().chain(selection).map(|&index| &self.formula.casters[index]);
        let key = casters.map(|caster| self.profile_ids[caster.file_index]).collect_vec();
        if let Some(&score) = self.scores.get(&key) {
            self.budget.charge_path(key.len())?;
            return Some(score);
        }
        self.formula.apply_selection(selection);
        let score = self.formula.compute_fresh_success(&mut self.budget)?;
        self.scores.insert(key, score);
        Some(score)
    }
}

/// Returns the first of `candidates` with the highest score, or `None` if there is none or `compute_score` fails.
fn find_first_maximum<T>(
    candidates: impl Iterator<Item = T>,
    mut compute_score: impl FnMut(&T) -> Option<f64>,
) -> Option<(T, f64)> {
    let mut best: Option<(T, f64)> = None;
    for candidate in candidates {
        let score = compute_score(&candidate)?;
        if best.as_ref().is_none_or(|&(_, best_score)| score > best_score * (1.0 + TIE_TOLERANCE)) {
            best = Some((candidate, score));
        }
    }
    best
}
