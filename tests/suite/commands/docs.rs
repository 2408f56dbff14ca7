//! The manual's commands run, and what is committed is what the program makes today.
//!
//! `SPELLODDS_BLESS=1 cargo test docs` rewrites the generated files.

use crate::support::*;

/// Runs `spellodds ... [> FILE]`, and returns what it printed.
pub fn run_shell_line(directory: &TestDirectory, line: &str) -> String {
    let line = line.trim().strip_prefix("spellodds ").unwrap();
    let (arguments, file) = line.split_once(" > ").map_or((line, None), |(arguments, file)| (arguments, Some(file)));
    let out = directory.run_ok(arguments);
    file.iter().for_each(|file| directory.write(file, &out));
    out
}

fn is_blessing() -> bool {
    std::env::var_os("SPELLODDS_BLESS").is_some()
}

fn assert_current(path: &str, generated: &str) {
    if is_blessing() {
        std::fs::write(resolve_project_path(path), generated).unwrap();
    }
    assert!(
        std::fs::read_to_string(resolve_project_path(path)).unwrap() == generated,
        "{path} is out of date; see the top of {}",
        file!()
    );
}

/// Runs a page's `sh` blocks in order. A `text` block is what the command before it prints, or the start of that.
/// A block whose first line is a comment that names a file is that file.
fn run_doc_examples(page: &str) -> TestDirectory {
    let directory = TestDirectory::with_examples();
    let (mut printed, mut commands) = (String::new(), 0);
    let mut parts: Vec<String> =
        std::fs::read_to_string(resolve_project_path(page)).unwrap().split("```").map(String::from).collect();
    for block in parts.iter_mut().skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        let named = body
            .lines()
            .next()
            .and_then(|line| line.strip_prefix(['#', '/']))
            .map(|name| name.trim_start_matches(['/', ' ']));
        if language == "sh" {
            for line in body
                .lines()
                .map(|line| line.replace("cargo run --release --", "spellodds"))
                .filter(|line| line.starts_with("spellodds "))
            {
                (printed, commands) = (run_shell_line(&directory, line.split("  #").next().unwrap()), commands + 1);
            }
        } else if language == "text" {
            *block = format!("text\n{}", printed.split_inclusive('\n').take(body.lines().count()).collect::<String>());
        } else if let Some(name) = named.filter(|name| name.contains('.') && !name.contains(' ')) {
            directory.write(name, body);
        }
    }
    assert!(commands > 0, "{page} has no command");
    assert_current(page, &parts.join("```"));
    directory
}

#[test]
fn the_readme_runs_and_its_main_job_is_what_output_holds() {
    run_doc_examples("README.md");
    let directory = TestDirectory::new();
    directory.run_ok("compare");
    for file in ["summary.csv", "distributions.csv", "doom.csv"] {
        assert_current(&format!("output/{file}"), &directory.read(&format!("output/{file}")));
    }
}

#[test]
fn the_guides_run() {
    for page in
        ["balancing", "scenarios", "spellbooks", "scripts", "dice", "methods", "commands", "play", "party", "comparing"]
    {
        run_doc_examples(&format!("docs/{page}.md"));
    }
}

#[test]
fn the_publishing_guide_runs() {
    run_doc_examples("docs/publishing.md");
}

#[test]
fn the_sample_chapter_is_up_to_date() {
    let paths = ["typ", "md"].map(|extension| resolve_project_path(&format!("output/supplement/chapter.{extension}")));
    let mut command = TestDirectory::new().build_command(if is_blessing() { "build" } else { "build --check" });
    let output = command.current_dir(resolve_project_path("")).args(paths).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_questions_guide_runs() {
    run_doc_examples("docs/questions.md");
}

#[test]
fn each_system_has_its_page() {
    for system in spellodds::scenario::System::built_in() {
        let name = &system.manual.name;
        assert_current(
            &format!("docs/systems/{name}.md"),
            &TestDirectory::new().run_ok(&format!("rules {name} --format markdown")),
        );
    }
}

#[test]
fn the_guide_to_rule_tables_runs() {
    run_doc_examples("docs/tables.md");
}
