//! The functions that a converted script needs for what scripts have no built-in for.

use super::ScriptPrinter;
use super::writer::{format_field, quote_text};
use crate::runtime::state::SPELL_FIELD_INFIX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    ChooseBetween,
    FindChoice,
    Stack,
    SwapSpell,
}

const CHOOSE_BETWEEN: &str = "\
// The player picks an integer from `first` to `last`.
fn choose_between(first, last) {
    let options = [];
    for offset in 0..=abs(last - first) {
        options.push(if last < first { first - offset } else { first + offset });
    }
    choose(options)
}";

const FIND_CHOICE: &str = "\
// The index of `word` in `choices`.
fn find_choice(word, choices) {
    for (choice, index) in choices {
        if choice == word { return index; }
    }
    throw `${word} is not one of ${choices}`;
}";

const STACK: &str = "\
// Makes a step wait, with the values of the roll that it reads. Equal entries are stored once, with a count.
fn push_step(state, values) {
    let top = `_${state.__depth}`;
    let is_repeat = state.__depth > 0;
    for (value, index) in values {
        is_repeat = is_repeat && state[`${top}_${index}`] == value;
    }
    if is_repeat {
        state[top] += 1;
        return state;
    }
    state.__depth += 1;
    state[`_${state.__depth}`] = 1;
    for (value, index) in values {
        state[`_${state.__depth}_${index}`] = value;
    }
    state
}

// Makes the last waiting step the next to run.
fn pop_step(state, fields) {
    let top = `_${state.__depth}`;
    state[top] -= 1;
    for (field, index) in fields {
        state[field] = state[`${top}_${index}`];
        if state[top] == 0 { state.remove(`${top}_${index}`); }
    }
    if state[top] == 0 {
        state.remove(top);
        state.__depth -= 1;
    }
    state
}";

impl ScriptPrinter<'_> {
    pub(super) fn print_helpers(&mut self) {
        for helper in std::mem::take(&mut self.helpers) {
            match helper {
                Helper::ChooseBetween => self.code.append_paragraph(CHOOSE_BETWEEN),
                Helper::FindChoice => self.code.append_paragraph(FIND_CHOICE),
                Helper::Stack => self.code.append_paragraph(STACK),
                Helper::SwapSpell => self.print_swap_spell(),
            }
        }
    }

    fn print_swap_spell(&mut self) {
        let comment = "Exchanges the first spell's own counters with those of spell `index`.";
        self.code.open_function(comment, "swap_spell(state, index)");
        self.code.write("if index == 0 { return state; }");
        for (index, counter) in self.model.counters.iter().enumerate().filter(|(_, counter)| counter.is_per_spell) {
            let field = format_field("state", &counter.name);
            let stored = format_stored_counter(&counter.name);
            self.code.write(format!("let first_{index} = {field};"));
            self.code.write(format!("{field} = {stored};"));
            self.code.write(format!("{stored} = first_{index};"));
        }
        self.code.write("state");
        self.code.close("}");
    }
}

/// The field that holds the counter `name` of the spell `index`, unless that is the first spell.
pub fn format_stored_counter(name: &str) -> String {
    format!("state[{} + index]", quote_text(&format!("{name}{SPELL_FIELD_INFIX}")))
}
