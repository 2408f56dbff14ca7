//! A monitor as a lazy DFA: its states are numbered, and each transition is computed once, when it is first taken.

use rustc_hash::FxHashMap;

use super::monitor::{Checkpoint, Monitor, MonitorOutputs, MonitorState, MonitorStatus};
use crate::chain::Interner;
use crate::id::define_id;

define_id! {
    /// An interned [`MonitorState`].
    MonitorStateId
}
define_id! {
    /// An interned list of amounts, one for each input of the monitor.
    SymbolId
}

impl SymbolId {
    /// Every amount is 0.
    pub const EMPTY: Self = SymbolId::new(0);
}

/// The position of one trial in the automaton, with what it has emitted.
#[derive(Clone, Copy)]
pub struct MonitorCursor {
    pub state: MonitorStateId,
    pub status: MonitorStatus,
    pub outputs: MonitorOutputs,
}

impl MonitorCursor {
    pub const START: Self = MonitorCursor::at(MonitorStateId::new(0));

    pub const fn at(state: MonitorStateId) -> Self {
        MonitorCursor { state, status: MonitorStatus::Running, outputs: [0; _] }
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.status == MonitorStatus::Running
    }
}

pub struct LazyAutomaton<'a> {
    monitor: &'a Monitor,
    states: Interner<MonitorState>,
    symbols: Interner<Box<[u32]>>,
    /// Keyed by a state, the symbol that is read and the checkpoint that follows it.
    transitions: FxHashMap<(MonitorStateId, SymbolId, Option<Checkpoint>), MonitorCursor>,
}

impl<'a> LazyAutomaton<'a> {
    pub fn new(monitor: &'a Monitor) -> Self {
        LazyAutomaton {
            monitor,
            states: Interner::from_iter([monitor.create_initial_state()]),
            symbols: Interner::from_iter([vec![0; monitor.inputs().len()].into()]),
            transitions: FxHashMap::default(),
        }
    }

    pub fn state(&self, id: MonitorStateId) -> &MonitorState {
        &self.states[id.index()]
    }

    pub fn transition_count(&self) -> usize {
        self.transitions.len()
    }

    /// Interns `amounts`, each of which must be at most its input's cap.
    #[inline]
    pub fn intern_symbol(&mut self, amounts: &[u32]) -> SymbolId {
        let known_index = self.symbols.get_index_of(amounts);
        SymbolId::new(known_index.unwrap_or_else(|| self.symbols.insert_full(amounts.into()).0))
    }

    /// Moves `cursor` over `symbol`, and then over `checkpoint`, unless it has stopped running.
    #[inline]
    pub fn advance(&mut self, cursor: &mut MonitorCursor, symbol: SymbolId, checkpoint: Option<Checkpoint>) {
        if !cursor.is_running() || symbol == SymbolId::EMPTY && checkpoint.is_none() {
            return;
        }
        let transition = match self.transitions.get(&(cursor.state, symbol, checkpoint)) {
            Some(&transition) => transition,
            None => self.add_transition(cursor.state, symbol, checkpoint),
        };
        let outputs = std::array::from_fn(|index| cursor.outputs[index] + transition.outputs[index]);
        *cursor = MonitorCursor { outputs, ..transition };
    }

    #[cold]
    fn add_transition(
        &mut self,
        from: MonitorStateId,
        symbol: SymbolId,
        checkpoint: Option<Checkpoint>,
    ) -> MonitorCursor {
        let mut state = self.states[from.index()].clone();
        let mut outputs = MonitorOutputs::default();
        let mut status = self.monitor.read_amounts(&mut state, &self.symbols[symbol.index()], &mut outputs);
        if let (MonitorStatus::Running, Some(checkpoint)) = (status, checkpoint) {
            status = self.monitor.read_checkpoint(&mut state, checkpoint, &mut outputs);
        }
        let transition =
            MonitorCursor { state: MonitorStateId::new(self.states.insert_full(state).0), status, outputs };
        self.transitions.insert((from, symbol, checkpoint), transition);
        transition
    }
}
