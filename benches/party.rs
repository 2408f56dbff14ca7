//! The example party of four, with default options: a campaign, and a book that chooses each spell's lineup.

use std::sync::Arc;
use std::time::Duration;

use criterion::Criterion;
use serde_json::json;
use spellodds::request::{Format, Request};
use spellodds::scenario::{MemoryFiles, bundled};

const SPELL_COUNT: usize = 50;
const CHECKS: [&str; 5] =
    ["Int (Arcana)", "Wis (Religion)", "Cha (Performance)", "Wis (Yog-Sothothery)", "Dex or Cha (Persuasion)"];

/// Builds a list whose spells allow from 0 to 3 secondaries, and all do damage on a failure.
fn build_spell_list() -> String {
    let rows = (0..SPELL_COUNT).map(|index| {
        let checks = [index, index / 2 + 1, index / 5 + 2].map(|offset| CHECKS[offset % CHECKS.len()]).join(",");
        format!(
            "Spell {index},{},{},{checks},0-{},{}d6,1,1\n",
            1 + index % 9,
            12 + index % 11,
            index % 4,
            1 + index % 6
        )
    });
    let header = "name,level,dc,check1,check2,check3,acolytes,failure damage,failure exhaustion,fright days\n";
    std::iter::once(header.into()).chain(rows).collect()
}

fn bench_party(criterion: &mut Criterion) {
    let spell_list = build_spell_list();
    let files = bundled::list_examples().into_iter().chain([("fifty.csv".as_ref(), spell_list.as_bytes())]);
    let files = Arc::new(files.collect::<MemoryFiles>());
    let requests = [
        ("campaign-20-days", json!({ "command": "run", "files": ["formula-party.toml"] })),
        (
            "book-50",
            json!({ "command": "book", "sheet": "fifty.csv", "base": "spellbook-base.toml", "casters": ["casters/party.toml"] }),
        ),
    ];
    let mut group = criterion.benchmark_group("party");
    for (name, request) in requests {
        let request: Request = serde_json::from_value(request).expect("the request is valid");
        group.bench_function(name, |bench| {
            bench.iter(|| {
                let response = request.answer(files.clone(), None).expect("the computation succeeds");
                response.render(Format::Text, &Default::default()).expect("the write succeeds")
            })
        });
    }
}

fn main() {
    let mut criterion =
        Criterion::default().sample_size(10).measurement_time(Duration::from_secs(30)).configure_from_args();
    bench_party(&mut criterion);
    criterion.final_summary();
}
