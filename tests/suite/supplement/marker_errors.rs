//! Invalid markers and commands, and the limits.

use super::fixtures::*;
use crate::support::*;

#[test]
fn each_error_names_its_line_and_nothing_is_written() {
    let directory = TestDirectory::new();
    let valid = format!("It is {}.\n\n", format_region(SUCCESS_COMMAND, ""));
    let opening = format!("<!-- spellodds {SWEEP_COMMAND} -->\n");
    let sweep_with = |options: &str| format_region(&format!("{SWEEP_COMMAND} {options}"), "");
    for (invalid, phrase) in [
        (opening.clone(), "a.md:3: this region is not closed"),
        (format!("{opening}{}", sweep_with("")), "a.md:4: this region is nested in that of line 3"),
        ("<!-- /spellodds -->".into(), "a.md:3: this closing marker has no"),
        ("<!-- spellodds run spell.toml".into(), "a.md:3: this marker's comment is never closed"),
        (format_region("swep spell.toml", ""), "a.md:3: unknown command `swep`; did you mean `sweep`?"),
        (format_region("build a.md", ""), "a.md:3: a region cannot run `build`"),
        (format_region("run", ""), "a.md:3: `run` needs a scenario file"),
        (format_region("run 'spell.toml", ""), "a.md:3: the command has a quote that is not closed"),
        (format_region("run missing.toml", ""), "a.md:3: cannot read missing.toml"),
        (format_region("tune spell.toml --vary spell.dc --apply", ""), "a.md:3: a region cannot use `--apply`"),
        (format_region(SUCCESS_COMMAND, ""), "a.md:3: an inline region starts this line"),
        (format!("- {}", format_region(SUCCESS_COMMAND, "")), "join it to the line above"),
        (format!("See {}", sweep_with("")), "a.md:3: this region gives a table or a chart"),
        (sweep_with("--out=charts"), "a.md:3: a region cannot use `--out`"),
        (sweep_with("--titel x"), "a.md:3: unexpected argument '--titel' found; a similar argument exists: '--title'"),
        (sweep_with("--title '<!--'"), "a.md:3: a command cannot hold the comment delimiter `<!--`"),
        (sweep_with("--format typst"), "a.md:3: a .md document cannot hold the format \"typst\""),
        (sweep_with("--set spell.dcc=3"), "a.md:3: spell.dcc: unknown key"),
        (sweep_with("--chart swep"), "a.md:3: `sweep` has no chart `swep`"),
        (sweep_with("--chart ../sweep.svg"), "a.md:3: `../sweep.svg` is outside the document's directory"),
        (sweep_with("--save x/../../odds.tsv"), "is outside the document's directory"),
        (sweep_with(&format!("--save {}", directory.path("odds.tsv").display())), "outside the document's directory"),
        (sweep_with("--save .hidden/odds.tsv"), "is not the name of a visible file"),
        (sweep_with("--save a.md"), "a.md:3: a.md is an input of the build"),
        (sweep_with("--save spell.toml --format tsv"), "a.md:3: spell.toml is an input of the build"),
        (["--save a.tsv", "--save a.tsv --odds"].map(sweep_with).join("\n"), "a.md:4: a.tsv is also written by"),
    ] {
        let text = format!("{valid}{invalid}\n");
        directory.write("a.md", &text);
        directory.assert_fails("build a.md", &[phrase]);
        assert_eq!(directory.read("a.md"), text);
        assert_eq!(std::fs::read_dir(directory.path("")).unwrap().count(), 2, "{invalid}");
    }
}

#[test]
fn every_error_of_every_document_is_listed() {
    let directory = TestDirectory::new();
    let valid = format_region(SWEEP_COMMAND, "");
    directory.write("valid.md", &valid);
    directory.write("a.typ", "/* spellodds nope *//* /spellodds */\r\r/* spellodds run no.toml *//* /spellodds */");
    directory.write("b.tex", "\n% spellodds dice 1d6\n% /spellodds of the time\n% spellodds dice 1d6\n");
    let phrases =
        ["a.typ:1: unknown command", "a.typ:3: cannot read", "b.tex:3: there is text", "b.tex:4: this region"];
    directory.assert_fails("build valid.md a.typ b.tex", &phrases);
    assert_eq!(directory.read("valid.md"), valid);
}

#[test]
fn an_unreachable_target_fails_its_region() {
    let text = format!("DC {}", format_region("tune spell.toml --vary spell.dc=18..20 --at-least success=90%", "18"));
    let error = build_in_memory("a.md", text.as_bytes(), &[]).err().unwrap();
    assert!(!error.is_bad_input() && error.to_string().contains("a.md:1: "), "{error}");
}

#[test]
fn limits_hold_at_their_boundaries() {
    let get_message = |name: &str, bytes: &[u8]| build_in_memory(name, bytes, &[]).err().unwrap().to_string();
    let region = format_region("nope", "");
    assert_contains(&get_message("a.html", region.repeat(2_000).as_bytes()), &["has 2,000 errors"]);
    assert_contains(&get_message("a.html", region.repeat(2_001).as_bytes()), &["the limit of 2,000 regions"]);
    assert_contains(&get_message("a.html", &vec![b'a'; (10 << 20) + 1]), &["the limit of 10 MB"]);
    assert_contains(&get_message("a.docx", b""), &[".md, .html, .typ or .tex"]);
    assert_contains(&get_message("a.md", b"\xef\xbb\xbfcaf\xe9"), &["not valid UTF-8"]);
}
