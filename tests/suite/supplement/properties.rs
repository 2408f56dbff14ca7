//! Building twice changes nothing, and no byte outside a region ever changes.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::fixtures::*;

/// The name of a document, the delimiters of its comments, and a code block that holds a marker.
const SYNTAXES: [[&str; 4]; 4] = [
    ["a.md", "<!-- ", " -->", "```\n<!-- spellodds no -->\n```"],
    ["a.html", "<!-- ", " -->", "<pre><!-- /spellodds --></pre>"],
    ["a.typ", "/* ", " */", "`/* spellodds no */`"],
    ["a.tex", "% ", "\n", "\\verb|% spellodds no|"],
];
const INLINE_COMMANDS: [&str; 2] = [SUCCESS_COMMAND, "tune spell.toml --vary spell.dc=10..12 --target success=50%"];
const BLOCK_COMMANDS: [&str; 2] = [SWEEP_COMMAND, "dice 1d4 --title 'Zoë’s'"];
/// Stands for the content of a region. No generated text has it.
const PLACEHOLDER: char = '\u{1}';
const SYNTAX_FRAGMENTS: [&str; 28] = [
    "<!-- spellodds dice 2 -->",
    "<!-- /spellodds -->",
    "/* spellodds dice 2 */",
    "/* /spellodds */",
    "% spellodds dice 2\n",
    "% /spellodds\n",
    "<!--",
    "-->",
    "/*",
    "*/",
    "\n",
    "\r",
    "\n\n",
    "> ",
    "- ",
    "    ",
    "`",
    "```",
    "\\",
    "\\verb",
    "\"",
    "#f(",
    ")",
    "[",
    "]",
    "<pre",
    "<a b='",
    "é",
];

#[derive(Clone, Copy, Debug)]
enum TextEncoding {
    Utf8,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
    Windows1252,
}

impl TextEncoding {
    fn encode(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self {
            TextEncoding::Utf8 => text.into(),
            TextEncoding::Utf8WithMark => marked.into(),
            TextEncoding::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            TextEncoding::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            TextEncoding::Windows1252 => encoding_rs::WINDOWS_1252.encode(text).0.into(),
        }
    }

    /// Decodes without loss, and keeps any byte-order mark.
    fn decode(self, bytes: &[u8]) -> String {
        let encoding = match self {
            TextEncoding::Utf8 | TextEncoding::Utf8WithMark => encoding_rs::UTF_8,
            TextEncoding::Utf16Le => encoding_rs::UTF_16LE,
            TextEncoding::Utf16Be => encoding_rs::UTF_16BE,
            TextEncoding::Windows1252 => encoding_rs::WINDOWS_1252,
        };
        encoding.decode_without_bom_handling_and_without_replacement(bytes).unwrap().into()
    }
}

/// Generates a document's name, and its text with [`PLACEHOLDER`] in each region. Line endings are mixed.
fn generate_template() -> impl Strategy<Value = (&'static str, String)> {
    let paragraph = ("[A-Z][a-z ,.é’\t]{0,20}", 0..6_usize, select(&["\n", "\r\n", "\r"]));
    (select(&SYNTAXES), prop::collection::vec(paragraph, 1..5), "[a-z ]{0,3}").prop_map(
        |([name, start, end, code_block], paragraphs, last_line)| {
            let format_markers =
                |command| format!("{start}spellodds {command}{end}{PLACEHOLDER}{start}/spellodds{end}");
            let paragraphs = paragraphs.into_iter().map(|(prose, variant, line_ending)| {
                let text = match variant {
                    0..2 => format!("{prose}{}{prose}", format_markers(INLINE_COMMANDS[variant])),
                    2..4 => format!("{prose}\n{}\n{prose}", format_markers(BLOCK_COMMANDS[variant - 2])),
                    4 => format!("{prose}\n{code_block}"),
                    _ => format!("{prose}{start}a comment{end}"),
                };
                format!("{text}\n\n").replace('\n', line_ending)
            });
            (name, format!("Café\n\n{}{last_line}", paragraphs.collect::<String>()))
        },
    )
}

/// Returns whether `text` is `template` with any text for each [`PLACEHOLDER`].
fn matches_template(text: &str, template: &str) -> bool {
    let mut parts = template.split(PLACEHOLDER);
    let after_first = text.strip_prefix(parts.next().unwrap());
    // Every later part starts with a closing marker, which no result holds.
    let remainder = parts.try_fold(after_first, |rest, part| {
        let marker = &part[..part.find("/spellodds")? + "/spellodds".len()];
        Some(rest?[rest?.find(marker)?..].strip_prefix(part))
    });
    remainder == Some(Some(""))
}

fn create_config(default_case_count: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(default_case_count, |count| count.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(create_config(64))]

    #[test]
    fn a_build_keeps_the_text_outside_regions_and_is_idempotent(
        (name, template) in generate_template(),
        encoding in select(&[TextEncoding::Utf8, TextEncoding::Utf8WithMark, TextEncoding::Utf16Le, TextEncoding::Utf16Be, TextEncoding::Windows1252]),
        old_content in select(&["", "71"]),
    ) {
        let built = build_in_memory(name, &encoding.encode(&template.replace(PLACEHOLDER, old_content)), &[]).unwrap();
        let text = encoding.decode(&built.document.bytes);
        prop_assert!(matches_template(&text, &encoding.decode(&encoding.encode(&template))), "{text:?}");
        prop_assert_eq!(built.stale_lines.len(), template.matches(PLACEHOLDER).count());

        let lock = built.lock.as_ref().map(|lock| (lock.name.to_str().unwrap(), &lock.bytes[..]));
        let rebuilt = build_in_memory(name, &built.document.bytes, lock.as_slice()).unwrap();
        prop_assert_eq!(&rebuilt.document, &built.document);
        prop_assert!(rebuilt.updates.is_empty() && rebuilt.changes.is_empty() && rebuilt.is_up_to_date());
    }
}

proptest! {
    #![proptest_config(create_config(1_000))]

    #[test]
    fn any_syntax_is_refused_or_built_idempotently(
        [name, ..] in select(&SYNTAXES),
        fragments in prop::collection::vec(select(&SYNTAX_FRAGMENTS), 0..12),
    ) {
        match build_in_memory(name, fragments.concat().as_bytes(), &[]) {
            Ok(built) => prop_assert_eq!(&build_in_memory(name, &built.document.bytes, &[]).unwrap().document, &built.document),
            Err(error) => prop_assert!(error.is_bad_input() && error.to_string().contains(&format!("{name}:")), "{error}"),
        }
    }
}
