//! Benchmarks building a chapter with 200 regions, one of which is a book of 300 spells. The goal is 3 s.

use std::path::Path;
use std::sync::Arc;

use criterion::Criterion;
use spellodds::scenario::{MemoryFiles, bundled};
use spellodds::supplement::build_document;

const REGION_COUNT: usize = 200;
const SPELL_COUNT: usize = 300;

fn generate_spell_list() -> String {
    let rows = (0..SPELL_COUNT).map(|index| format!("Spell {index},{},{}\n", 1 + index % 9, 10 + index % 17));
    format!("Name,Level,DC\n{}", rows.collect::<String>())
}

/// No two commands are the same request, so none shares another's work.
fn generate_chapter() -> String {
    let casters = "--caster casters/novice.toml --caster casters/adept.toml";
    let mut chapter =
        format!("<!-- spellodds book spells.csv --base spellbook-base.toml {casters} -->\n<!-- /spellodds -->\n");
    for index in 1..REGION_COUNT {
        let formula = format!("formula-scholar.toml --set caster.bonus={}", index / 20);
        let (prefix, command) = match index % 20 {
            0 => ("", format!("sweep {formula} --vary spell.dc=10..25")),
            1 => ("It takes DC ", format!("tune {formula} --vary spell.dc --target success=65%")),
            2 => ("Doom comes to ", format!("run flux-careful.toml --set plan.days={} --measure doom", 1 + index / 20)),
            3 => (
                "It costs ",
                format!("run cthulhu-first-casting.toml --set caster.pow={} --measure san.mean", 40 + index / 4),
            ),
            offset => ("It works ", format!("run {formula} --set spell.dc={} --measure success", 8 + offset)),
        };
        chapter += &format!("\n{prefix}<!-- spellodds {command} --><!-- /spellodds -->\n");
    }
    chapter
}

fn main() {
    let spell_list = generate_spell_list();
    let chapter = generate_chapter();
    let examples =
        bundled::list_examples().into_iter().map(|(name, bytes)| (Path::new(&name).to_owned(), bytes.to_vec()));
    let generated = [("spells.csv".into(), spell_list.into_bytes()), ("chapter.md".into(), chapter.into_bytes())];
    let files = Arc::new(MemoryFiles::from_iter(examples.chain(generated)));
    let build_chapter = || {
        let built = build_document(files.clone(), Path::new("chapter.md"), &Default::default());
        assert_eq!(built.unwrap_or_else(|error| panic!("{error}")).region_count, REGION_COUNT);
    };
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    criterion.bench_function("supplement/chapter", |bench| bench.iter(build_chapter));
    criterion.final_summary();
}
