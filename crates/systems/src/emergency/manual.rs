//! Emergency casting's keys, tallies and rulings.

use spellodds_core::rules::{Gauge, Key, KeyKind, KeyValue, Manual, SystemKind, TallyInfo};

use super::slots::LEVEL_COUNT;
use super::{Room, SpellEffect};
use crate::macros::{Keyword, tallies};

tallies! {
    SEARCH_ROUNDS "rounds of searching": "dungeon rounds spent searching",
    NO_INGREDIENTS: "an ingredient cannot be found",
    SLOTS "slots spent": "spell slots spent",
    ROUNDS: "rounds until the spell is finished or interrupted",
    MISFIRE: "the casting is interrupted",
    WILD_SPELLS: "other spells set off by fireworks",
    FIREWORKS: "other spells go off at random",
    WILD_TARGET: "the spell hits anything at all",
    RANDOM_TARGET: "the spell hits a random suitable target",
    FIZZLE: "the slots are spent for nothing",
    NORMAL: "the spell works as written",
    POWERFUL: "the spell is better in one way",
    FANTASTIC: "the spell is better in two ways",
    SYNCRETIC: "a second spell comes free",
}

/// Builds the system's manual.
pub fn build_manual() -> Manual {
    let scorecard = [
        Some("the effect is Normal or better"),
        Some("the spell hits a random target, or worse"),
        Some("the casting spends the last usable slots of the day, which does no harm"),
        None,
        None,
    ];
    let gauges = vec![Gauge::new("slots", "the count of slots", 0..=12).with_required_key("caster.slots")];
    Manual {
        name: "emergency".into(),
        title: "Emergency casting".into(),
        kind: SystemKind::BuiltIn,
        summary: "An OSR procedure for casting a spell that was not prepared. The caster scrounges for ingredients, \
                  spends several rounds while monsters wander, and then rolls for the effect: 2d6, or only 1d6 if \
                  they were interrupted.",
        keys: Manual::merge_keys(declare_keys(), &gauges),
        tallies: TallyInfo::list(scorecard, list_system_tallies()),
        gauges,
        main_cost: ROUNDS,
        rulings: &[
            "A number of slots is one pool, of any level.",
            "With slots by level, each extra slot is spent at exactly its level, and the casting's own is the lowest left of the spell's level or above. Wild spells spend the lowest left.",
            "A search rolls once for each ingredient that is still missing, and risks no encounter.",
            "Control is -1, 0 or 1 as written; -3 to 3 is accepted. It is added to the effect roll on a misfire too, or row 0 could not be reached.",
            "Extra slots and control are chosen before the time is rolled, and the time is at least 1 round.",
            "Slots below the spell's level count only in full groups of one level.",
            "An interruption in the last round is still a misfire. The count of rounds restarts with each casting.",
        ],
        base_game: &["Wandering monsters are checked every 2 rounds, and appear 1 time in 6."],
        not_modelled: "Who may cast; the fight itself; who a random target is; \
                       what the better results grant.",
        starter_values: &[("spell.level", "2"), ("caster.slots", "4"), ("situation.breach", "1 in 2")],
        spell_list: &super::import::SPELL_LIST,
        key_formats: super::key_formats::KEY_FORMATS,
        measures: Vec::new(),
    }
}

fn declare_keys() -> Vec<Key> {
    let declare_count = |path: &str, help: &'static str| Key::whole(path, 0..=100, help).typical_range(0..=6);
    let default_effects = [0, 1, 2, 4, 6, 9, 11, 13].into_iter().zip(SpellEffect::SPELLINGS.iter().copied());
    vec![
        Key::whole("spell.level", 1..=9, "The casting takes 1d6 × level rounds").main().required(),
        declare_count("spell.missing_ingredients", "Ingredients that must be found first").main().or(0),
        Key::new(
            "caster.slots",
            KeyKind::ScalarOrList(KeyKind::Integer(0..=100_000).into(), LEVEL_COUNT),
            "Spell slots each day: a number, or a list of how many there are of level 1, 2 and so on; \
             without it there are always enough",
        )
        .called("spell slots")
        .main()
        .typical_range(0..=12),
        Key::new(
            "situation.room",
            KeyKind::Keyword(Room::SPELLINGS),
            "A search finds each ingredient 1, 2 or 3 times in 6",
        )
        .or("plain"),
        declare_count("situation.room_searches", "How often the room may be searched")
            .called("searches of the room")
            .or(1),
        declare_count("situation.corpses", "Corpses to search once each, at 2 in 6").or(0),
        Key::new("situation.encounter", KeyKind::Chance, "The chance of an encounter at each check")
            .called("chance of an encounter")
            .or(KeyValue::Chance(1.0 / 6.0)),
        Key::whole("situation.encounter_every", 1..=100_000, "Rounds from one check to the next")
            .called("rounds between checks")
            .or(2)
            .typical_range(1..=6),
        Key::new(
            "situation.breach",
            KeyKind::Chance,
            "The chance that an encounter reaches the caster; 1 is an unguarded room",
        )
        .called("chance of a breach")
        .main()
        .required(),
        Key::new(
            "situation.doze",
            KeyKind::Chance,
            "The chance of dozing off in each round of a ritual, which requires it",
        )
        .called("chance of dozing"),
        Key::whole("situation.awake_rounds", 0..=100_000, "Rounds of a ritual before dozing is a risk")
            .called("rounds awake")
            .or(0)
            .typical_range(0..=54),
        Key::new(
            "plan.extra_slots",
            KeyKind::Integer(1..=9).list(0..=100),
            "The levels of the slots spent to save time",
        )
        .or(KeyValue::List([].into())),
        Key::whole("plan.control", -3..=3, "Each point adds 2 rounds, and 1 to the effect roll").main().signed().or(0),
        Key::flag("plan.ritual", false, "Cast without a slot, in exploration rounds"),
        Key::new(
            "rules.effects",
            KeyKind::Keyword(SpellEffect::SPELLINGS).threshold_table(1),
            "From the effect roll to what happens",
        )
        .or(KeyValue::threshold_table(default_effects)),
    ]
}
