//! Output files: backups, the manifest and rollback.

use crate::support::*;

fn list_directory(directory: &TestDirectory, path: &str) -> Vec<String> {
    let mut names: Vec<String> = std::fs::read_dir(directory.path(path))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn scenario_names_cannot_escape_the_directory_or_overwrite_one_another() {
    let directory = TestDirectory::new();
    directory.run_ok("run spell.toml spell.toml --set name=../../x --trials 100 --out deep/out");
    assert_eq!(
        (list_directory(&directory, "."), list_directory(&directory, "deep")),
        (vec!["deep".into(), "spell.toml".into()], vec!["out".into()])
    );
    assert_eq!(list_directory(&directory, "deep/out").iter().filter(|name| name.ends_with("damage.svg")).count(), 2);
    assert_contains(&directory.read("deep/out/summary.csv"), &["../../x,formula", "../../x (2),formula"]);
}

#[test]
fn an_input_is_never_overwritten() {
    let directory = TestDirectory::new();
    directory.write("book.csv", "name,dc\nA,10\n");
    directory.assert_fails("book book.csv --base spell.toml --out .", &["is an input"]);
    assert_eq!((directory.read("book.csv").as_str(), list_directory(&directory, ".").len()), ("name,dc\nA,10\n", 2));

    directory.write("scenarios/magic-dice.toml", "mine");
    assert_contains(&directory.run("examples scenarios").stderr, &["kept your own"]);
    assert_eq!(directory.read("scenarios/magic-dice.toml"), "mine");
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_earlier_results_as_they_were() {
    let directory = TestDirectory::new();
    directory.run_ok("compare spell.toml --trials 100");
    let before = (directory.read("output/summary.csv"), list_directory(&directory, "output"));
    // The tables fit within this limit on a file's size, and the pictures do not.
    let line = format!(
        "trap '' XFSZ; ulimit -f 40; exec '{}' compare spell.toml --trials 200",
        env!("CARGO_BIN_EXE_spellodds")
    );
    let output =
        std::process::Command::new("sh").args(["-c", &line]).current_dir(directory.path(".")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_contains(&String::from_utf8_lossy(&output.stderr), &["cannot write"]);
    assert_eq!((directory.read("output/summary.csv"), list_directory(&directory, "output")), before);
    assert_eq!(directory.run("compare spell.toml --trials 100 --out spell.toml/inside").status, 1);
}

#[test]
fn broken_pipe_exits_with_zero() {
    for format in ["csv", "json", "text"] {
        let (directory, (reader, writer)) = (TestDirectory::new(), std::io::pipe().unwrap());
        drop(reader);
        let output = directory
            .build_command(&format!("sweep spell.toml --vary spell.dc=1..300 --format {format}"))
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn out_removes_stale_files_and_keeps_user_files() {
    let directory = TestDirectory::with_examples();
    let has = |name: &str| directory.path(&format!("out/{name}")).exists();
    directory.write("out/report.html", "my report");
    directory.write("out/notes.txt", "my notes");
    let output = directory.run("compare scenarios/flux-careful.toml --set plan.days=2 --trials 100 --out out");
    assert_contains(&output.stderr, &["report.html was yours", "report.backup.html"]);
    assert!(has("doom.png") && has("doom.svg"));
    directory.run_ok("sweep spell.toml --vary spell.dc=1,2 --out out");

    directory.write("out/summary.csv", "edited");
    directory.write("out/doom.svg", "retouched");
    let output = directory.run("run spell.toml --trials 100 --out out");
    assert_contains(
        &output.stderr,
        &["summary.backup.csv", "doom.svg is from an earlier run", "removed from out", "doom.png"],
    );
    assert!(!has("doom.png") && !has("doom.csv") && !has("report.html") && has("sweep.csv"));
    let kept = ["report.backup.html", "notes.txt", "summary.backup.csv", "doom.svg"];
    assert_eq!(
        kept.map(|name| directory.read(&format!("out/{name}"))),
        ["my report", "my notes", "edited", "retouched"]
    );

    let before = list_directory(&directory, "out");
    directory.run_ok("run spell.toml --trials 200 --out out");
    assert_eq!(list_directory(&directory, "out"), before);
    directory.write("out/summary.csv", "again");
    directory.run_ok("run spell.toml --trials 200 --out out");
    assert_eq!(
        [directory.read("out/summary.backup.csv"), directory.read("out/summary.backup-2.csv")],
        ["edited", "again"]
    );
}

#[test]
fn corrupt_or_escaping_manifest_destroys_no_file() {
    let directory = TestDirectory::new();
    let sweep = |dc: u32| directory.run_ok(&format!("sweep spell.toml --vary spell.dc={dc} --out out"));
    sweep(1);
    let (table, manifest) = (directory.read("out/sweep.csv"), directory.read("out/.spellodds.json"));
    directory.write("mine.csv", &table);
    directory.write("out/.spellodds.json", manifest.replace("sweep.csv", "../mine.csv"));
    sweep(2);
    assert_eq!([directory.read("mine.csv"), directory.read("out/sweep.backup.csv")], [table.as_str(); 2]);
    directory.write("out/.spellodds.json", "<<<<<<< HEAD");
    sweep(3);
    assert!(directory.path("out/sweep.backup-2.csv").exists());
}

#[test]
fn workbook_export_removes_no_other_file() {
    let directory = TestDirectory::new();
    directory.run_ok("compare spell.toml --trials 100");
    directory.run_ok("run spell.toml --trials 100 --format xlsx");
    assert!(directory.path("output/run.xlsx").exists() && directory.path("output/report.html").exists());
}

#[test]
fn save_writes_what_would_be_printed_in_the_format_of_its_extension() {
    let directory = TestDirectory::new();
    let sweep = "sweep spell.toml --vary spell.dc=10..12";
    for (file, format) in
        [("a.txt", "text"), ("a", "text"), ("a.CSV", "csv"), ("in/a.md", "markdown"), ("a.typ", "typst")]
    {
        assert_eq!(directory.run_ok(&format!("{sweep} --save {file}")), "");
        assert_eq!(directory.read(file), directory.run_ok(&format!("{sweep} --format {format}")));
    }
    directory.run_ok(&format!("{sweep} --format homebrewery --save in/a.md"));
    assert_eq!(directory.read("in/a.md"), directory.run_ok(&format!("{sweep} --format homebrewery")));
    assert_eq!(list_directory(&directory, "in"), [".spellodds.json", "a.md"]);
    for command in ["replay spell.toml", "rules flux", "schema", "completions bash", "new script"] {
        directory.run_ok(&format!("{command} --save b.txt"));
        assert_eq!(directory.read("b.txt"), directory.run_ok(command));
    }
    directory.run_ok(&format!("{sweep} --save a.xlsx"));
    assert!(std::fs::read(directory.path("a.xlsx")).unwrap().starts_with(b"PK") && !directory.path("output").exists());
    directory.assert_fails(&format!("{sweep} --save a.pdf"), &["a.pdf", "--format"]);
    directory.assert_fails(&format!("{sweep} --save spell.toml --format text"), &["is an input"]);
}

#[test]
fn new_backs_up_an_existing_scenario() {
    let directory = TestDirectory::new();
    let mine = directory.read("spell.toml");
    assert_contains(&directory.run("new flux --save spell.toml").stderr, &["spell.backup.toml"]);
    assert_eq!(
        (directory.read("spell.backup.toml"), directory.read("spell.toml")),
        (mine, directory.run_ok("new flux"))
    );
}

#[test]
fn only_a_saved_table_that_is_not_ascii_has_a_byte_order_mark() {
    let directory = TestDirectory::new();
    for (name, marked) in [("Ægir", true), ("Aegir", false)] {
        let run = format!("run spell.toml --set name={name} --method exact");
        directory.run_ok(&format!("{run} --save a.csv --out out"));
        assert_eq!(["a.csv", "out/summary.csv"].map(|file| directory.read(file).starts_with('\u{feff}')), [marked; 2]);
        assert!(directory.run_ok(&format!("{run} --format csv")).starts_with("scenario"));
    }
}

#[test]
fn save_backs_up_every_file_that_spellodds_did_not_write() {
    let directory = TestDirectory::new();
    for extension in ["xlsx", "csv", "md", "txt", "html"] {
        directory.write(&format!("spells.{extension}"), "mine");
        let output = directory.run(&format!("sweep spell.toml --vary spell.dc=1,2 --save spells.{extension}"));
        assert_contains(&output.stderr, &[&format!("spells.backup.{extension}")]);
        assert_eq!(directory.read(&format!("spells.backup.{extension}")), "mine");
    }
}

#[test]
fn save_replaces_its_own_file_until_that_is_edited_or_read_only() {
    let directory = TestDirectory::new();
    let save = |dc: u32| directory.run_ok(&format!("sweep spell.toml --vary spell.dc={dc} --save in/odds.csv"));
    save(1);
    save(2);
    assert_eq!(list_directory(&directory, "in"), [".spellodds.json", "odds.csv"]);

    directory.write("in/odds.csv", "edited");
    save(3);
    assert_eq!(directory.read("in/odds.backup.csv"), "edited");

    let protected = directory.read("in/odds.csv");
    let mut permissions = directory.path("in/odds.csv").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(directory.path("in/odds.csv"), permissions).unwrap();
    save(4);
    assert_eq!(directory.read("in/odds.backup-2.csv"), protected);
    save(5);
    assert_eq!(list_directory(&directory, "in").len(), 4);
}

#[test]
fn save_and_out_share_a_directory() {
    let directory = TestDirectory::new();
    for dc in 1..=2 {
        directory.run_ok(&format!("sweep spell.toml --vary spell.dc={dc} --out out --save ./out/table.md"));
    }
    directory.run_ok("sweep spell.toml --vary spell.dc=3 --out out");
    let names = list_directory(&directory, "out");
    assert!(names.contains(&"table.md".into()) && !names.iter().any(|name| name.contains("backup")), "{names:?}");
}

#[test]
fn concurrent_saves_keep_each_others_manifest_entries() {
    let directory = TestDirectory::new();
    for dc in 1..=2 {
        let children: Vec<_> = (0..8)
            .map(|index| {
                directory.build_command(&format!("sweep spell.toml --vary spell.dc={dc} --save {index}.csv")).spawn()
            })
            .collect();
        children.into_iter().for_each(|child| assert!(child.unwrap().wait().unwrap().success()));
    }
    assert_eq!(list_directory(&directory, ".").len(), 10);
}
