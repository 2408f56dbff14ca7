//! Formula casting's keys, tallies and rulings.

use std::sync::Arc;

use spellodds_core::Location;
use spellodds_core::rules::{Gauge, Key, KeyKind, KeySchema, KeyValue, Manual, Roll, Settings, SystemKind, TallyInfo};

use super::{Edition, LearningSource, PauseRule, caster, check, setup};
use crate::macros::{Keyword, causes, tallies};

causes! {
    BY_EXHAUSTION = "exhaustion": "exhaustion reaching level 6",
    BY_DAMAGE = "damage": "damage",
}

tallies! {
    FAILURE: "the formula fails, in any way",
    PHASES: "phases completed",
    CHECKS: "checks rolled",
    DAMAGE: "damage to the primary caster",
    SECONDARY_DAMAGE "damage to secondaries": "backlash damage to all the secondaries together",
    EXHAUSTION_LEVELS "levels of exhaustion": "levels of exhaustion that the primary gains",
    FRIGHTENED: "a failure leaves the casters frightened",
    DREAD: "levels of dread",
    RESISTED: "the target makes its save",
    TOOK_EFFECT: "the formula is completed, and the target fails its save",
    LEARNED: "the formula is learned",
    LEARN_ATTEMPTS "attempts to learn": "attempts to learn it",
    LEARN_HOURS "hours of learning": "hours spent learning it",
    SECONDARY_DOOM "Doom of a secondary": "a named secondary drops to 0 HP or dies",
    SECONDARY_RUIN "death of a secondary": "a named secondary dies",
}

/// Builds the system's manual.
pub fn build_manual() -> Manual {
    let scorecard = [
        "the formula is completed",
        "the primary caster suffers backlash",
        "a casting adds exhaustion to the primary caster",
        "the primary drops to 0 HP or reaches exhaustion 6",
        "the primary dies outright",
    ];
    // `Formula::gauge` indexes the gauges in this order.
    let gauges = vec![
        Gauge::new("hp", "HP", 1..=30).with_required_key("caster.hp"),
        Gauge::new("exhaustion", "exhaustion", 0..=5),
    ];
    Manual {
        name: "formula".into(),
        title: "Formula casting".into(),
        kind: SystemKind::BuiltIn,
        summary: "Formulas, from Sandy Petersen's Cthulhu Mythos for 5e, let anyone cast a spell with ability \
                  checks: three successes before three failures, over five phases. Backlash comes either way, and \
                  a failure adds exhaustion and fright.",
        keys: Manual::merge_keys(
            [declare_spell_keys(), declare_caster_keys("caster."), declare_scenario_keys()].concat(),
            &gauges,
        ),
        tallies: TallyInfo::list(scorecard.map(Some), list_system_tallies()),
        gauges,
        main_cost: DAMAGE,
        rulings: &[
            "Each check is rolled by whoever present is likeliest to pass it. A tie goes to the primary, then to file order.",
            "Expertise doubles the proficiency bonus, and a spellcaster gets no more than that.",
            "An example of the diagram gives advantage on every retry of the diagram check.",
            "Only the kept die is a natural 1 or 20. It is carried to that caster's next check, and lapses when the casting ends.",
            "A secondary who lapses is out of that casting, and suffers nothing from it.",
            "Every way of failing counts as a failure, with all its consequences.",
            "Dread has the same effect on checks as fright.",
            "A caster who drops to 0 HP and is not killed outright is saved by their companions. They cast no more that day, and get up after the long rest.",
            "A named secondary with HP rolls their own damage on a failure, and falls, dies and recovers as the primary does. That ends neither the day nor the trial.",
            "A spell that allows fewer secondaries than there are takes the named ones who give a fresh casting its best chance, and on a tie the first in the file. Chanters fill what is left, and nobody replaces the fallen.",
            "A short rest does nothing.",
            "Learning uses ability, plain proficiency or expertise, bonus, dc_offset, and advantage from the check or a diagram. The other modifiers apply only to casting.",
            "Research takes 10 days a level, which is tallied as 240 hours.",
        ],
        base_game: &[
            "A natural 1 or 20 decides no check by itself, and any advantage cancels any disadvantage.",
            "In the 2014 edition, exhaustion gives disadvantage, and level 4 halves maximum HP. In 2024 each level gives -2.",
            "Exhaustion 6 kills. So does damage that takes a caster below 0 by their maximum HP.",
            "A long rest removes one level of exhaustion, and then restores all HP.",
        ],
        not_modelled: "Casting by slot or ritual; clock time; materials, range and sight; what causes a lapse; \
                       chanters' HP; resistance, healing and death saves; the save against dread.",
        starter_values: &[
            ("spell.level", "3"),
            ("spell.dc", "15"),
            (
                "spell.checks",
                r#"[{ roll = "Intelligence (Arcana)", diagram = true }, { roll = "Wisdom (Religion)" }, { roll = "Intelligence (Arcana)" }]"#,
            ),
            ("caster.int", "16"),
            ("caster.wis", "14"),
            ("caster.proficient", "Arcana,Religion"),
            ("caster.hp", "27"),
        ],
        spell_list: &super::import::SPELL_LIST,
        key_formats: super::key_formats::KEY_FORMATS,
        measures: Vec::new(),
    }
    .with_causes(list_causes())
}

fn declare_checks_key() -> Key {
    let roll = KeyKind::Parsed("a check such as Intelligence (Arcana) or Wisdom (Religion)", |text| {
        check::parse_check(text).map(drop)
    });
    let keys = KeySchema::new([
        Key::new("roll", roll, "The ability, with any skill or tool in brackets; `or` separates options")
            .main()
            .required(),
        Key::flag("diagram", false, "This is the diagram check; `(diagram)` in the roll says the same"),
        Key::modifier("dc_offset", -10..=10, "Added to the DC of this check").called("DC offset"),
        Key::flag("advantage", false, "This check always has advantage"),
    ]);
    let location = Location::named("the default check");
    let mut default_check = Settings::new(&keys, location.clone());
    default_check.set("roll", "Intelligence (Arcana)".into(), &location);
    Key::new("spell.checks", KeyKind::Table(keys).list(1..=50), "The checks in order; a short list repeats its last")
        .main()
        .or(KeyValue::list([KeyValue::Table(Arc::new(default_check))]))
}

fn declare_spell_keys() -> Vec<Key> {
    let declare_count = |path: &str, help: &'static str| Key::whole(path, 0..=10_000, help).or(0).typical_range(0..=12);
    vec![
        Key::whole("spell.level", 1..=9, "The spell's level").main().required(),
        Key::whole("spell.dc", 0..=1_000, "The DC of its checks").called("DC").main().required().typical_range(5..=40),
        declare_checks_key(),
        declare_count("spell.min_secondary", "The fewest secondary casters that it needs").called("fewest secondaries"),
        declare_count("spell.max_secondary", "The most that it allows").called("most secondaries").main(),
        Key::new(
            "spell.secondary_bonus",
            KeyKind::Integer(-1_000..=1_000).threshold_table(0),
            "From the secondaries present to a bonus on checks",
        )
        .called("bonus from secondaries")
        .signed()
        .or(KeyValue::threshold_table::<i64>([])),
        Key::flag("spell.secondary_bonus_on_diagram", true, "That bonus applies to the diagram check too")
            .called("secondaries help with the diagram"),
        Key::new(
            "spell.pausing",
            KeyKind::Keyword(PauseRule::SPELLINGS),
            "A pause raises later DCs, does nothing, or fails the casting",
        )
        .or("penalty"),
        Key::new("spell.backlash", KeyKind::Dice, "Damage to the primary, on success or failure")
            .derived("level d4", |s| s.optional_integer("spell.level").map(|level| Roll::dice(level, 4).into())),
        Key::whole(
            "spell.secondary_backlash",
            0..=10_000,
            "Damage to each secondary; required with backlash, if secondaries are allowed",
        )
        .called("backlash to secondaries")
        .derived("level", |s| s.get("spell.level"))
        .typical_range(0..=15),
        Key::whole(
            "spell.backlash_exhaustion",
            0..=6,
            "Levels of exhaustion for each caster, on success or failure; requires backlash",
        )
        .called("exhaustion from backlash")
        .or(0),
        Key::dice("spell.failure_damage", "More damage on a failure; requires failure_exhaustion and fright_days")
            .called("damage on a failure"),
        Key::whole("spell.failure_exhaustion", 0..=6, "Levels of exhaustion for each caster on a failure")
            .called("exhaustion on a failure")
            .or(1),
        Key::whole("spell.fright_days", 0..=10_000, "Long rests until the fright of a failure ends; 0 is no fright")
            .called("days of fright")
            .or(1)
            .typical_range(0..=7),
    ]
}

fn declare_proficiency_key(prefix: &str) -> Key {
    Key::whole(&format!("{prefix}proficiency"), 0..=100, "The proficiency bonus").typical_range(2..=6)
}

fn declare_level_key(path: &str) -> Key {
    Key::whole(path, 1..=20, "The character's level, which sets the usual proficiency bonus").called("character level")
}

fn declare_hp_key(path: &str, help: &'static str) -> Key {
    Key::whole(path, 1..=100_000, help).called("HP").main().typical_range(1..=100)
}

/// Declares the keys of one `[[secondary]]`.
fn declare_secondary_keys() -> Arc<KeySchema> {
    KeySchema::new(declare_caster_keys("").into_iter().chain([
        declare_level_key("level"),
        declare_proficiency_key("").derived("2, or as level or party.level gives it", |s| {
            Some(caster::compute_proficiency(s.optional_integer("level")).into())
        }),
        declare_hp_key("hp", "Hit points; without them, only exhaustion can kill this secondary"),
    ]))
}

/// Declares the keys that the primary and the secondaries share, with paths that start with `prefix`.
fn declare_caster_keys(prefix: &str) -> Vec<Key> {
    let path = |name: &str| [prefix, name].concat();
    let declare_score = |name: &str, help: &'static str| {
        Key::whole(&path(name), 1..=100, help).ability_score().or(10).typical_range(3..=20)
    };
    let declare_skills = |name: &str, help: &'static str| {
        Key::new(&path(name), KeyKind::Text.list(0..=100), help).or(KeyValue::List([].into()))
    };
    vec![
        Key::new(&path("name"), KeyKind::Text, "A label").main(),
        declare_score("str", "Strength").called("STR"),
        declare_score("dex", "Dexterity").called("DEX"),
        declare_score("con", "Constitution").called("CON"),
        declare_score("int", "Intelligence").called("INT").main(),
        declare_score("wis", "Wisdom").called("WIS").main(),
        declare_score("cha", "Charisma").called("CHA"),
        declare_proficiency_key(prefix).or(2),
        declare_skills("proficient", "Skills and tools that add it").called("proficient in").main(),
        declare_skills("expertise", "Skills and tools that add it twice").called("expertise in"),
        Key::flag(&path("spellcaster"), false, "A spellcaster adds half of it more, except with expertise"),
        Key::whole(&path("taint"), 0..=3, "Mythos taint, added to every check but the diagram").or(0),
        Key::modifier(&path("bonus"), -5..=20, "Added to every check"),
        Key::whole(&path("exhaustion"), 0..=5, "Exhaustion at the start").or(0),
        Key::new(&path("lapse"), KeyKind::Chance, "The chance, each phase, of losing concentration or dropping out")
            .called("chance of a lapse")
            .or(KeyValue::Chance(0.0)),
    ]
}

/// Declares the keys of the primary alone, the secondaries, the situation, learning and house rules.
fn declare_scenario_keys() -> Vec<Key> {
    let secondary = KeyKind::Table(declare_secondary_keys()).list(0..=200);
    let primary = KeyKind::Parsed("best, or the name of the caster or of a secondary", |_| Ok(()));
    vec![
        declare_level_key("caster.level"),
        declare_proficiency_key("caster.").derived("2, or as caster.level or party.level gives it", |s| {
            let level = s.optional_integer("caster.level").or(s.optional_integer("party.level"));
            Some(caster::compute_proficiency(level).into())
        }),
        declare_hp_key("caster.hp", "Hit points; without them, Doom and ruin count exhaustion only"),
        Key::whole("party.level", 1..=20, "The level of everyone who gives neither a level nor a proficiency")
            .called("party level"),
        Key::new("plan.primary", primary, "Who leads: a secondary's name, or best; the caster unless given")
            .called("primary caster"),
        Key::new("secondary", secondary, "A named secondary caster, who may roll checks")
            .called("secondaries")
            .main()
            .with_inherited_values(caster::inherit_party_level)
            .with_append_edits(setup::make_room_for_secondary)
            .or(KeyValue::List([].into())),
        Key::flag("situation.diagram_example", false, "An example of the diagram gives advantage on its check")
            .called("example of the diagram"),
        Key::flag("situation.components_met", true, "The location and time are right").called("right place and time"),
        Key::new(
            "situation.paused_rounds",
            KeyKind::Integer(0..=100_000).list(0..=100),
            "Rounds of pause before each phase; missing ones are 0",
        )
        .called("rounds paused")
        .or(KeyValue::List([].into()))
        .typical_range(0..=10),
        Key::whole(
            "situation.chanters",
            0..=10_000,
            "Unnamed secondaries, who never roll and are fresh for each casting",
        )
        .derived("just enough to make up min_secondary", |s| {
            Some((s.whole::<i64>("spell.min_secondary") - s.list("secondary").len() as i64).max(0).into())
        })
        .typical_range(0..=120),
        Key::new("situation.chanter_lapse", KeyKind::Chance, "Each chanter's chance, each phase, of dropping out")
            .called("chance of a chanter's lapse")
            .or(KeyValue::Chance(0.0)),
        Key::whole("situation.target_save_bonus", -1_000..=1_000, "The target's bonus to its save")
            .called("target's save bonus")
            .signed()
            .typical_range(-2..=15),
        Key::whole("learn.attempts", 1..=1_000, "The most attempts to learn the formula")
            .called("attempts to learn")
            .main()
            .required()
            .typical_range(1..=10),
        Key::new(
            "learn.source",
            KeyKind::Keyword(LearningSource::SPELLINGS),
            "An attempt takes 4 hours a level, or 10 days a level",
        )
        .or("instructions"),
        Key::whole("rules.successes", 1..=50, "Successes that complete the formula")
            .called("successes needed")
            .or(3)
            .typical_range(1..=10),
        Key::whole("rules.failures", 1..=50, "Failures that end it")
            .called("failures allowed")
            .or(3)
            .typical_range(1..=10),
        Key::flag(
            "rules.naturals",
            true,
            "A natural 20 or 1 gives advantage or disadvantage on that caster's next check",
        ),
        Key::new("rules.edition", KeyKind::Keyword(Edition::SPELLINGS), "Whose rules for exhaustion apply").or("2014"),
        Key::flag("rules.dread", false, "A failure brings three levels of dread in place of fright")
            .called("dread in place of fright"),
        Key::flag("rules.fright_taints", true, "A frightened caster's taint is at least 1"),
    ]
}
