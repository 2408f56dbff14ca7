//! What a build writes: backups, the lock file, charts and saved tables.

use std::collections::BTreeMap;
use std::fs;
use std::time::SystemTime;

use super::fixtures::*;
use crate::support::*;

fn list_modification_times(directory: &TestDirectory) -> BTreeMap<String, SystemTime> {
    let entries = fs::read_dir(directory.path("")).unwrap().map(Result::unwrap);
    entries
        .map(|entry| (entry.file_name().into_string().unwrap(), entry.metadata().unwrap().modified().unwrap()))
        .collect()
}

#[test]
fn a_build_with_nothing_to_change_touches_no_file() {
    let directory = TestDirectory::new();
    let regions = ["", " --chart sweep", " --save odds.xlsx"]
        .map(|option| format_region(&format!("{SWEEP_COMMAND}{option}"), "\n"));
    directory.write("a.md", regions.join("\n\n"));
    directory.run_ok("build a.md");
    let before = list_modification_times(&directory);
    assert_eq!(
        Vec::from_iter(before.keys()),
        ["a-md-sweep.svg", "a.md", "a.md.spellodds.json", "odds.xlsx", "spell.toml"]
    );
    directory.run_ok("build a.md ./a.md");
    assert_eq!(list_modification_times(&directory), before);
}

#[test]
fn only_an_edit_inside_a_region_causes_a_backup() {
    let directory = TestDirectory::new();
    directory.write(
        "a.md",
        format!("It is {}.\n\n{}\n", format_region(SUCCESS_COMMAND, ""), format_region(SWEEP_COMMAND, "")),
    );
    directory.run_ok("build a.md");
    let edit_and_build = |from: &str, to: &str| {
        let edited = directory.read("a.md").replace(from, to);
        assert_ne!(edited, directory.read("a.md"));
        directory.write("a.md", &edited);
        (edited, directory.run("build a.md --format csv"))
    };
    for (from, to) in
        [("It is", "So\nit is"), ("10..12", "9..12"), ("\n", "\r\n"), ("success -->", "success --odds -->")]
    {
        assert_eq!(edit_and_build(from, to).1.status, 0);
        assert!(!directory.path("a.backup.md").exists(), "{from}");
    }
    edit_and_build(" --odds", "");

    let built = directory.read("a.md");
    let (edited, output) = edit_and_build("59%", "60%");
    assert_contains(&output.stderr, &["a.backup.md", "line 4", "edited by hand"]);
    assert_contains(&output.stdout, &["a.md,4,DC 10,", ",60%,59%"]);
    assert_eq!([directory.read("a.backup.md"), directory.read("a.md")], [edited, built]);
}

#[test]
fn charts_and_saved_tables_are_refreshed_beside_the_document() {
    let directory = TestDirectory::new();
    let command = SWEEP_COMMAND.replace("spell.toml", "../spell.toml");
    let options =
        ["--chart sweep", "--chart sweep --theme print", "--chart art/curve.svg", "--save odds.txt --format tsv"];
    directory
        .write("book/a.md", options.map(|option| format_region(&format!("{command} {option}"), "\n")).join("\n\n"));
    directory.run_ok("build book/a.md");
    for name in ["a-md-sweep.svg", "a-md-sweep-2.svg", "art/curve.svg"] {
        assert_contains(&directory.read("book/a.md"), &[&format!("]({name})")]);
        assert!(directory.read(&format!("book/{name}")).starts_with("<svg"));
    }
    let print_table = || directory.run_ok(&format!("{SWEEP_COMMAND} --format tsv"));
    assert_eq!(directory.read("book/odds.txt"), print_table());

    directory.write("spell.toml", format!("{SPELL}[caster]\nbonus = 1\n"));
    directory.write("book/art/curve.svg", "retouched");
    assert_eq!(directory.run("build book/a.md --check").status, 1);
    assert_eq!(directory.run_csv("build book/a.md").len(), 4 * 3);
    assert_eq!(directory.read("book/odds.txt"), print_table());
    assert_eq!(directory.read("book/art/curve.backup.svg"), "retouched");
    assert!(!directory.path("book/odds.backup.txt").exists());
}

#[test]
fn a_failed_write_changes_no_document() {
    let directory = TestDirectory::new();
    let text = format_region(SWEEP_COMMAND, "");
    directory.write("a.md", &text);
    directory.write("b.md", format_region(&format!("{SWEEP_COMMAND} --save spell.toml/odds.tsv"), ""));
    let before = list_modification_times(&directory);
    assert_eq!(directory.run("build a.md b.md").status, 1);
    assert_eq!(list_modification_times(&directory), before);
}

#[test]
fn an_invalid_lock_file_is_ignored() {
    let directory = TestDirectory::new();
    directory.write("a.md", build_text("a.md", &format_region(SWEEP_COMMAND, "")));
    directory.write("a.md.spellodds.json", "<<<<<<< HEAD");
    assert_contains(&directory.run("build a.md").stderr, &["not a valid lock file", "nothing to change"]);
    assert_contains(&directory.read("a.md.spellodds.json"), &[r#"["10", "59%"],"#]);
}

#[cfg(unix)]
#[test]
fn a_linked_document_stays_a_link_and_a_linked_directory_is_refused() {
    use std::os::unix::fs::symlink;

    let directory = TestDirectory::new();
    directory.write("drafts/a.md", format_region(SWEEP_COMMAND, ""));
    symlink("drafts/a.md", directory.path("a.md")).unwrap();
    directory.run_ok("build a.md");
    assert!(directory.path("a.md").is_symlink() && directory.read("drafts/a.md").contains("59%"));

    directory.write("book/b.md", format!("\n{}", format_region("dice 1d6 --save link/odds.tsv", "")));
    symlink("../drafts", directory.path("book/link")).unwrap();
    directory.assert_fails("build book/b.md", &["outside the document's directory", "b.md:2"]);
    assert!(!directory.path("drafts/odds.tsv").exists());
}
