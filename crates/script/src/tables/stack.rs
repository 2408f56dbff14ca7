//! The steps of a casting that have yet to run, as a run-length encoded stack.

use smallvec::SmallVec;

use super::flow::StepId;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StepStack {
    frames: Vec<(Frame, u32)>,
    len: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub step: StepId,
    /// The calling row's roll values that are live at `step`, in order of index.
    pub roll_values: SmallVec<i64, 2>,
}

impl StepStack {
    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn push(&mut self, frame: Frame) {
        self.len += 1;
        match self.frames.last_mut() {
            Some((top, repeat_count)) if *top == frame => *repeat_count += 1,
            _ => self.frames.push((frame, 1)),
        }
    }

    pub fn pop(&mut self) -> Option<Frame> {
        let (top, repeat_count) = self.frames.last_mut()?;
        self.len -= 1;
        *repeat_count -= 1;
        if *repeat_count > 0 { Some(top.clone()) } else { self.frames.pop().map(|(frame, _)| frame) }
    }

    /// Counts the waiting steps for which `predicate` holds.
    pub fn count_steps(&self, predicate: impl Fn(StepId) -> bool) -> u32 {
        self.frames.iter().filter(|(frame, _)| predicate(frame.step)).map(|(_, repeat_count)| repeat_count).sum()
    }

    /// Iterates over the distinct frames' steps, from the next to run.
    pub fn iter_steps(&self) -> impl Iterator<Item = StepId> {
        self.frames.iter().rev().map(|(frame, _)| frame.step)
    }
}
