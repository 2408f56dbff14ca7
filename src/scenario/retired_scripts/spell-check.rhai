// A spell check, read on a table of results. A low total loses the spell for the day, and higher ones make it
// stronger. A natural 1 also corrupts the caster, who then rolls a d10: at or under their corruption, it shows
// for good, and so many marks are the end of them.

fn keys() {
    #{
        caster: #{
            bonus: #{ value: 4, label: "spell check bonus", help: "Added to the d20" },
            spells: #{ value: 3, label: "spells known", help: "How many can be lost in a day" },
        },
        rules: #{ marks: #{ value: 3, label: "marks that ruin", help: "The marks of corruption that end a caster" } },
    }
}

fn tallies() {
    [
        #{ name: "success", help: "the total is 12 or more" },
        #{ name: "backlash", help: "a natural 1 corrupts the caster" },
        #{ name: "exhaustion", help: "the last spell of the day is lost" },
        #{ name: "doom", help: "the corruption leaves a mark" },
        #{ name: "ruin", help: "the caster has too many marks" },
        #{ name: "lost", label: "11 or less", help: "the spell fails, and is lost for the day" },
        #{ name: "flicker", label: "12–13", help: "the spell barely works" },
        #{ name: "flame", label: "14–19", help: "the spell works" },
        #{ name: "blaze", label: "20 or more", help: "the spell works at twice its strength" },
    ]
}

fn start(s) {
    #{ spells: s.caster.spells, corruption: 0, marks: 0 }
}

fn result(total) {
    if total >= 20 { "blaze" } else if total >= 14 { "flame" } else if total >= 12 { "flicker" } else { "lost" }
}

fn cast(state, s) {
    if state.spells < 1 {
        say("Every spell is lost until tomorrow");
        skip();
        return state;
    }

    let face = die(20);
    let band = if face == 1 { "lost" } else { result(face + s.caster.bonus) };
    say(`A total of ${face + s.caster.bonus}: ${band}`);
    tally(band);
    if band != "lost" {
        tally("success");
        return state;
    }

    state.spells -= 1;
    if state.spells == 0 {
        tally("exhaustion");
    }
    if face == 1 {
        tally("backlash");
        state.corruption = min(state.corruption + 1, 10);
        if die(10) <= state.corruption {
            state.marks += 1;
            say(`The corruption shows: mark ${state.marks}`);
            tally("doom");
            if state.marks >= s.rules.marks {
                tally("ruin");
                end_trial();
            }
        }
    }
    state
}

fn long_rest(state, s) {
    state.spells = s.caster.spells;
    state
}
