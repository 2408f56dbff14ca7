//! A key, counter, table or tally that nothing uses.

use spellodds_core::rules::ErrorList;

use crate::tables::model::{Action, CAST_INDEX, Counter, RuleModel, iter_callees};
use crate::tables::term::Term;

pub fn check(model: &RuleModel, errors: &mut ErrorList) {
    let mut used_keys = vec![false; model.keys.len()];
    let mut used_counters = vec![false; model.counters.len()];
    let counter_expressions = model.counters.iter().enumerate().flat_map(|(index, counter)| {
        let constants = Counter::list_constants(counter).map(|(_, expression)| expression);
        constants.chain(counter.iter_rests()).map(move |expression| (Some(index), expression))
    });
    for (owner, expression) in
        model.iter_casting_expressions().map(|expression| (None, expression)).chain(counter_expressions)
    {
        for term in expression.term.list_subterms() {
            match *term {
                Term::Key(key) | Term::DiceKey(key) | Term::Choice { key, .. } => used_keys[key] = true,
                Term::Counter(counter) if owner != Some(counter) => used_counters[counter] = true,
                _ => {}
            }
        }
    }
    for effect in model.iter_effects() {
        if let Action::SetCounter(counter) = effect.action {
            used_counters[counter] = true;
        }
    }

    for (declaration, _) in model.keys.iter().zip(used_keys).filter(|(_, is_used)| !is_used) {
        let advice = format!("write `{}` in an expression, or remove the key", declaration.key.split_path().1);
        errors.push(declaration.cell.create_error("nothing uses it").with_advice(advice));
    }
    for (counter, _) in model.counters.iter().zip(used_counters).filter(|(_, is_used)| !is_used) {
        let advice = format!("change it in an effect, as in `{} += 1`, or remove it", counter.name);
        errors.push(counter.cell.create_error("nothing uses it").with_advice(advice));
    }
    let roots = model.after.iter().flat_map(|row| iter_callees(&row.effects)).chain([CAST_INDEX]);
    for (table, _) in model.tables.iter().zip(model.find_reachable_tables(roots)).filter(|(_, is_used)| !is_used) {
        let advice = format!("write `roll {}` in a row that a casting comes to, or remove the table", table.name);
        errors.push(table.cell.create_error("nothing uses this table").with_advice(advice));
    }
    for declaration in model.tallies.iter().filter(|declaration| declaration.info.description.is_none()) {
        if let Some(cell) = &declaration.cell {
            let name = &declaration.info.name;
            let error = cell.create_error(format!("no effect adds to the tally `{name}`"));
            errors.push(error.with_advice(format!("write `{name}` or `{name} += …` in a `do`, or remove it")));
        }
    }
}
