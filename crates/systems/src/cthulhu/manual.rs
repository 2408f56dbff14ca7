//! Call of Cthulhu's keys, tallies and rulings.

use spellodds_core::rules::{Gauge, Key, KeyKind, KeyValue, Manual, Roll, SystemKind, TallyInfo};

use super::{Difficulty, PushPolicy};
use crate::macros::{Keyword, causes, tallies};

causes! {
    BY_PUSH = "push": "a failed push",
    BY_SAN = "san": "Sanity reaching 0",
    BY_POW = "pow": "POW reaching 0",
    BY_HP = "hp": "HP reaching 0",
}

tallies! {
    FIRST_TRY: "the first casting roll passes",
    PUSHED: "the roll is pushed",
    MP "magic points spent": "magic points spent",
    DAMAGE: "HP lost in place of magic points",
    SAN "Sanity lost": "Sanity lost",
    POW "POW lost": "POW lost",
    MAJOR_WOUND: "one payment takes half the caster's HP",
    DEATH: "one payment takes as much as their maximum HP",
    TEMPORARY_INSANITY: "a loss of 5 Sanity, then a passed INT roll",
    INDEFINITE_INSANITY: "a fifth of their Sanity is lost in a day",
    ROUNDS: "rounds spent casting",
}

/// Builds the system's manual.
pub fn build_manual() -> Manual {
    let scorecard = [
        "the spell works",
        "a pushed roll fails",
        "a casting's cost spills from magic points into HP",
        "HP, Sanity or POW reaches 0",
        "death, or Sanity or POW at 0",
    ];
    // `Cthulhu::gauge` indexes the gauges in this order.
    let gauges = vec![
        Gauge::new("mp", "the pool of magic points", 0..=30),
        Gauge::new("hp", "HP", 1..=20),
        Gauge::new("san", "Sanity", 0..=99),
        Gauge::new("pow", "POW", 1..=100),
    ];
    Manual {
        name: "cthulhu".into(),
        title: "Call of Cthulhu".into(),
        kind: SystemKind::BuiltIn,
        summary: "Spells in Call of Cthulhu, 7th edition, cost magic points, Sanity or POW. A first casting needs a \
                  Hard POW roll, which may be pushed at the same cost again. A pushed spell always works, but a \
                  failed push brings the costs several times over.",
        keys: Manual::merge_keys(declare_keys(), &gauges),
        tallies: TallyInfo::list(scorecard.map(Some), list_system_tallies()),
        gauges,
        main_cost: SAN,
        rulings: &[
            "An NPC, or a caster who starts at Sanity 0, ignores Sanity costs altogether.",
            "Neither kind of insanity stops a casting.",
            "After a Doom, the roll that the payment bought is still made. Then the casting ends, with no push and no further payment.",
            "A caster who falls at 0 HP and is not lost for good is saved by their companions. They cast no more that day, and a push that they still owe is their next attempt.",
            "The casting roll's target comes from the POW held before that attempt's payment.",
            "A long rest fills the pool of magic points and restores 1 HP. The base game heals a major wound more slowly, by a weekly roll.",
        ],
        base_game: &[
            "Magic points that the pool cannot cover are a major wound if they come to half the caster's maximum HP, and death if they come to all of it or more.",
            "A Sanity cost of 5 or more brings temporary insanity on a passed INT roll. Losing a fifth of one's Sanity in a day brings indefinite insanity.",
            "01 always passes and 100 always fails. Bonus and penalty dice are extra tens dice that share the units die, and 00 with 0 reads 100.",
            "After a failed push, the multiplier is rolled once, and each cost is rolled that many times.",
            "A short rest is an hour, and restores 1 magic point, and 1 more for each full 100 POW above 1.",
        ],
        not_modelled: "Narrative consequences; learning; interruption; opposed POW rolls; Luck; bouts of madness; \
                       dying at 0 HP with a major wound, so ruin understates death.",
        starter_values: &[
            ("spell.mp_cost", "1d6"),
            ("spell.san_cost", "1d3"),
            ("caster.pow", "60"),
            ("caster.hp", "12"),
        ],
        spell_list: &super::import::SPELL_LIST,
        key_formats: super::key_formats::KEY_FORMATS,
        measures: Vec::new(),
    }
    .with_causes(list_causes())
}

fn declare_keys() -> Vec<Key> {
    let declare_points = |path: &str, help: &'static str| Key::whole(path, 0..=100_000, help).typical_range(0..=30);
    vec![
        Key::cost("spell.mp_cost", "Magic points for each attempt; at least one of the three costs must be given")
            .called("magic point cost")
            .main(),
        Key::cost("spell.san_cost", "Sanity for each attempt").called("Sanity cost").main(),
        Key::cost("spell.pow_cost", "POW for each attempt").called("POW cost").main(),
        Key::whole("spell.rounds", 0..=100_000, "Rounds that an attempt takes; 0 is instantaneous")
            .or(1)
            .typical_range(0..=10),
        Key::flag("spell.mastered", false, "The caster has cast this spell before, and needs no roll"),
        Key::whole("caster.pow", 1..=10_000, "POW").called("POW").main().required().typical_range(15..=100),
        declare_points("caster.max_mp", "The most magic points that a rest leaves")
            .called("most magic points")
            .derived("current POW / 5", |s| s.optional_integer::<i64>("caster.pow").map(|pow| (pow / 5).into())),
        declare_points("caster.mp", "Magic points at the start")
            .called("magic points")
            .derived("the maximum", |s| s.get("caster.max_mp")),
        Key::whole("caster.hp", 1..=100_000, "Hit points").called("HP").main().or(12).typical_range(5..=20),
        Key::whole("caster.san", 0..=99, "Sanity at the start")
            .called("Sanity")
            .main()
            .derived("POW, at most 99", |s| s.optional_integer::<i64>("caster.pow").map(|pow| pow.min(99).into())),
        Key::whole("caster.int", 0..=1_000, "INT, rolled against when 5 Sanity is lost at once")
            .called("INT")
            .or(60)
            .typical_range(15..=99),
        Key::whole("caster.dex", 0..=1_000, "DEX, which says when the spell goes off")
            .called("DEX")
            .or(50)
            .typical_range(15..=99),
        Key::flag(
            "caster.mastered",
            false,
            "The caster has cast every spell of the scenario before, and needs no roll",
        )
        .called("has cast it before"),
        Key::flag("caster.npc", false, "An NPC needs no roll, and pays no Sanity").called("NPC"),
        Key::whole("situation.bonus_dice", -2..=2, "Bonus dice on the casting roll; below 0 they are penalty dice")
            .or(0),
        Key::new(
            "plan.push",
            KeyKind::Keyword(PushPolicy::SPELLINGS),
            "After a failed first roll: push at once, push at the next planned casting, or give the spell up",
        )
        .called("when to push")
        .or("now"),
        Key::new(
            "rules.difficulty",
            KeyKind::Keyword(Difficulty::SPELLINGS),
            "The roll is against POW, POW / 2 or POW / 5",
        )
        .or("hard"),
        Key::new(
            "rules.dire_multiplier",
            KeyKind::Dice,
            "How many times over a failed push costs; 0 makes its consequences narrative only",
        )
        .or(KeyValue::Dice(Roll::dice(1, 6))),
    ]
}
