//! Benchmarks parsing and evaluating dice expressions, and solving scripts and rule tables.

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use spellodds::engine::{Approach, Length, Method, Options};
use spellodds::rules::Roll;
use spellodds::scenario::Scenario;
use spellodds::scenario::bundled::STARTING_POINTS;
use spellodds::study::compute_row_chances;

const EXPRESSIONS: [&str; 17] = [
    "1d20+5>=15",
    "4d6kh3",
    "(1d4)d6",
    "2d6ro<=2",
    "max(1d8!,1d6!)",
    "min(14d6cs>=5,6)-3d6cs>=5",
    "10d10!!kh5",
    "40d20kh20",
    "100d6dl10",
    "200d20",
    "30d6!cs>=5",
    "12d8!dl2dh2",
    "(3d6)d10kh4",
    "1000d100",
    "10d10!(>=8)cs>=8",
    "10d10!(>=9)kh5",
    "ceil(20d6min2*1.5)",
];

fn bench_expressions(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("dice");
    for text in EXPRESSIONS {
        let compute_mean = || black_box(text).parse::<Roll>().ok().and_then(|roll| Some(roll.spread()?.mean()));
        group.bench_function(text, |bench| bench.iter(|| compute_mean().expect("the PMF is within the budget")));
    }
}

fn bench_scripts(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scripts");
    let options = Options::by(Approach::Only(Method::Exact));
    for path in [
        "tests/data/scripts/mana.toml",
        "tests/data/scripts/pool.toml",
        "tests/data/scripts/retired/hits-and-drain.toml",
    ] {
        let scenario = Scenario::load(path).expect("an example is valid");
        group.bench_function(&scenario.name, |bench| {
            bench.iter(|| scenario.odds(&options).expect("the chain is within the limits"))
        });
    }
}

/// Each iteration reads and compiles the files too, as an edit on the page does.
fn bench_tables(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("tables");
    let exact = Options::by(Approach::Only(Method::Exact));
    let simulation = Options { length: Length::Trials(1_000_000), ..Options::by(Approach::Only(Method::Simulate)) };
    for point in STARTING_POINTS {
        let load_scenario = || Scenario::load(format!("scenarios/{}.toml", point.name)).expect("an example is valid");
        for (method, options) in [("exact", &exact), ("simulate", &simulation)] {
            group.bench_function(format!("{}/{method}", point.name), |bench| {
                bench.iter(|| load_scenario().odds(options).expect("the chain is within the limits"))
            });
        }
        group.bench_function(format!("{}/rows", point.name), |bench| {
            bench.iter(|| compute_row_chances(&load_scenario(), &exact).expect("the chain is within the limits"))
        });
    }
}

fn main() {
    let defaults =
        Criterion::default().warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    let mut criterion = defaults.sample_size(10).configure_from_args();
    bench_expressions(&mut criterion);
    bench_scripts(&mut criterion);
    bench_tables(&mut criterion);
    criterion.final_summary();
}
