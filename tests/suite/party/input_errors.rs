//! The messages for an invalid party.

use crate::support::*;

const MEMBERS: &str = "caster.name = 'Ada'\nsecondary = [{ name = 'Maud' }, { name = 'Zann' }]";

#[test]
fn unknown_primary_lists_the_members() {
    let directory = TestDirectory::new();
    directory.write("party.toml", MEMBERS);
    directory.assert_fails(
        "run spell.toml --caster party.toml --set plan.primary=Maude",
        &["`plan.primary` is `Maude`", "did you mean `Maud`?", "`Ada`, `Maud`, `Zann` or `best`"],
    );
}

#[test]
fn bound_on_hp_requires_the_primarys_hp() {
    let directory = TestDirectory::new();
    directory.write("party.toml", MEMBERS);
    directory.assert_fails(
        "run spell.toml --caster party.toml --set plan.primary=Zann --set caster.hp=9 --set plan.min_hp=3",
        &["`Zann` leads and has no `hp`", "`secondary.2.hp`"],
    );
}

#[test]
fn repeated_name_is_an_error_among_individuals_and_a_caveat_among_acolytes() {
    let directory = TestDirectory::new();
    directory.write("party.toml", MEMBERS.replace("Zann", "maud"));
    let command = "run spell.toml --caster party.toml --set spell.max_secondary=2 --method exact";
    for assignment in ["plan.primary=Maud", "secondary.1.hp=5", "party.level=3"] {
        directory
            .assert_fails(&format!("{command} --set {assignment}"), &["two members of the party are named `maud`"]);
    }
    assert_contains(&directory.run_ok(command), &["Two members are named “maud”"]);
}

#[test]
fn party_option_requires_distinctly_named_casters_in_every_command() {
    let directory = TestDirectory::new();
    directory.write("list.csv", "Name,DC\nWard,13\n");
    directory.write("a.toml", "caster.name = 'Ada'");
    directory.write("b.toml", "name = 'ada'\ncaster.int = 12");
    for command in [
        "run spell.toml",
        "compare spell.toml",
        "sweep spell.toml --vary spell.dc=1..2",
        "tune spell.toml --vary spell.dc=1..2 --most success",
        "book list.csv --base spell.toml",
    ] {
        directory.assert_fails(&format!("{command} --party"), &["a party needs casters", "--caster"]);
        directory.assert_fails(
            &format!("{command} --party --caster a.toml --caster b.toml"),
            &["two members of the party are named `ada`"],
        );
    }
}

#[test]
fn party_size_limit_is_inclusive() {
    let draft = spellodds::scenario::Draft::parse("flux.toml", "system = 'flux'").unwrap();
    let names: Vec<String> = (0..51).map(|number| number.to_string()).collect();
    let members: Vec<_> = names.iter().map(|name| (name.as_str(), &draft)).collect();
    assert!(spellodds::scenario::Draft::from_members("All", &members[..50]).is_ok());
    assert_contains(
        spellodds::scenario::Draft::from_members("All", &members).err().unwrap().message(),
        &["limit is 50"],
    );
}

#[test]
fn party_level_that_nobody_follows_cannot_be_varied() {
    let directory = TestDirectory::new();
    directory
        .assert_fails("sweep spell.toml --set caster.level=3 --vary party.level=1..20", &["everyone gives a level"]);
}
