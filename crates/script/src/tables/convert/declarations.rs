//! Prints `keys`, `tallies`, `start` and the rests.

use itertools::Itertools;
use spellodds_core::rules::KeyValue;

use super::ScriptPrinter;
use super::expression::Precedence;
use super::helpers::{Helper, format_stored_counter};
use super::writer::{format_field, format_map_key, quote_text};
use crate::runtime::call::CallKind;
use crate::tables::model::Annotations;
use crate::tables::term::Term;

/// Wraps `value` in a map, as its `field`, if it has a label or help.
fn annotate(field: &str, value: String, annotations: &Annotations) -> String {
    let entries = [("label", &annotations.label), ("help", &annotations.help)];
    let entries =
        entries.iter().filter_map(|(name, text)| Some(format!(", {name}: {}", quote_text(text.as_ref()?)))).join("");
    if entries.is_empty() { value } else { format!("#{{ {field}: {value}{entries} }}") }
}

impl ScriptPrinter<'_> {
    pub(super) fn print_keys(&mut self) {
        if self.model.keys.is_empty() {
            return;
        }
        self.code.open_function("", "keys()");
        self.code.open("#{");
        for table in self.model.keys.iter().map(|declaration| declaration.key.split_path().0).unique() {
            self.code.open(format!("{}: #{{", format_map_key(table)));
            for declaration in self.model.keys.iter().filter(|declaration| declaration.key.split_path().0 == table) {
                let default = match &declaration.default {
                    // A script's key takes its kind from its default, so the canonical `1d6` is kept from becoming `d6`.
                    value @ (KeyValue::Dice(_) | KeyValue::Text(_)) => quote_text(&value.to_string()),
                    value => value.to_string(),
                };
                let name = format_map_key(declaration.key.split_path().1);
                self.code.write(format!("{name}: {},", annotate("value", default, &declaration.annotations)));
            }
            self.code.close("},");
        }
        self.code.close("}");
        self.code.close("}");
    }

    pub(super) fn print_tallies(&mut self) {
        let used = self.model.tallies.iter().skip(1).filter(|declaration| declaration.info.description.is_some());
        let mut entries =
            used.map(|declaration| annotate("name", quote_text(&declaration.info.name), &declaration.annotations));
        self.code.open_function("", "tallies()");
        self.code.write(format!("[{}]", entries.join(", ")));
        self.code.close("}");
    }

    /// Prints `value` clamped to the bounds of `counter`.
    pub(super) fn format_clamped(&mut self, counter: usize, value: &Term) -> String {
        let counter = &self.model.counters[counter];
        let min = counter.min.as_ref().map_or(&Term::Integer(0), |min| &min.term);
        let code = match (value, min) {
            (Term::Integer(value), Term::Integer(min)) => value.max(min).to_string(),
            _ => format!(
                "max({}, {})",
                self.format_integer(min, Precedence::Any),
                self.format_integer(value, Precedence::Any)
            ),
        };
        match &counter.max {
            Some(max) => format!("min({}, {code})", self.format_integer(&max.term, Precedence::Any)),
            None => code,
        }
    }

    fn format_start(&mut self, counter: usize) -> String {
        self.format_clamped(
            counter,
            self.model.counters[counter].start.as_ref().map_or(&Term::Integer(0), |start| &start.term),
        )
    }

    pub(super) fn list_per_spell_counters(&self) -> Vec<usize> {
        self.model.counters.iter().positions(|counter| counter.is_per_spell).collect()
    }

    pub(super) fn print_start(&mut self) {
        self.code.open_function("", "start(s)");
        self.code.open("let state = #{");
        for (index, counter) in self.model.counters.iter().enumerate() {
            let start = self.format_start(index);
            self.code.write(format!("{}: {start},", format_map_key(&counter.name)));
        }
        for (field, value) in self.list_casting_fields() {
            self.code.write(format!("{}: {value},", format_map_key(&field)));
        }
        self.code.close("};");
        let per_spell_counters = self.list_per_spell_counters();
        if !per_spell_counters.is_empty() {
            self.helpers.insert(Helper::SwapSpell);
            self.code.open("for (spell, index) in s.spells {");
            self.spell_table = "spell";
            for counter in per_spell_counters {
                let start = self.format_start(counter);
                self.code.write(format!(
                    "if index > 0 {{ {} = {start}; }}",
                    format_stored_counter(&self.model.counters[counter].name)
                ));
            }
            self.spell_table = "s.spell";
            self.code.close("}");
        }
        self.code.write("state");
        self.code.close("}");
    }

    /// Each new value is computed before any is stored. A counter that all spells share reads none of a spell's own,
    /// so the shared ones are stored last.
    pub(super) fn print_rests(&mut self) {
        for kind in [CallKind::ShortRest, CallKind::LongRest] {
            let resting = self.model.counters.iter().positions(|counter| counter.get_rest(kind).is_some());
            let (per_spell, shared): (Vec<usize>, Vec<usize>) =
                resting.partition(|&index| self.model.counters[index].is_per_spell);
            if per_spell.is_empty() && shared.is_empty() {
                continue;
            }
            self.code.open_function("", &format!("{}(state, s)", kind.function_name()));
            if !per_spell.is_empty() {
                self.code.open("for (spell, index) in s.spells {");
                self.code.write("state = swap_spell(state, index);");
                self.spell_table = "spell";
                self.print_rest_assignments(kind, &per_spell);
                self.spell_table = "s.spell";
                self.code.write("state = swap_spell(state, index);");
                self.code.close("}");
            }
            self.print_rest_assignments(kind, &shared);
            self.code.write("state");
            self.code.close("}");
        }
    }

    fn print_rest_assignments(&mut self, kind: CallKind, counters: &[usize]) {
        let mut assignments = Vec::new();
        for &index in counters {
            let counter = &self.model.counters[index];
            let mut value =
                counter.get_rest(kind).map(|rest| self.format_clamped(index, &rest.term)).unwrap_or_default();
            if counters.len() > 1 {
                self.code.write(format!("let rested_{index} = {value};"));
                value = format!("rested_{index}");
            }
            assignments.push(format!("{} = {value};", format_field("state", &counter.name)));
        }
        assignments.into_iter().for_each(|assignment| self.code.write(assignment));
    }
}
