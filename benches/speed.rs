//! Every method on every system, and the studies. All but the studies and commands run on one thread.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use spellodds::engine::{Approach, Length, Method, Options, OutputSelection};
use spellodds::report::writers::{Layout, Page, write};
use spellodds::report::{Report, Style};
use spellodds::rules::{DOOM, SUCCESS, Tallies};
use spellodds::scenario::{Draft, Layers, Scenario};
use spellodds::study::book::{BookCaster, BookOptions, SpellSheet};
use spellodds::study::{Book, Grid, Measure, ScenarioSweep, StudyQuery, SweepResult};

const WORKLOADS: [&str; 10] = [
    "formula-one",
    "formula-cult",
    "mythos-earth-one",
    "mythos-earth-career",
    "flux-day",
    "flux-month",
    "cthulhu-first",
    "cthulhu-campaign",
    "emergency-one",
    "emergency-delve",
];

fn load_workload(name: &str) -> Scenario {
    Scenario::load(format!("benches/workloads/{name}.toml")).expect("a workload is valid")
}

fn create_options(method: Method, trials: u64) -> Options {
    Options { length: Length::Trials(trials), ..Options::by(Approach::Only(method)) }
}

fn bench_methods(criterion: &mut Criterion) {
    for (method, castings) in [(Method::Exact, 0), (Method::Simulate, 50_000_000), (Method::Dice, 1_000_000)] {
        let mut group = criterion.benchmark_group(method.to_string());
        for name in WORKLOADS {
            let scenario = load_workload(name);
            let options = create_options(method, (castings / scenario.plan.casting_count()).max(1));
            group.throughput(Throughput::Elements((castings / scenario.plan.casting_count()).max(1)));
            group.bench_function(name, |bench| {
                bench.iter(|| scenario.odds(&options).expect("the computation succeeds"))
            });
        }
    }
    let strain = Scenario::load("scenarios/strain.toml").expect("an example is valid");
    let trials = 1_000_000;
    let mut group = criterion.benchmark_group("script");
    group.throughput(Throughput::Elements(trials * strain.plan.casting_count()));
    group.bench_function("castings", |bench| {
        bench.iter(|| strain.odds(&create_options(Method::Simulate, trials)).expect("the computation succeeds"))
    });
}

fn create_formula_draft() -> Draft {
    Draft::parse("formula.toml", "system = 'formula'\nspell = { level = 1, dc = 13 }").expect("the input is valid")
}

fn create_success_query(draft: &Draft) -> StudyQuery {
    StudyQuery::from_measures(vec![Measure::from_tally(&draft.system.manual, SUCCESS)])
}

fn run_sweep(vary: &[&str]) -> ScenarioSweep {
    let base = create_formula_draft();
    let grid = Grid::new(&base.settings, vary).expect("the input is valid");
    ScenarioSweep::new(&base, grid, create_success_query(&base), &Options::default()).expect("the computation succeeds")
}

fn sweep_formula_grid() -> ScenarioSweep {
    run_sweep(&["spell.dc=10..35", "caster.bonus=0..14"])
}

/// One tally, exactly, from the scenario's text onwards.
fn bench_one_tally(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("one-tally");
    group.bench_function("formula-grid", |bench| bench.iter(sweep_formula_grid));
    for name in ["flux-day", "flux-month"] {
        let doom = OutputSelection::summary(Tallies::default().with(DOOM));
        group.bench_function(name, |bench| {
            bench
                .iter(|| load_workload(name).compute_odds(doom, &Options::default()).expect("the computation succeeds"))
        });
    }
}

/// Each question beside a plain measure of the same scenario, which it may cost at most five times.
fn bench_questions(criterion: &mut Criterion) {
    const MEASURES: [&str; 4] =
        ["doom", "success and not backlash", "doom given backlash", "streak(not success).at_least.3"];
    let methods = [(Method::Exact, 0), (Method::Simulate, 20_000_000), (Method::Dice, 1_000_000)];
    for (system, day_count, (method, castings)) in
        itertools::iproduct!(["formula", "flux", "cthulhu"], [3, 365], methods)
    {
        let mut draft = Draft::load(format!("scenarios/compare/{system}.toml")).expect("an example is valid");
        draft.set("plan.days", &day_count.to_string()).expect("the input is valid");
        let scenario = draft.build().expect("an example is valid");
        let options = create_options(method, (castings / scenario.plan.casting_count()).max(1));
        let mut group = criterion.benchmark_group(format!("questions/{system}-{day_count}-days-{method}"));
        for text in MEASURES {
            let query =
                StudyQuery::from_measures(vec![Measure::new(scenario.manual(), text).expect("the input is valid")]);
            group.bench_function(text, |bench| {
                bench.iter(|| query.evaluate(&scenario, &options).expect("the computation succeeds"))
            });
        }
    }
}

fn bench_studies(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("studies");
    group.bench_function("grid-26x15", |bench| bench.iter(sweep_formula_grid));

    let sheet = tempfile::NamedTempFile::new().expect("a temporary file can be created");
    let format_row = |number: u32| {
        format!("Spell {number},{},{},Int (Arcana) (diagram),Wis (Religion)\n", 1 + number % 9, 10 + number % 23)
    };
    std::fs::write(
        &sheet,
        ["name,level,dc,check1,check2\n".into(), (0..500).map(format_row).collect::<String>()].concat(),
    )
    .expect("the write succeeds");
    let build_book = || -> spellodds::Result<Book> {
        let base = create_formula_draft();
        let casters =
            ["novice", "adept", "master"].iter().map(|name| Layers::load(format!("scenarios/casters/{name}.toml")));
        let casters = BookCaster::from_files(&base, &casters.collect::<spellodds::Result<Vec<Layers>>>()?)?;
        let question = StudyQuery { export_tallies: Tallies::ALL, ..create_success_query(&base) };
        let sheet = SpellSheet::read(&spellodds::scenario::DiskFiles, &sheet, &casters, &Default::default())?;
        Book::new(sheet, casters, BookOptions { question, ..BookOptions::default() }, &Options::default())
    };
    group.bench_function("book-500x3", |bench| bench.iter(|| build_book().expect("the computation succeeds")));
}

/// Whole commands with their default options, on the longest plans.
fn bench_commands(criterion: &mut Criterion) {
    use serde_json::json;
    let mut group = criterion.benchmark_group("waiting");
    let [rite, sorcerer] =
        ["formula-great-rite", "cthulhu-sorcerer"].map(|name| format!("benches/workloads/large/{name}.toml"));
    for (name, request) in [
        ("compare", json!({ "command": "compare" })),
        ("compare-a-year", json!({ "command": "compare", "set": ["plan.days=365"] })),
        ("run-large", json!({ "command": "run", "files": [sorcerer] })),
        ("sweep-days", json!({ "command": "sweep", "vary": ["plan.days=1..30"] })),
        ("sweep-large", json!({ "command": "sweep", "files": [sorcerer], "vary": ["caster.pow=61..90"] })),
        ("tune-large", json!({ "command": "tune", "files": [rite], "vary": ["spell.dc"], "target": "success=65%" })),
        ("levers-large", json!({ "command": "levers", "file": rite })),
    ] {
        let request: spellodds::request::Request = serde_json::from_value(request).expect("the input is valid");
        let answer = || request.answer(std::sync::Arc::new(spellodds::scenario::DiskFiles), None);
        group.bench_function(name, |bench| bench.iter(|| answer().expect("the computation succeeds")));
    }
}

fn bench_formats(criterion: &mut Criterion) {
    use Layout::{Gmbinder, Homebrewery, Html, Latex, LatexDnd, Markdown, Text, Tsv, Typst, Xlsx};
    let mut group = criterion.benchmark_group("10000-rows");
    let keys = ["spell.dc=1..100", "caster.bonus=0..99", "caster.taint=0..3"];
    let printed = std::cell::LazyCell::new(|| SweepResult::from(run_sweep(&keys)));
    let mut tidy = None;
    for layout in [Text, Markdown, Homebrewery, Gmbinder, Latex, LatexDnd, Typst, Tsv, Xlsx, Html] {
        group.bench_function(format!("{layout:?}"), |bench| {
            let printed: &SweepResult = &printed;
            bench.iter(|| {
                write(layout, &printed.build_document(&Style::default()), &Page::default()).expect("the write succeeds")
            });
        });
    }
    for json in [false, true] {
        group.bench_function(if json { "Json" } else { "Csv" }, |bench| {
            let tidy = tidy.get_or_insert_with(|| {
                SweepResult::from(ScenarioSweep {
                    query: StudyQuery { export_tallies: Tallies::default().with(SUCCESS), ..StudyQuery::default() },
                    ..run_sweep(&keys[..2])
                })
            });
            bench.iter(|| {
                if json {
                    tidy.build_data_export().write_json(&[], 1, Vec::new())
                } else {
                    tidy.build_data_export().write_csv(Vec::new())
                }
                .expect("the write succeeds")
            });
        });
    }
}

fn run_groups(groups: &[fn(&mut Criterion)]) {
    let short_run = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    let mut criterion = short_run.measurement_time(Duration::from_secs(1)).configure_from_args();
    groups.iter().for_each(|group| group(&mut criterion));
}

fn main() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    one_thread.install(|| run_groups(&[bench_methods, bench_one_tally, bench_questions, bench_formats]));
    run_groups(&[bench_studies, bench_commands]);
}
