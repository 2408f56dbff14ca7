//! The primary caster and the named secondaries: their constant modifiers, and their changing condition.

use std::hash::{Hash, Hasher};

use spellodds_core::rules::{Dice, Keep, Settings};
use spellodds_core::text::{append_number, deduplicate_names};

use super::check::{Ability, AbilityCheck, CheckOption};
use super::skill::SkillSet;
use crate::macros::Keyword;

/// The level of exhaustion that kills.
pub const FATAL_EXHAUSTION: u8 = 6;

/// Returns the proficiency bonus at `level`, which defaults to 1.
pub fn compute_proficiency(level: Option<i64>) -> i64 {
    2 + (level.unwrap_or(1) - 1) / 4
}

/// Gives `secondary` the `party.level` of `scenario`, unless it sets `level` or `proficiency`.
pub fn inherit_party_level(scenario: &Settings, secondary: &mut Settings) {
    if let Some((level, location)) = scenario.get("party.level").zip(scenario.location_of("party.level"))
        && !secondary.is_set("level")
        && !secondary.is_set("proficiency")
    {
        secondary.set("level", level, location);
    }
}

/// The constant attributes of the primary caster or of a named secondary.
pub struct FormulaCaster {
    /// Unique within the party.
    pub name: String,
    /// 0 for `[caster]`, and from 1 for each `[[secondary]]`.
    pub file_index: usize,
    pub hp: Option<u32>,
    pub taint: i32,
    pub initial_exhaustion: u8,
    pub lapse_chance: f64,
    pub save_dc: i32,
    pub is_spellcaster: bool,
    pub skills: SkillSet,
    /// Their best option for each of the spell's checks, when casting.
    pub casting_options: Vec<BestOption>,
    /// The same when learning, where being a spellcaster adds nothing.
    pub learning_options: Vec<BestOption>,
}

/// The option of a check for which a caster has the highest modifier.
pub struct BestOption {
    pub option: CheckOption,
    /// The ability modifier, the proficiency part and the caster's `bonus`.
    pub modifier: i32,
}

/// Reads one caster's keys, whose paths start with `prefix`.
struct CasterKeys<'a> {
    settings: &'a Settings,
    prefix: &'a str,
}

impl CasterKeys<'_> {
    fn format_path(&self, name: &str) -> String {
        [self.prefix, name].concat()
    }

    fn read_integer<T: TryFrom<i64>>(&self, name: &str) -> T {
        self.settings.whole(&self.format_path(name))
    }

    fn read_ability_modifier(&self, ability: Ability) -> i32 {
        (self.read_integer::<i32>(ability.keyword()) - 10).div_euclid(2)
    }

    /// Proficiency counts twice with expertise. Otherwise it counts once if proficient, plus a half for a spellcaster.
    fn select_best_option(&self, check: &AbilityCheck, skills: &SkillSet, is_spellcaster: bool) -> BestOption {
        let candidates = check.options.iter().map(|option| {
            let half_count = if skills.expertise.contains(&option.skill) {
                4
            } else {
                2 * i32::from(skills.proficient.contains(&option.skill)) + i32::from(is_spellcaster)
            };
            let proficiency_part = self.read_integer::<i32>("proficiency") * half_count / 2;
            let modifier =
                self.read_ability_modifier(option.ability) + proficiency_part + self.read_integer::<i32>("bonus");
            (option, modifier)
        });
        let (option, modifier) =
            candidates.min_by_key(|&(_, modifier)| -modifier).expect("a check has at least one option");
        BestOption { option: option.clone(), modifier }
    }
}

impl FormulaCaster {
    /// Reads `[caster]`, followed by each `[[secondary]]`. A repeated name gets a number.
    pub fn read_party(settings: &Settings, checks: &[AbilityCheck]) -> Vec<Self> {
        let mut casters = vec![Self::read(&CasterKeys { settings, prefix: "caster." }, 0, checks)];
        for (index, secondary) in settings.resolve_tables("secondary").iter().enumerate() {
            casters.push(Self::read(&CasterKeys { settings: secondary, prefix: "" }, index + 1, checks));
        }
        let names = deduplicate_names(casters.iter().map(|caster| caster.name.clone()), append_number);
        casters.into_iter().zip(names).map(|(caster, name)| FormulaCaster { name, ..caster }).collect()
    }

    fn read(keys: &CasterKeys<'_>, file_index: usize, checks: &[AbilityCheck]) -> Self {
        let name = keys.settings.text(&keys.format_path("name"));
        let is_spellcaster = keys.settings.flag(&keys.format_path("spellcaster"));
        let skills = SkillSet::read(keys.settings, keys.prefix);
        let [int, wis, cha] =
            [Ability::Int, Ability::Wis, Ability::Cha].map(|ability| keys.read_ability_modifier(ability));
        FormulaCaster {
            name: match (name.trim(), file_index) {
                ("", 0) => "the caster".into(),
                ("", _) => format!("secondary {file_index}"),
                (name, _) => name.into(),
            },
            file_index,
            hp: keys.settings.optional_integer(&keys.format_path("hp")),
            taint: keys.read_integer("taint"),
            initial_exhaustion: keys.read_integer("exhaustion"),
            lapse_chance: keys.settings.chance(&keys.format_path("lapse")),
            save_dc: 8 + keys.read_integer::<i32>("proficiency") + int.max(wis).max(cha),
            is_spellcaster,
            casting_options: checks
                .iter()
                .map(|check| keys.select_best_option(check, &skills, is_spellcaster))
                .collect(),
            learning_options: checks.iter().map(|check| keys.select_best_option(check, &skills, false)).collect(),
            skills,
        }
    }

    /// Returns whether the caster loses concentration, or drops out, in `phase`.
    #[inline(always)]
    pub fn roll_lapse(&self, phase: u8, dice: &mut impl Dice) -> bool {
        let has_lapsed = dice.chance(self.lapse_chance);
        dice.say(|| format!("Phase {phase}: {} {}", self.name, if has_lapsed { "lapses" } else { "holds on" }));
        has_lapsed
    }
}

/// The changing attributes of one caster.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(8))] // A power-of-two size turns the division in a slice's length into a shift.
pub struct CasterCondition {
    pub fright_days: u16,
    pub exhaustion: u8,
    /// The advantage or disadvantage that a natural 20 or 1 gives their next check.
    pub carried_natural: Keep,
    /// Whether they are taking part in the current casting.
    pub is_present: bool,
    /// Whether they are a secondary at 0 HP, who takes no part until the long rest.
    pub has_fallen: bool,
}

/// Hashes the fields as one word, since hashing dominates the exploration of a large party.
impl Hash for CasterCondition {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let [low, high] = self.fright_days.to_le_bytes();
        let flags = 4 * self.carried_natural as u8 + 2 * u8::from(self.has_fallen) + u8::from(self.is_present);
        hasher.write_u32(u32::from_le_bytes([low, high, self.exhaustion, flags]));
    }
}

impl CasterCondition {
    #[inline]
    pub fn new(exhaustion: u8) -> Self {
        CasterCondition { fright_days: 0, exhaustion, carried_natural: Keep::Only, is_present: true, has_fallen: false }
    }

    #[inline]
    pub fn is_alive(&self) -> bool {
        self.exhaustion < FATAL_EXHAUSTION
    }

    /// Resets the fields that matter only within a casting, or only while alive, so that equal states merge.
    #[inline]
    pub fn reset_after_casting(&mut self) {
        self.is_present = true;
        if !self.is_alive() {
            self.fright_days = 0;
            self.has_fallen = false;
        }
    }
}
