//! What each kind of region prints.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use spellodds::request::{Format, Request};
use spellodds::scenario::{Files, MemoryFiles};
use spellodds::supplement::format_live_region;

use super::fixtures::*;
use crate::support::*;

#[test]
fn an_inline_figure_is_bare_and_escaped_for_its_document() {
    assert_eq!([format_expected_chance(13, 0), format_expected_chance(20, 0)], ["32%", "<1%"]);
    let rare = format!("{SUCCESS_COMMAND} --set spell.dc=20");
    for (name, template, command, expected) in [
        ("a.md", "It is <!-- spellodds CMD -->@<!-- /spellodds --> sure.", SUCCESS_COMMAND, "32%"),
        ("a.md", "| a |\n|---|\n| <!-- spellodds CMD -->@<!-- /spellodds --> |", &rare, "&lt;1%"),
        ("a.html", "<p>\n<!--spellodds CMD-->@<!--/spellodds-->", &rare, "&lt;1%"),
        ("a.typ", "/* spellodds CMD */@/* /spellodds */", &rare, r"\<1%"),
        ("a.typ", "#strong(/* spellodds CMD */@/* /spellodds */)", SUCCESS_COMMAND, "[32%]"),
        ("a.tex", "50\\% spellodds % spellodds CMD\n@  % /spellodds\n{} sure.", SUCCESS_COMMAND, "32\\%%\n"),
        ("a.tex", "DC % spellodds CMD\n@% /spellodds", "tune spell.toml --vary spell.dc --target success=50%", "11%\n"),
    ] {
        let template = template.replace("CMD", command);
        assert_eq!(build_text(name, &template.replace('@', "")), template.replace('@', expected));
    }
}

#[test]
fn a_table_is_what_the_command_prints() {
    let directory = TestDirectory::new();
    for (name, template, format) in [
        ("a.md", "<!-- spellodds CMD -->\n\n@\n<!-- /spellodds -->\n", "markdown"),
        ("a.md", "<!-- spellodds CMD --format homebrewery -->\n\n@\n<!-- /spellodds -->\n", "homebrewery"),
        ("a.md", "<!-- spellodds CMD --format gmbinder -->\n\n@\n<!-- /spellodds -->\n", "gmbinder"),
        ("a.typ", "/* spellodds CMD */\n@/* /spellodds */\n", "typst"),
        ("a.tex", "% spellodds CMD\n@% /spellodds\n", "latex"),
        ("a.tex", "% spellodds CMD --format latex-dnd\n@% /spellodds\n", "latex-dnd"),
    ] {
        let template = template.replace("CMD", SWEEP_COMMAND);
        let table = directory.run_ok(&format!("{SWEEP_COMMAND} --format {format}"));
        assert_eq!(build_text(name, &template.replace('@', "")), template.replace('@', &table));
    }
}

#[test]
fn only_a_measure_of_the_command_is_inline() {
    let scenario = format!("{SPELL}[measures]\nclean = 'success and not backlash'\n");
    let build = |text: String| build_in_memory("a.md", text.as_bytes(), &[("named.toml", scenario.as_bytes())]);
    let tables = build(format_region("run named.toml", "")).unwrap().document.bytes;
    assert_contains(str::from_utf8(&tables).unwrap(), &["| Outcome"]);
    let inline = build(format!("It is {}", format_region("run named.toml --measure success", ""))).unwrap();
    assert!(inline.document.bytes.ends_with(b"-->32%<!-- /spellodds -->"));

    let impossible = format_region("run named.toml --set spell.dc=30 --measure 'backlash given success'", "");
    let error = build(format!("It is {impossible}")).err().unwrap();
    assert_contains(&error.to_string(), &["a.md:1: ", "has no figure for"]);
}

#[test]
fn html_is_an_ascii_fragment() {
    let text = build_text("a.html", &format_region(&format!("{SWEEP_COMMAND} --title 'Ægir <b>'"), ""));
    let (_, content) = text.split_once("-->").unwrap();
    assert_contains(content, &["<figcaption>&#198;gir &lt;b&gt;", ">59%</td>"]);
    assert!(content.is_ascii() && !content.contains("<html") && !content.contains("<svg"), "{content}");
}

#[test]
fn a_table_in_a_block_quote_stays_in_it() {
    let text = build_text("a.md", &format!("> Note\n> {}\n", format_region(SWEEP_COMMAND, "\n> ")));
    assert!(text.lines().count() > 8 && text.lines().all(|line| line.starts_with('>')), "{text}");
}

#[test]
fn a_marker_in_a_code_block_is_text() {
    let region = format_region("nonsense", "1");
    for (name, text) in [
        ("a.md", format!("```\n{region}\n```\n\n`{region}`\n\n    {region}\n")),
        ("a.html", format!("<pre><code>{region}</code></pre>")),
        ("a.typ", "```\n/* spellodds nonsense */\n```\n#raw(\"/* /spellodds */\")".into()),
        ("a.tex", "\\begin{verbatim}\n% spellodds nonsense\n\\end{verbatim}\n\\verb|% /spellodds|".into()),
    ] {
        assert_eq!(build_text(name, &text), text);
    }
}

#[test]
fn a_copied_region_is_already_up_to_date() {
    let files = Arc::new(MemoryFiles::from_iter([("spell.toml", SPELL)]));
    let inline = r#"{"command": "run", "files": ["spell.toml"], "measures": ["success"]}"#;
    let table = r#"{"command": "sweep", "files": ["spell.toml"], "vary": ["spell.dc=10..12"]}"#;
    for (json, prefix) in [(inline, "It is "), (table, "")] {
        let request: Request = serde_json::from_str(json).unwrap();
        for format in [Format::Markdown, Format::Homebrewery, Format::Html, Format::Typst, Format::LatexDnd] {
            let region = format_live_region(files.clone(), &request, format, &Default::default(), None).unwrap();
            assert!(region.contains(if prefix.is_empty() { "59" } else { "32" }), "{region}");
            let text = format!("{prefix}{region}");
            assert_eq!(build_text(&format!("a.{}", format.extension()), &text), text);
        }
    }
}

#[test]
fn regions_with_one_request_read_its_files_once() {
    struct CountingFiles(MemoryFiles, AtomicUsize);
    impl Files for CountingFiles {
        fn read(&self, path: &Path, max_len: u64) -> std::io::Result<Vec<u8>> {
            self.1.fetch_add(usize::from(path.ends_with("spell.toml")), Ordering::Relaxed);
            self.0.read(path, max_len)
        }
        fn is_same_file(&self, first: &Path, second: &Path) -> bool {
            first == second
        }
    }
    let regions = (0..3).map(|decimals| format_region(&format!("{SUCCESS_COMMAND} --decimals {decimals}"), ""));
    let text = format!("It is {}", regions.collect::<String>());
    let files = Arc::new(CountingFiles(MemoryFiles::from_iter([("spell.toml", SPELL), ("a.md", &text)]), 0.into()));
    let built = spellodds::supplement::build_document(files.clone(), "a.md".as_ref(), &Default::default()).unwrap();
    assert_contains(str::from_utf8(&built.document.bytes).unwrap(), &[">32%<", ">31.7%<", ">31.74%<"]);
    assert_eq!(files.1.load(Ordering::Relaxed), 1);
}
