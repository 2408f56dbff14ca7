// Wild magic that builds. After each spell, a d20 at or under the threshold is a surge. The threshold grows
// with every spell that brings none, and a surge resets it.

fn keys() {
    #{ rules: #{ die: 20, threshold: 1, growth: 1, rest_resets: false }, plan: #{ stop_on_surge: false } }
}

fn tallies() {
    ["success", "backlash"]
}

fn start(s) {
    #{ threshold: s.rules.threshold }
}

fn cast(state, s) {
    tally("success");
    if die(s.rules.die) <= state.threshold {
        say(`At or under ${state.threshold}: the magic surges`);
        tally("backlash");
        state.threshold = s.rules.threshold;
        if s.plan.stop_on_surge {
            end_trial();
        }
    } else {
        say(`Above ${state.threshold}: it holds`);
        state.threshold += s.rules.growth;
    }
    state
}

fn long_rest(state, s) {
    if s.rules.rest_resets {
        state.threshold = s.rules.threshold;
    }
    state
}
