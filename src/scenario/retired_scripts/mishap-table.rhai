// A d66 mishap table. The spell always works, but the caster rolls a d6 for each point of power in it, and any 1
// is a mishap. Each 1 after the first moves the roll on the table up by 10.

fn keys() {
    #{
        spell: #{ power: #{ value: 2, help: "The dice rolled for a mishap" } },
        rules: #{ burn: #{ value: "1d6", label: "burn damage", help: "What a result of 41 to 56 deals" } },
    }
}

fn tallies() {
    [
        #{ name: "success", help: "the spell is cast" },
        #{ name: "backlash", help: "a mishap is rolled" },
        #{ name: "exhaustion", help: "the caster cannot cast again today" },
        #{ name: "doom", help: "a door opens, and the caster is pulled through" },
        #{ name: "damage", help: "damage from burns" },
        #{ name: "omen", label: "11–36", help: "milk sours and candles gutter" },
        #{ name: "burn", label: "41–56", help: "the power burns its caster" },
        #{ name: "silence", label: "61–65", help: "the caster's voice is gone until morning" },
        #{ name: "door", label: "66 or more", help: "a door opens" },
    ]
}

fn start(s) {
    #{ silenced: false }
}

fn cast(state, s) {
    if state.silenced {
        say("The caster has no voice");
        skip();
        return state;
    }

    tally("success");
    let ones = roll(`${s.spell.power}d6cs=1`);
    if ones == 0 {
        say("The spell goes off cleanly");
        return state;
    }

    let result = roll("d66") + 10 * (ones - 1);
    say(`A mishap: ${result} on the table`);
    tally("backlash");
    switch result {
        11..=36 => tally("omen"),
        41..=56 => {
            tally("burn");
            tally("damage", max(0, roll(s.rules.burn)));
        }
        61..=65 => {
            tally("silence");
            tally("exhaustion");
            state.silenced = true;
        }
        _ => {
            tally("door");
            tally("doom");
            end_trial();
        }
    }
    state
}

fn long_rest(state, s) {
    state.silenced = false;
    state
}
