// GLOG magic dice. A wizard invests dice in a spell, which always goes off. A die that shows 4 or more is
// spent until the next morning. Doubles bring a Mishap, triples a Doom, and the third Doom is the end.

fn keys() {
    #{ spell: #{ dice: 2 }, caster: #{ magic_dice: 3, dooms: 0 }, rules: #{ spent_from: 4 } }
}

fn tallies() {
    ["success", "backlash", "exhaustion", "doom", "ruin", "sum", "dice_spent"]
}

fn start(s) {
    #{ dice: s.caster.magic_dice, dooms: s.caster.dooms }
}

fn cast(state, s) {
    // With fewer dice than the spell asks for, the wizard invests what is left.
    let invested = min(s.spell.dice, state.dice);
    if invested < 1 {
        say("No magic dice are left");
        skip();
        return state;
    }

    let sum = 0;
    let alike = 0;
    let most_alike = 0;
    let last = 0;
    for face in pool(invested, 6) {
        sum += face;
        alike = if face == last { alike + 1 } else { 1 };
        most_alike = max(most_alike, alike);
        last = face;
        if face >= s.rules.spent_from {
            state.dice -= 1;
            tally("dice_spent");
        }
    }
    say(`The spell goes off with [dice] ${invested} and [sum] ${sum}; dice left: ${state.dice}`);
    tally("success");
    tally("sum", sum);
    if state.dice == 0 {
        tally("exhaustion");
    }

    if most_alike == 2 {
        say("Doubles: a Mishap");
        tally("backlash");
    } else if most_alike >= 3 {
        state.dooms += 1;
        say(`Triples: Doom ${state.dooms}`);
        tally("doom");
        if state.dooms >= 3 {
            tally("ruin");
            end_trial();
        }
    }
    state
}

fn long_rest(state, s) {
    state.dice = s.caster.magic_dice;
    state
}
