// A pool of hits, with drain. The caster rolls six-sided dice, and each 5 or 6 is a hit, up to the spell's force.
// The spell works with more hits than its target rolls. Then the caster rolls to resist drain, and takes what is
// left as strain. Every three points of strain cost a die, and a full track knocks the caster out.

fn keys() {
    #{
        spell: #{
            force: #{ value: 6, help: "The most hits that count" },
            drain: #{ value: 4, help: "The strain of each casting, less 1 for each hit in resisting it" },
        },
        caster: #{
            dice: #{ value: 14, label: "casting dice", help: "The dice rolled to cast" },
            resist: #{ value: 10, label: "resisting dice", help: "The dice rolled against drain" },
            track: #{ value: 10, label: "strain track", help: "The strain that knocks the caster out" },
        },
        situation: #{ foe: #{ value: 3, label: "target's dice", help: "The dice that the target rolls" } },
    }
}

fn tallies() {
    [
        #{ name: "success", help: "the spell beats its target" },
        #{ name: "backlash", help: "some drain gets through" },
        #{ name: "doom", help: "the caster is knocked out" },
        #{ name: "strain", label: "strain taken", help: "the drain that gets through" },
    ]
}

fn start(s) {
    #{ strain: 0 }
}

fn hits(dice) {
    roll(`${max(dice, 0)}d6cs>=5`)
}

fn cast(state, s) {
    if state.strain >= s.caster.track {
        say("The caster is out cold");
        skip();
        return state;
    }

    let own = min(hits(s.caster.dice - state.strain / 3), s.spell.force);
    let against = hits(s.situation.foe);
    say(`${own} hits against ${against}`);
    if own > against {
        tally("success");
    }

    let strain = max(0, s.spell.drain - hits(s.caster.resist));
    say(`${strain} strain from drain`);
    if strain > 0 {
        tally("backlash");
        tally("strain", strain);
    }
    state.strain = min(state.strain + strain, s.caster.track);
    if state.strain == s.caster.track {
        tally("doom");
    }
    state
}

fn long_rest(state, s) {
    state.strain = 0;
    state
}
