// Roll to cast. A spell can be cast again and again until its check fails, which loses it for the day.
// A natural 1 also brings a mishap, and a natural 20 always works.
//
// A spell with a name is that one spell: once it is lost, its castings are skipped. A spell with no name stands for
// any that the caster still has. Set caster.spells to the number of spells known, since losing them all is exhaustion.

fn keys() {
    #{ spell: #{ tier: 1, mishap_damage: "1d6" }, caster: #{ bonus: 3, spells: 3, advantage: false }, rules: #{ base_dc: 10 } }
}

fn tallies() {
    ["success", "backlash", "exhaustion", "spells_lost", "damage", "criticals"]
}

fn start(s) {
    #{ spells: s.caster.spells }
}

fn cast(state, s) {
    let is_named = "name" in s.spell;
    if is_named && `lost ${s.spell.name}` in state {
        say(`${s.spell.name} is lost until tomorrow`);
        skip();
        return state;
    } else if !is_named && state.spells < 1 {
        say("Every spell is lost until tomorrow");
        skip();
        return state;
    }

    let dc = s.rules.base_dc + s.spell.tier;
    let face = if s.caster.advantage { roll("2d20kh1") } else { die(20) };
    if face == 20 || (face > 1 && face + s.caster.bonus >= dc) {
        say(`${face + s.caster.bonus} against DC ${dc}: the spell works`);
        tally("success");
        if face == 20 {
            tally("criticals");
        }
        return state;
    }

    say(`${face + s.caster.bonus} against DC ${dc}: the spell is lost for the day`);
    tally("spells_lost");
    if is_named {
        state[`lost ${s.spell.name}`] = true;
    }
    if state.spells == 1 {
        tally("exhaustion");
    }
    state.spells = max(0, state.spells - 1);
    if face == 1 {
        let damage = max(0, roll(s.spell.mishap_damage));
        say(`A natural 1: a mishap for ${damage} damage`);
        tally("backlash");
        tally("damage", damage);
    }
    state
}

fn long_rest(state, s) {
    start(s)
}
