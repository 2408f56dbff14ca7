//! The functions that need a call context: dice, choices, tallies, narration and control signals.

use std::borrow::Cow;

use rhai::{Array, Dynamic, Engine};
use scoped_tls_hkt::scoped_thread_local;

use super::convert::{OwnedOperand, RhaiResult, raise, read_integer};
use crate::runtime::call::{
    BAND_START_PARAMETER, CallContext, ControlSignal, DICE_COUNT_PARAMETER, DiceRequest, SIDE_COUNT_PARAMETER,
    TALLY_AMOUNT_PARAMETER, TallySite, find_tally,
};
use crate::runtime::error::{Interrupt, RuntimeError, SourceOffset};
use crate::runtime::faces::{get_face_roll, parse_statistic};
use crate::runtime::operators::Operand;

/// Erases the lifetime of a [`CallContext`], since the engine's functions must be `'static`.
trait ErasedContext {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut CallContext<'_>));
}

impl ErasedContext for CallContext<'_> {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut CallContext<'_>)) {
        borrower(self);
    }
}

scoped_thread_local!(static mut CONTEXT: for<'a> &'a mut (dyn ErasedContext + 'a));

/// Makes `context` the current one while `run_script` runs.
pub fn with_call_context<T>(context: &mut CallContext<'_>, run_script: impl FnOnce() -> T) -> T {
    CONTEXT.set(context, run_script)
}

/// Returns `None` outside `cast` and the rests.
pub fn try_use_context<T>(mut action: impl FnMut(&mut CallContext<'_>) -> T) -> Option<T> {
    let mut result = None;
    if CONTEXT.is_set() {
        CONTEXT.with(|context| context.lend(&mut |context| result = Some(action(context))));
    }
    result
}

fn use_context<T>(action: impl FnMut(&mut CallContext<'_>) -> Result<T, Interrupt>) -> RhaiResult<T> {
    let no_context = || Err("dice and tallies can be used only in `cast` and the rests; move this call there".into());
    try_use_context(action).unwrap_or_else(no_context).map_err(raise)
}

pub fn has_tail_result() -> bool {
    try_use_context(|context| context.has_tail_result()) == Some(true)
}

fn resolve_scalar(request: Result<DiceRequest<'_>, RuntimeError>) -> RhaiResult<i64> {
    let request = request.map_err(raise)?;
    use_context(|context| Ok(context.resolve(&request)?[0]))
}

fn resolve_list(request: Result<DiceRequest<'_>, RuntimeError>) -> RhaiResult<Array> {
    let request = request.map_err(raise)?;
    use_context(|context| Ok(context.resolve(&request)?.iter().copied().map(Dynamic::from).collect()))
}

fn roll_die(sides: Dynamic) -> RhaiResult<i64> {
    resolve_scalar(DiceRequest::die(read_integer(&sides, SIDE_COUNT_PARAMETER)?))
}

fn roll_notation(dice: Dynamic) -> RhaiResult<i64> {
    match OwnedOperand::new(&dice).as_operand() {
        Operand::Text(text) => resolve_scalar(text.to_roll().map(|roll| DiceRequest::Roll(Cow::Owned(roll)))),
        operand => operand.to_integer("the argument of `roll`, if it is not dice in quotes,").map_err(raise),
    }
}

fn roll_faces(dice: Dynamic, names: Dynamic) -> RhaiResult<Array> {
    const USAGE: &str = r#"`roll_faces` takes dice and a list of names, as in roll_faces("3d6", ["matches"])"#;
    let names = names.into_array().or(Err(USAGE))?;
    let statistics: Result<Vec<_>, _> = names.iter().map(|name| parse_statistic(&name.to_string())).collect();
    let statistics = statistics.map_err(|message| raise(RuntimeError::from(message)))?;
    match OwnedOperand::new(&dice).as_operand() {
        Operand::Text(text) => resolve_list(get_face_roll(text, &statistics).map(DiceRequest::Faces)),
        _ => Err(USAGE.into()),
    }
}

fn set_cause(label: Dynamic) -> RhaiResult<()> {
    use_context(|context| Ok(context.set_cause(&label.to_string())?))
}

fn roll_pool(count: Dynamic, sides: Dynamic) -> RhaiResult<Array> {
    resolve_list(DiceRequest::pool(
        read_integer(&count, DICE_COUNT_PARAMETER)?,
        read_integer(&sides, SIDE_COUNT_PARAMETER)?,
    ))
}

fn roll_bands(count: Dynamic, sides: Dynamic, band_starts: Dynamic) -> RhaiResult<Array> {
    let count = read_integer(&count, DICE_COUNT_PARAMETER)?;
    let sides = read_integer(&sides, SIDE_COUNT_PARAMETER)?;
    let band_starts = band_starts.into_array().or(Err("`bands` takes a list of lowest faces, such as [1, 2, 7]"))?;
    let band_starts = band_starts.iter().map(|face| read_integer(face, BAND_START_PARAMETER));
    resolve_list(DiceRequest::bands(count, sides, &band_starts.collect::<RhaiResult<Vec<i64>>>()?))
}

fn roll_chance(chance: Dynamic) -> RhaiResult<bool> {
    Ok(resolve_scalar(DiceRequest::chance(OwnedOperand::new(&chance).as_operand()))? == 1)
}

fn choose_option(options: Dynamic) -> RhaiResult<Dynamic> {
    let options = match options.into_array() {
        Ok(options) if options.iter().all(|option| option.is_string() || option.is_int()) => options,
        _ => return Err(r#"`choose` takes a list of words or integers, such as ["push", "stop"]"#.into()),
    };
    use_context(|context| {
        let index = context.choose(options.len(), || options.iter().map(Dynamic::to_string).collect())?;
        context.narrate(&format!("The player chooses: {}", options[index]));
        Ok(options[index].clone())
    })
}

pub fn add_to_tally(name: &Dynamic, amount: &Dynamic, site: TallySite) -> RhaiResult<()> {
    let name = name.as_immutable_string_ref().or(Err(r#"a tally's name comes first, as in tally("damage", 3)"#))?;
    use_context(|context| {
        let tally = find_tally(context.manual, &name)?;
        let amount = OwnedOperand::new(amount).as_operand().to_integer(TALLY_AMOUNT_PARAMETER)?;
        Ok(context.add_to_tally(tally, amount, site)?)
    })
}

fn narrate(message: Dynamic) -> RhaiResult<()> {
    use_context(|context| {
        context.narrate(&message.to_string());
        Ok(())
    })
}

pub fn register(engine: &mut Engine) {
    // A direct call of `tally` is instrumented with its own site. These serve function pointers.
    let indirect_site = TallySite { offset: SourceOffset::default(), counts_skips: false };
    engine
        .register_fn("die", roll_die)
        .register_fn("roll", roll_notation)
        .register_fn("roll_faces", roll_faces)
        .register_fn("cause", set_cause)
        .register_fn("pool", roll_pool)
        .register_fn("bands", roll_bands)
        .register_fn("chance", roll_chance)
        .register_fn("choose", choose_option)
        .register_fn("tally", move |name: Dynamic, amount: Dynamic| add_to_tally(&name, &amount, indirect_site))
        .register_fn("tally", move |name: Dynamic| add_to_tally(&name, &Dynamic::ONE, indirect_site))
        .register_fn("say", narrate);
    for signal in ControlSignal::ALL {
        engine.register_fn(signal.function_name(), move || {
            use_context(|context| {
                context.raise_signal(signal);
                Ok(())
            })
        });
    }
}
