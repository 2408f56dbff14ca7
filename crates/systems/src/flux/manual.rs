//! Flux's keys, tallies and rulings.

use spellodds_core::rules::{Gauge, Key, KeyKind, KeyValue, Manual, SystemKind, TallyInfo};

use super::{FluxResult, Mishap};
use crate::macros::{Keyword, causes, tallies};

causes! {
    BY_CHAIN = "chain": "a chained spell",
    BY_CASTING = "casting": "a planned casting",
}

tallies! {
    DICE: "[dice] of the planned spells",
    SUM: "[sum] of the planned spells",
    FORGOTTEN "spells forgotten": "a spell is forgotten",
    MISHAPS "Mishaps": "Mishaps of any kind",
    FATIGUE_ROUNDS "rounds of fatigue": "rounds of fatigue",
    DAMAGE: "damage from Mishaps",
    FLARES: "an arcane flare",
    CREATURE_ROUNDS "rounds as a creature": "rounds spent as a small creature",
    RETARGETED: "a spell takes another target",
    CHAINED "chained spells": "a spell is cast by a chain",
    ANIMATED "Animate Spells": "an Animate Spell is summoned",
    ANIMATE_LEVELS "levels of Animate Spells": "levels of all the Animate Spells together",
    DOWNED: "a day's damage reaches the caster's HP",
    SWAPS: "a spell is swapped in a short rest",
}

/// Builds the system's manual.
pub fn build_manual() -> Manual {
    let scorecard = [
        "a planned spell goes off at its target",
        "a Mishap, Chain or Animate result",
        "a spell is forgotten, or fatigue lasts a round or more",
        "a Doom on the Flux table, which as written bars magic for the day, and the second time for a week",
        "the Final Doom, which is the third: their magic is gone for good",
    ];
    // `Flux::gauge` indexes the gauges in this order.
    let gauges = vec![
        Gauge::new("flux", "Flux", 0..=8),
        Gauge::new("dooms", "the count of Dooms", 0..=2),
        Gauge::new("hp", "HP", 1..=30).with_required_key("caster.hp"),
    ];
    Manual {
        name: "flux".into(),
        title: "Flux".into(),
        kind: SystemKind::BuiltIn,
        summary: "Flux spellcasting, a method for GLOG wizards. Every spell goes off, and then the caster rolls a \
                  die plus their Flux on a table of mishaps and gains 1 Flux. More Flux means stronger spells and \
                  worse results, until a rest drains it.",
        keys: Manual::merge_keys(declare_keys(), &gauges),
        tallies: TallyInfo::list(scorecard.map(Some), list_system_tallies()),
        gauges,
        main_cost: MISHAPS,
        rulings: &[
            "Any of the level + 1 remembered spells serves a planned casting, unless same_spell is set.",
            "Below min_flux the caster warms up on lesser spells, which are not successes. With same_spell that takes another remembered spell, or the casting is skipped.",
            "With several spells, each has its own place in memory, as with same_spell. Warming up takes one of the unnamed spells.",
            "The table's results use the Flux from before the casting's own gain.",
            "A chain casts a remembered spell other than the one just cast, each as likely, after the gain of Flux. If there is none, nothing is cast.",
            "Rounds spent as a creature bar nothing.",
            "With hp, a caster whose damage in one day reaches it casts no more that day. A long rest heals it all.",
            "The first Doom bars the rest of that day. The second bars the rest of that day and six more.",
            "A swap's check must exceed its number, and restores no forgotten spell.",
        ],
        base_game: &[],
        not_modelled: "Fatigue's loss of abilities; a flare's extra save; what creatures, Animate Spells and \
                       spellscars do; targets' saves; a class's own Mishaps and Dooms.",
        starter_values: &[("caster.level", "3"), ("caster.hp", "10"), ("plan.casts", "4")],
        spell_list: &super::import::SPELL_LIST,
        key_formats: super::key_formats::KEY_FORMATS,
        measures: Vec::new(),
    }
    .with_causes(list_causes())
}

fn declare_keys() -> Vec<Key> {
    let declare_flux = |path: &str, help: &'static str| Key::whole(path, 0..=1_000, help).typical_range(0..=8);
    let default_table = [(1, "calm"), (2, "forget"), (4, "mishap"), (7, "chain"), (8, "animate"), (9, "doom")];
    vec![
        Key::flag("spell.cantrip", false, "A cantrip always succeeds, and does nothing else"),
        declare_flux("spell.min_flux", "The Flux that the spell needs").called("Flux needed").main().or(0),
        Key::whole("caster.level", 1..=1_000, "The caster remembers level + 1 spells")
            .main()
            .required()
            .typical_range(1..=10),
        declare_flux("caster.flux", "Flux at the start of the first day").called("starting Flux").or(0),
        Key::whole("caster.dooms", 0..=2, "Dooms suffered before").called("earlier Dooms").or(0),
        Key::modifier("caster.int_bonus", -3..=5, "Added to the check to swap a spell").called("INT bonus"),
        Key::whole("caster.hp", 1..=100_000, "The damage in one day that downs the caster")
            .called("HP")
            .main()
            .typical_range(1..=30),
        Key::flag("plan.same_spell", false, "Only one particular spell serves a planned casting")
            .called("one particular spell"),
        Key::flag("plan.swap", false, "Try to swap a spell in every short rest").called("swap spells at rests"),
        Key::whole("rules.die", 1..=1_000, "The sides of the die rolled on the Flux table")
            .called("Flux die")
            .or(6)
            .typical_range(2..=20),
        Key::new(
            "rules.flux_table",
            KeyKind::Keyword(FluxResult::SPELLINGS).threshold_table(1),
            "From die + Flux to what happens",
        )
        .called("Flux table")
        .or(KeyValue::threshold_table(default_table)),
        Key::new(
            "rules.mishaps",
            KeyKind::Keyword(Mishap::SPELLINGS).list(1..=100),
            "The Mishaps, each as likely; repeats are allowed",
        )
        .called("Mishaps")
        .or(KeyValue::list(Mishap::SPELLINGS.iter().copied())),
        Key::new(
            "rules.doom_days",
            KeyKind::Integer(0..=100_000).list(2..=2),
            "Days barred after the day of the first Doom, and of the second",
        )
        .called("days barred by a Doom")
        .or(KeyValue::list([0, 6]))
        .typical_range(0..=14),
    ]
}
