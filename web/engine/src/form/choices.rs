//! What a query can ask about a scenario: its tallies, their measures, and the keys that can be varied.

use itertools::Itertools;
use serde::Serialize;
use spellodds::rules::{
    ATTEMPTS, BACKLASH, DOOM, EXHAUSTION, KeyKind, Manual, SCORECARD, SUCCESS, Tally, format_spell_key_path,
};
use spellodds::scenario::{Draft, KeyPath, Scenario};
use spellodds::study::{GridAxis, Measure};
use spellodds_core::text::capitalize;
use tsify::Tsify;

use super::field::{FormField, Widget, get_slider_range};
use super::sections::FormSection;
use super::select_option::SelectOption;
use crate::files::toml_edits::TomlEdit;

/// An integer key with more usual values than this, such as a DC, is the likeliest one to be tuned.
const MAX_COARSE_VALUE_COUNT: usize = 12;

#[derive(Debug, Default, Serialize, Tsify)]
pub struct QueryChoices {
    pub tallies: Vec<SelectOption>,
    /// The tally that best shows the cost of casting.
    main_cost: String,
    /// Grouped by tally, with each tally's default measure first.
    pub measures: Vec<MeasureChoice>,
    /// In form order, except that the likeliest choice is first.
    pub variables: Vec<VariableChoice>,
    /// The causes of Doom.
    causes: Vec<SelectOption>,
    /// The scenario's `[measures]`.
    questions: Vec<NamedQuestion>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct NamedQuestion {
    name: String,
    label: String,
    description: String,
    /// The edit that removes it from the scenario.
    removal: TomlEdit,
}

#[derive(Debug, Serialize, Tsify)]
pub struct MeasureChoice {
    pub value: String,
    label: String,
    group: String,
    /// A target in the right unit.
    pub example: &'static str,
    supports_best_play: bool,
    /// Whether more is better, so that a limit on it starts as a lower bound.
    is_benefit: bool,
}

#[derive(Debug, Serialize, Tsify)]
pub struct VariableChoice {
    pub value: String,
    label: String,
    group: String,
    default_values: String,
    /// Lower is likelier to be chosen.
    #[serde(skip)]
    rank: (bool, bool, bool),
}

impl QueryChoices {
    /// Without a `scenario`, every tally of the system is offered.
    pub fn new(draft: &Draft, scenario: Option<&Scenario>, sections: &[FormSection]) -> Self {
        let manual = &draft.system.manual;
        let active_tallies = scenario.map_or_else(|| manual.all_tallies(), Scenario::tallies);
        let tallies: Vec<Tally> = active_tallies.iter().sorted_by_key(|&tally| tally == ATTEMPTS).collect();
        let main_cost =
            if active_tallies.contains(manual.main_cost) { Some(&manual.main_cost) } else { tallies.first() };
        let infos = tallies.iter().map(|tally| &manual.tallies[tally.index()]);
        let mut measures =
            tallies.iter().flat_map(|&tally| list_measures(manual, tally, active_tallies.contains(DOOM))).collect_vec();
        measures.extend(list_spell_measures(draft, &tallies));
        // The form reports an invalid one.
        let named_measures = Measure::list_named(manual).unwrap_or_default();
        measures.extend(named_measures.iter().map(|measure| describe_measure(measure, "Your questions".into(), false)));
        let causes = Measure::list_causes(manual).into_iter();
        QueryChoices {
            causes: causes.map(|(cause, _)| SelectOption::new(&cause.name, capitalize(&cause.label), "")).collect(),
            questions: named_measures.iter().map(describe_question).collect(),
            main_cost: main_cost.map(|&tally| manual.tally_name(tally).into()).unwrap_or_default(),
            measures,
            tallies: infos
                .map(|info| {
                    SelectOption::new(
                        &info.name,
                        capitalize(&info.label),
                        info.nonempty_description().unwrap_or_default(),
                    )
                })
                .collect(),
            variables: list_variables(draft, scenario, sections),
        }
    }
}

fn describe_question(measure: &Measure) -> NamedQuestion {
    let name = measure.to_identifier();
    NamedQuestion {
        label: capitalize(&measure.to_string()),
        description: format!("{}.", capitalize(&measure.describe())),
        removal: TomlEdit::remove_key(&format!("measures.{name}")),
        name,
    }
}

fn list_measures(manual: &Manual, tally: Tally, has_doom: bool) -> Vec<MeasureChoice> {
    let mut statistics = vec!["chance", "per_casting", "mean"];
    if !SCORECARD.contains(&tally) {
        statistics.extend(["p50", "p95"]);
    }
    if has_doom && tally < DOOM {
        statistics.push("before_doom");
    }
    let mut choices = Vec::new();
    for statistic in statistics {
        let Ok(measure) = Measure::new(manual, &format!("{}.{statistic}", manual.tally_name(tally))) else { continue };
        let choice = describe_measure(&measure, capitalize(&measure.label), ["chance", "mean"].contains(&statistic));
        let index = if measure == Measure::from_tally(manual, tally) { 0 } else { choices.len() };
        choices.insert(index, choice);
    }
    choices
}

/// With several spells, lists the measures of each one alone.
fn list_spell_measures(draft: &Draft, tallies: &[Tally]) -> Vec<MeasureChoice> {
    let manual = &draft.system.manual;
    let spell_tallies = [SUCCESS, BACKLASH, EXHAUSTION].into_iter().filter(|tally| tallies.contains(tally));
    let mut choices = Vec::new();
    for (name, tally) in draft.settings.spell_names().into_iter().cartesian_product(spell_tallies) {
        let id = format_spell_key_path(name, &format!("{}.per_casting", manual.tally_name(tally)));
        let measure = Measure::new(manual, &id).and_then(|measure| measure.resolve_spell(&draft.settings));
        choices.extend(measure.map(|measure| describe_measure(&measure, name.into(), false)));
    }
    choices
}

fn describe_measure(measure: &Measure, group: String, supports_best_play: bool) -> MeasureChoice {
    let is_benefit = measure.is_statistic_of(SUCCESS);
    let example = match measure.is_rate() {
        true if is_benefit => "65%",
        true => "10%",
        false => "5",
    };
    MeasureChoice {
        value: measure.to_identifier(),
        label: capitalize(&measure.to_string()),
        group,
        example,
        supports_best_play,
        is_benefit,
    }
}

fn list_variables(draft: &Draft, scenario: Option<&Scenario>, sections: &[FormSection]) -> Vec<VariableChoice> {
    let mut variables = Vec::new();
    for section in sections {
        let fields = section.fields.iter().flat_map(FormField::flatten);
        variables.extend(fields.filter_map(|field| describe_variable(draft, scenario, section, field)));
    }
    if let Some(best_index) = variables.iter().position_min_by_key(|variable| variable.rank) {
        variables[..=best_index].rotate_right(1);
    }
    variables
}

/// Returns `None` if the field's key cannot be varied, or would have no effect.
fn describe_variable(
    draft: &Draft,
    scenario: Option<&Scenario>,
    section: &FormSection,
    field: &FormField,
) -> Option<VariableChoice> {
    let address = KeyPath::new(draft.settings.keys(), &field.address).ok()?;
    if scenario.is_some_and(|scenario| scenario.explain_no_effect(&address).is_some()) {
        return None;
    }
    let key = address.key();
    // A list has a slider only if one number can stand for it.
    if matches!(key.kind, KeyKind::List(..)) && !matches!(field.widget, Widget::Text { slider: Some(_), .. }) {
        return None;
    }
    let axis = GridAxis::new(&draft.settings, &field.address).ok()?;
    let range = format!("{}..{}", axis.values.first()?, axis.values.last()?);
    let default_values = match &key.kind {
        KeyKind::Integer(_) | KeyKind::List(..) | KeyKind::ScalarOrList(..) => range,
        KeyKind::Chance => format!("{range}:1%"),
        KeyKind::Decimal => format!("{range}:{}", axis.values.get(1)?),
        _ => axis.values.iter().join(","),
    };
    // With several spells, each of them and the shared table all have a key of this name.
    let is_per_spell = !draft.settings.spell_names().is_empty() && key.split_path().0 == "spell";
    let label = if is_per_spell {
        format!("{}: {}", section.title, field.label)
    } else if address.is_element() {
        capitalize(address.label())
    } else {
        field.label.clone()
    };
    let is_main = key.main && if is_per_spell { field.is_main } else { !address.is_element() };
    let is_fine_grained = matches!(&key.kind, KeyKind::Integer(valid_range)
        if get_slider_range(key, valid_range).is_some_and(|range| range.count() > MAX_COARSE_VALUE_COUNT));
    let rank = (!is_main, !is_fine_grained, key.typical_range.is_none());
    Some(VariableChoice { value: field.address.clone(), label, group: section.title.clone(), default_values, rank })
}
