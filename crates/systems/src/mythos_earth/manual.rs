//! Mythos Earth's keys, tallies and rulings.

use spellodds_core::rules::{Gauge, Key, KeyKind, KeyValue, Manual, SystemKind, TallyInfo};

use super::Attribute;
use crate::macros::{Keyword, causes, tallies};

causes! {
    BY_LEARNING = "learning": "Insanity from learning",
    BY_CASTING = "casting": "Insanity from casting",
}

tallies! {
    FAILURE: "the Spell Check fails",
    INSANITY "Insanity": "points of Insanity gained",
    ROUNDS: "rounds spent casting",
    RESISTED: "the target makes its save",
    TOOK_EFFECT: "the Spell Check passes, and the target fails its save",
    LEARNED: "the spell is learned",
    LEARN_ATTEMPTS "attempts to learn": "attempts to learn it",
}

/// Builds the system's manual.
pub fn build_manual() -> Manual {
    let scorecard = [
        Some("the Spell Check passes"),
        Some("a failed check harms the caster"),
        None,
        Some("Insanity reaches the caster's limit, if one is given"),
        Some("the same as Doom"),
    ];
    let gauges = vec![Gauge::new("insanity", "Insanity", 0..=30)];
    Manual {
        name: "mythos-earth".into(),
        title: "Mythos Earth".into(),
        kind: SystemKind::BuiltIn,
        summary: "Spellcasting from Mythos Earth, later published as Eldritch Tales. A spell is learned with an \
                  Intelligence feat and cast with a Spell Check, each on one d6. There are no slots, so what holds \
                  a caster back is the price of failing.",
        keys: Manual::merge_keys(declare_keys(), &gauges),
        tallies: TallyInfo::list(scorecard, list_system_tallies()),
        gauges,
        main_cost: INSANITY,
        rulings: &[
            "A 1 or a 6 is nothing special, so a feat can be certain or impossible.",
            "The text gives an occultist no mechanic. Here they roll two d6 and keep the better, to learn and to cast.",
            "Each attempt to learn raises Lore by 1, after its roll.",
            "A failed attempt to learn costs 1 Insanity and may be retried. If every attempt fails, that spell is never cast.",
            "Banish is printed with both 5 rounds and 2. It takes 5.",
        ],
        base_game: &["A feat needs a 6 with a score up to 6, a 5 with 7 to 14, and a 4 with 15 or more."],
        not_modelled: "What a Failure line does; components, range and duration; Lore from tomes; the effects of \
                       Insanity, and recovery from it. Rests do nothing.",
        starter_values: &[
            ("spell.check", "wis"),
            ("spell.check_modifier", "-1"),
            ("spell.failure_insanity", "1d3"),
            ("caster.wis", "15"),
            ("caster.lore", "11"),
            ("caster.insanity_limit", "15"),
        ],
        spell_list: &super::import::SPELL_LIST,
        key_formats: super::key_formats::KEY_FORMATS,
        measures: Vec::new(),
    }
    .with_causes(list_causes())
}

fn declare_keys() -> Vec<Key> {
    let declare_score = |path: &str, help: &'static str| Key::whole(path, 3..=18, help).ability_score().or(10);
    let integer_table = |min_row_count: usize| KeyKind::Integer(-1_000..=1_000).threshold_table(min_row_count);
    vec![
        Key::new("spell.level", KeyKind::Text, "A label"),
        Key::modifier("spell.learn_modifier", -5..=5, "Added to the feat that learns the spell")
            .called("modifier to learn"),
        Key::new("spell.check", KeyKind::Keyword(Attribute::SPELLINGS), "The attribute that the Spell Check tests")
            .called("Spell Check")
            .main()
            .or("int"),
        Key::modifier("spell.check_modifier", -5..=5, "Added to the Spell Check").called("check modifier").main(),
        Key::whole("spell.rounds", 0..=100_000, "Rounds that a casting takes").or(1).typical_range(0..=10),
        Key::new("spell.failure_harms", KeyKind::Flag, "Whether the spell's Failure line does more than fail")
            .called("a failure does harm")
            .main()
            .derived("required, unless failure_insanity is given, and then false", |s| {
                s.is_set("spell.failure_insanity").then_some(false.into())
            }),
        Key::dice("spell.failure_insanity", "Insanity that a failed Spell Check brings")
            .called("Insanity on a failure"),
        Key::modifier("spell.save_modifier", -10..=10, "Added to the target's save"),
        declare_score("caster.int", "Intelligence").called("INT").main(),
        declare_score("caster.wis", "Wisdom").called("WIS").main(),
        declare_score("caster.cha", "Charisma").called("CHA").main(),
        Key::whole("caster.lore", 0..=1_000, "Mythos Lore").called("Lore").main().or(0).typical_range(0..=20),
        Key::flag("caster.occultist", false, "An occultist rolls two d6 and keeps the better"),
        Key::modifier("caster.bonus", -5..=5, "Added to both kinds of feat"),
        Key::whole("caster.insanity", 0..=100_000, "Insanity at the start")
            .called("Insanity")
            .or(0)
            .typical_range(0..=20),
        Key::whole("caster.insanity_limit", 1..=100_000, "The Insanity at which the caster is lost")
            .called("Insanity limit")
            .typical_range(1..=30),
        Key::modifier("situation.modifier", -5..=5, "The referee's modifier to the Spell Check"),
        Key::whole("situation.target_save_needs", -100..=100, "The number that the target needs on a d20")
            .called("target's saving throw")
            .typical_range(1..=20),
        Key::whole("learn.attempts", 1..=1_000, "The most attempts to learn the spell")
            .called("attempts to learn")
            .main()
            .required()
            .typical_range(1..=10),
        Key::new("rules.feat_targets", integer_table(1), "From an attribute's score to the number that its feats need")
            .or(KeyValue::threshold_table([(3, 6), (7, 5), (15, 4)])),
        Key::new("rules.lore_bonus", integer_table(0), "From Lore to its bonus")
            .called("Lore bonus")
            .or(KeyValue::threshold_table([(11, 1)])),
    ]
}
