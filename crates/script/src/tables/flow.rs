//! Cuts the model into steps, each of which makes at most one roll or effect with dice and then names the steps that
//! follow. The enumerated paths of a casting then add up, and do not multiply.
//!
//! A backward dataflow analysis finds the values that each step may read, so that states which differ only in dead
//! values are merged.

use super::hoist::EffectHoister;
use super::model::{Action, CAST_INDEX, Effect, Row, RuleModel};
use super::term::Term;

/// An index into [`Flow::steps`].
pub type StepId = usize;

/// A bit set of a roll's values and of the names that `let` sets.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ValueSet {
    roll_values: u32,
    locals: u32,
}

pub struct Flow {
    /// Step `index` resolves table `index`, for each table.
    pub steps: Vec<Step>,
    /// The steps of a casting: `[cast]`, and then each `[[after]]`.
    pub casting: Vec<StepId>,
}

pub struct Step {
    pub kind: StepKind,
    /// The step runs one of these: the block of the row that matches, or else its only block.
    pub blocks: Vec<Block>,
    /// The values that it, or a step that it leads to, may read before setting them.
    pub live_values: ValueSet,
    pub has_dice: bool,
    /// Whether it can lead to a cycle of tables.
    pub can_loop: bool,
    /// Whether one casting can run it more than once.
    pub can_repeat: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StepKind {
    /// Makes the roll of this table, and selects a row.
    Resolve(usize),
    /// Applies this table's own `do`.
    Enter(usize),
    /// Tests this entry of `[[after]]`.
    After(usize),
    /// Applies the next effects of another step's `do`.
    Effects,
}

#[derive(Default)]
pub struct Block {
    /// None of them rolls on a table.
    pub effects: Vec<Effect>,
    /// The label of the row that the effects belong to.
    pub label: String,
    /// The steps that follow, in order, before any that was already waiting.
    pub successors: Vec<StepId>,
}

impl ValueSet {
    fn from_term(term: &Term) -> Self {
        term.list_subterms().into_iter().fold(Self::default(), |set, term| match *term {
            Term::RollValue(index) => ValueSet { roll_values: set.roll_values | 1 << index, ..set },
            Term::Local(index) => ValueSet { locals: set.locals | 1 << index, ..set },
            _ => set,
        })
    }

    pub fn union(self, other: Self) -> Self {
        ValueSet { roll_values: self.roll_values | other.roll_values, locals: self.locals | other.locals }
    }

    pub fn has_local(self, index: usize) -> bool {
        self.locals >> index & 1 == 1
    }

    /// Iterates over the indices of the roll values, in ascending order.
    #[inline]
    pub fn iter_roll_values(self) -> impl Iterator<Item = usize> {
        (0..(u32::BITS - self.roll_values.leading_zeros()) as usize)
            .filter(move |index| self.roll_values >> index & 1 == 1)
    }
}

impl Flow {
    pub fn new(model: &RuleModel) -> Self {
        let table_count = model.tables.len();
        let hoister = EffectHoister::new(model);
        let mut flow = Flow { steps: Vec::new(), casting: Vec::new() };
        let mut entries: Vec<StepId> = (0..table_count).map(|index| flow.add_step(StepKind::Resolve(index))).collect();
        for (index, _) in model.tables.iter().enumerate().filter(|(_, table)| !table.effects.is_empty()) {
            entries[index] = flow.add_step(StepKind::Enter(index));
        }
        for (index, table) in model.tables.iter().enumerate() {
            flow.steps[index].blocks = table
                .rows
                .iter()
                .map(|row| flow.split_effects(&hoister.reorder(&row.effects), &row.label, &entries))
                .collect();
            if entries[index] != index {
                let mut block = flow.split_effects(&hoister.reorder(&table.effects), "", &entries);
                block.successors.extend((table.roll.is_some() || !table.rows.is_empty()).then_some(index));
                flow.steps[entries[index]].blocks = vec![block];
            }
        }
        flow.casting.push(entries[CAST_INDEX]);
        for (index, row) in model.after.iter().enumerate() {
            let block = flow.split_effects(&hoister.reorder(&row.effects), &row.label, &entries);
            let step = flow.add_step(StepKind::After(index));
            flow.steps[step].blocks = vec![block];
            flow.casting.push(step);
        }
        flow.analyze_values(model);
        flow.analyze_loops();
        flow.analyze_repeats();
        flow
    }

    fn add_step(&mut self, kind: StepKind) -> StepId {
        let live_values = ValueSet::default();
        self.steps.push(Step {
            kind,
            blocks: Vec::new(),
            live_values,
            has_dice: false,
            can_loop: true,
            can_repeat: false,
        });
        self.steps.len() - 1
    }

    /// Returns a block of the leading effects that have no dice. The others become its successors. `entries` has the
    /// first step of each table.
    fn split_effects(&mut self, effects: &[Effect], label: &str, entries: &[StepId]) -> Block {
        let mut head = Block { label: label.into(), ..Block::default() };
        for effect in effects {
            let last_step = head.successors.last().copied();
            if let Action::RollTable(table) = effect.action {
                head.successors.push(entries[table]);
            } else if effect.operand.term.has_dice()
                || last_step.is_some_and(|step| self.steps[step].kind != StepKind::Effects)
            {
                let step = self.add_step(StepKind::Effects);
                self.steps[step].has_dice = effect.operand.term.has_dice();
                self.steps[step].blocks =
                    vec![Block { effects: vec![effect.clone()], label: label.into(), successors: Vec::new() }];
                head.successors.push(step);
            } else {
                last_step.map_or(&mut head, |step| &mut self.steps[step].blocks[0]).effects.push(effect.clone());
            }
        }
        head
    }

    /// The rows that `step` tests, each of which has the block at the same index.
    pub fn list_rows<'m>(&self, model: &'m RuleModel, step: StepId) -> &'m [Row] {
        match self.steps[step].kind {
            StepKind::Resolve(table) => &model.tables[table].rows,
            StepKind::After(index) => &model.after[index..=index],
            StepKind::Enter(_) | StepKind::Effects => &[],
        }
    }

    /// The roll that `step` makes before it tests its rows.
    pub fn get_roll<'m>(&self, model: &'m RuleModel, step: StepId) -> Option<&'m Term> {
        let StepKind::Resolve(table) = self.steps[step].kind else { return None };
        model.tables[table].roll.as_ref().map(|roll| &roll.term)
    }

    /// The values that are live once `step` has made its roll.
    pub fn compute_values_after_roll(&self, model: &RuleModel, step: StepId) -> ValueSet {
        let mut values = ValueSet::default();
        for row in self.list_rows(model, step) {
            values = row
                .iter_range_tests()
                .fold(values, |set, test| set.union(ValueSet::from_term(&Term::RollValue(test.value_index))));
            values = row.when.as_ref().map_or(values, |when| values.union(ValueSet::from_term(&when.term)));
        }
        for block in &self.steps[step].blocks {
            let mut live =
                block.successors.iter().fold(ValueSet::default(), |set, &next| set.union(self.steps[next].live_values));
            for effect in block.effects.iter().rev() {
                if let Action::SetLocal(index) = effect.action {
                    live.locals &= !(1 << index);
                }
                live = live.union(ValueSet::from_term(&effect.operand.term));
            }
            values = values.union(live);
        }
        values
    }

    /// Iterates liveness to its least fixed point.
    fn analyze_values(&mut self, model: &RuleModel) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for step in (0..self.steps.len()).rev() {
                let mut values = self.compute_values_after_roll(model, step);
                if let Some(roll) = self.get_roll(model, step) {
                    values = ValueSet { roll_values: 0, ..values }.union(ValueSet::from_term(roll));
                }
                has_changed |= std::mem::replace(&mut self.steps[step].live_values, values) != values;
            }
        }
        for step in 0..self.steps.len() {
            let conditions = self.list_rows(model, step).iter().flat_map(|row| &row.when).map(|when| &when.term);
            self.steps[step].has_dice |= conditions.chain(self.get_roll(model, step)).any(Term::has_dice);
        }
    }

    /// Clears `can_loop` from each step whose successors have all been cleared, as in a topological sort.
    fn analyze_loops(&mut self) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for step in (0..self.steps.len()).rev() {
                let mut successors = self.steps[step].blocks.iter().flat_map(|block| &block.successors);
                let can_loop = successors.any(|&next| self.steps[next].can_loop);
                has_changed |= std::mem::replace(&mut self.steps[step].can_loop, can_loop) != can_loop;
            }
        }
    }

    /// For each table, finds the most times that each step can lead to it, saturating at 2.
    fn analyze_repeats(&mut self) {
        let callers: Vec<StepId> =
            (0..self.steps.len()).rev().filter(|&step| self.steps[step].kind != StepKind::Effects).collect();
        for &target in &callers {
            if !matches!(self.steps[target].kind, StepKind::Resolve(_)) {
                continue;
            }
            let mut counts = vec![0_usize; self.steps.len()];
            let sum_counts = |steps: &[StepId], counts: &[usize]| steps.iter().map(|&step| counts[step]).sum::<usize>();
            let mut has_changed = true;
            while std::mem::take(&mut has_changed) {
                for &step in &callers {
                    let later_count =
                        self.steps[step].blocks.iter().map(|block| sum_counts(&block.successors, &counts)).max();
                    let count = (usize::from(step == target) + later_count.unwrap_or(0)).min(2);
                    has_changed |= std::mem::replace(&mut counts[step], count) != count;
                }
            }
            self.steps[target].can_repeat = sum_counts(&self.casting, &counts) > 1;
        }
    }
}
