//! Lists the decisions that a policy reaches, with their probabilities.

use std::collections::BTreeMap;

use crate::chain::{Chain, ChainEvent, Edge, NodeId, PolicyTable};
use crate::exact::visit_choices;

/// The option that the player takes in one event, for given gauges and roll results.
#[derive(Clone, Copy, Debug)]
pub struct Decision<'a> {
    /// The index of the event in the plan.
    pub event_index: usize,
    /// The tracked gauges at the start of the call of the rules.
    pub gauges: &'a [i64],
    /// The roll results and options taken since then.
    pub roll_results: &'a [i64],
    /// The option taken. `None` if all options have the same effect, as when the spell cannot be cast.
    pub choice: Option<&'a str>,
    /// The probability of reaching this decision.
    pub chance: f64,
}

/// A decision's gauges, roll results and option.
type DecisionKey<'a> = (&'a [i64], &'a [i64], Option<&'a str>);

/// Calls `visit` with each decision of `policy`. States with equal gauges, roll results and option are one decision.
pub fn visit_policy(chain: &Chain, events: &[ChainEvent], policy: &PolicyTable, mut visit: impl FnMut(Decision<'_>)) {
    visit_choices(chain, events, policy, |event_index, reached| {
        let stage = chain.stage(events[event_index]);
        let mut probabilities: BTreeMap<DecisionKey<'_>, f64> = BTreeMap::new();
        for &(node, probability) in reached {
            let Some(choice) = &chain.choices[node] else { continue };
            let option = &choice.options[policy.get_edge(event_index, stage, node).index()];
            let option = (!are_options_equivalent(chain, node)).then_some(option.as_str());
            *probabilities.entry((&choice.gauges, &choice.roll_results, option)).or_default() += probability;
        }
        for ((gauges, roll_results, choice), chance) in probabilities {
            visit(Decision { event_index, gauges, roll_results, choice, chance });
        }
    });
}

fn are_options_equivalent(chain: &Chain, choice_point: NodeId) -> bool {
    let get_effect = |edge: &Edge| edge.node().map(|node| (chain.graph.nodes[node].pmf, chain.graph.edges_of(node)));
    chain.graph.edges_of(choice_point).windows(2).all(|pair| get_effect(&pair[0]) == get_effect(&pair[1]))
}
