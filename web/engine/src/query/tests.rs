use spellodds::engine::JobExchange;
use spellodds::report::document::Block;
use spellodds::scenario::System;

use super::chart_view::Viewport;
use super::export::{ExportItem, ExportRequest};
use super::query_input::{Query, QueryInput};
use super::question::{QuestionRequest, QuestionSource};
use super::service::{QueryService, compute_shard};
use super::view_model::ViewModel;
use crate::files::toml_edits::apply_edits;
use crate::files::virtual_fs::{EXAMPLES, ListContent, VirtualFs};
use crate::state::action::Action;
use crate::state::app_state::AppState;
use crate::state::settings::{
    BalanceSettings, BookSettings, CompareSettings, DiceSettings, ExportSettings, LimitInput, SimulationSettings,
};

const VIEWPORT: Viewport = Viewport { width: 720.0, is_dark: false };

fn create_input(files: VirtualFs, query: Query) -> QueryInput {
    QueryInput {
        simulation: SimulationSettings { trials: "1k".into(), ..Default::default() },
        ..QueryInput::new(query, files)
    }
}

fn answer_query(input: &QueryInput) -> ViewModel {
    QueryService::default().answer(input, VIEWPORT, &[], None).unwrap()
}

fn get_table_titles(view: &ViewModel) -> Vec<&str> {
    let titles = view
        .blocks
        .iter()
        .filter_map(|block| if let Block::Table(table) = block { Some(table.title.as_str()) } else { None });
    titles.collect()
}

fn create_comparison(files: VirtualFs, paths: &[&str]) -> QueryInput {
    let settings = CompareSettings { files: paths.iter().map(|&path| path.into()).collect(), ..Default::default() };
    create_input(files, Query::Compare { settings, is_preview: true })
}

#[test]
fn balance_of_a_new_spell_meets_its_default_target_and_limit() {
    for system in System::built_in() {
        let mut state = AppState::new();
        state.apply(Action::CreateScenario { name: "Ward".into(), system: system.manual.name.clone() }).unwrap();
        let limit = LimitInput { measure: "success.mean".into(), lower: true, amount: String::new() };
        for limits in [Vec::new(), vec![limit]] {
            let settings = BalanceSettings { limits, ..Default::default() };
            let view = answer_query(&create_input(
                state.files.clone(),
                Query::Balance { path: state.scenario.clone(), settings },
            ));
            println!("{}: {}", view.command, view.summary);
            assert!(view.suggestion.is_some() && view.shortfall_advice.is_none(), "{}: {}", view.command, view.summary);
            assert!(view.limit_amounts.iter().all(|amount| !amount.is_empty()));
        }
    }
}

#[test]
fn each_table_of_a_comparison_exports_as_itself() {
    let input = create_comparison(EXAMPLES.clone(), &["compare/flux.toml", "compare/formula.toml"]);
    let view = answer_query(&input);
    let titles = get_table_titles(&view);
    assert!(titles.len() > 1);
    let mut service = QueryService::default();
    for (index, title) in titles.into_iter().enumerate().skip(1) {
        let request = ExportRequest {
            item: ExportItem::Table { index },
            settings: ExportSettings { format: "markdown".into(), ..Default::default() },
            is_live: false,
        };
        let text = service.export(&input, &request, None).unwrap().text.unwrap();
        assert!(text.lines().next().unwrap().contains(title), "{title}: {text}");
    }
}

#[test]
fn invalid_scenario_is_omitted_from_a_comparison() {
    let mut files = EXAMPLES.clone();
    files.insert("bad.toml", "system = 'flux'\ncaster.level = 'lots'");
    let view = answer_query(&create_comparison(files, &["compare/flux.toml", "bad.toml", "compare/formula.toml"]));
    assert_eq!(view.omitted_scenarios.iter().map(|omitted| &omitted.path).collect::<Vec<&String>>(), ["bad.toml"]);
    assert!(view.summary.contains("Flux") && view.summary.contains("Formula"), "{}", view.summary);
}

#[test]
fn book_ignores_choices_that_its_list_lacks() {
    let settings = BookSettings {
        list: "a.csv".into(),
        base: "spellbook-base.toml".into(),
        sheets: vec!["Gone".into()],
        headings: [("Hard", "spell.dc"), ("Gone", "spell.level")].map(|(name, key)| (name.into(), key.into())).into(),
        columns: ["name", "Gone", "suggested", "success"].map(String::from).into(),
        ..Default::default()
    };
    let list = Some(ListContent::new(b"Name,Level,Hard\nWard,1,12\n"));
    let view = answer_query(&QueryInput {
        list,
        ..create_input(EXAMPLES.clone(), Query::Book { settings: Box::new(settings) })
    });
    assert!(view.summary.starts_with("Ward") && !view.command.contains("Gone"), "{}: {}", view.command, view.summary);
}

#[test]
fn replay_starts_at_the_simulation_seed() {
    let mut input = create_input(
        EXAMPLES.clone(),
        Query::Replay { path: "strain.toml".into(), until: String::new(), trial_index: 0 },
    );
    input.simulation.seed = "77".into();
    assert_eq!(answer_query(&input).command, "spellodds replay strain.toml --seed 77");
}

#[test]
fn negative_dice_expression_follows_a_double_hyphen() {
    let settings = DiceSettings { expressions: vec!["-1d4+5".into()], ..Default::default() };
    assert_eq!(
        answer_query(&create_input(VirtualFs::default(), Query::Dice { settings })).command,
        "spellodds dice -- -1d4+5"
    );
}

#[test]
fn sharded_queries_give_the_same_view_as_one_worker() {
    let files = EXAMPLES.clone();
    let paths = ["compare/flux.toml", "compare/emergency.toml"].map(String::from).into();
    let comparison =
        Query::Compare { settings: CompareSettings { files: paths, ..Default::default() }, is_preview: false };
    let balance = Query::Balance { path: "compare/formula.toml".into(), settings: BalanceSettings::default() };
    let settings = BookSettings {
        list: "spells.csv".into(),
        base: "spellbook-base.toml".into(),
        suggest: "spell.dc".into(),
        measure: "success".into(),
        target: "60%".into(),
        ..BookSettings::default()
    };
    let book = QueryInput {
        list: Some(ListContent::new(b"name,level,dc\nA,1,10\nBad,1,lots\nB,2,14\nSpark,cantrip,9\nC,3,18\n")),
        ..create_input(files.clone(), Query::Book { settings: Box::new(settings) })
    };
    for input in [create_input(files.clone(), comparison), create_input(files, balance), book] {
        let mut service = QueryService::default();
        let shard_count = service.plan_shards(&input, 2);
        let shards: Vec<Vec<u8>> = (0..shard_count).map(|index| compute_shard(&input, index, shard_count)).collect();
        assert!(JobExchange::from_shards(&shards).result_count() >= 2, "{:?}", input.query);
        let sharded = service.answer(&input, VIEWPORT, &shards, None).unwrap();
        assert_eq!(serde_json::to_value(sharded).unwrap(), serde_json::to_value(answer_query(&input)).unwrap());
        assert_eq!(service.plan_shards(&input, 2), 0);
    }
}

/// Three castings that each succeed on a 5 or 6, and bring a backlash on a 1.
fn create_d6_files() -> VirtualFs {
    let rules = r#"
        [cast]
        roll = "d6"
        rows = [{ total = 1, do = "backlash" }, { total = "2-4" }, { total = "5-6", do = "success" }]
    "#;
    VirtualFs::from_iter([
        ("d6.rules.toml", rules),
        ("d6.toml", "system = 'd6.rules.toml'\nplan.casts = 3\n"),
        ("ann.toml", "caster.name = 'Ann'"),
        ("bo.toml", "caster.name = 'Bo'"),
    ])
}

#[test]
fn stored_question_has_its_figure() {
    let mut files = create_d6_files();
    let request = QuestionRequest {
        files: files.clone(),
        paths: vec!["d6.toml".into()],
        source: QuestionSource::Text("success and not backlash".into()),
        name: Some("Clean day".into()),
    };
    let edits = request.compose().unwrap().edits;
    files.insert("d6.toml", apply_edits(files.get_text("d6.toml"), &edits).unwrap());
    let view = answer_query(&create_input(files.clone(), Query::Odds { path: "d6.toml".into(), is_preview: true }));
    // (5/6)^3 - (1/2)^3
    assert_eq!(view.question_values["clean_day"], "45.4%");
    assert!(QuestionRequest { files, ..request }.compose().unwrap_err().message().contains("in use"));
}

#[test]
fn party_figure_is_exported_as_an_inline_region() {
    let query = Query::Figure { path: "d6.toml".into(), measure: "backlash.chance".into() };
    let input =
        QueryInput { party: vec!["ann.toml".into(), "bo.toml".into()], ..create_input(create_d6_files(), query) };
    let settings = ExportSettings { format: "markdown".into(), ..Default::default() };
    let request = ExportRequest { item: ExportItem::Report, settings, is_live: true };
    let text = QueryService::default().export(&input, &request, None).unwrap().text.unwrap();
    // 1 - (5/6)^6
    assert!(text.contains("--party") && text.contains("-->67%<!-- /spellodds -->"), "{text}");
}

#[test]
fn document_keeps_its_encoding_and_lists_what_moved() {
    let format_document = |figure: &str| {
        let region = format!("<!-- spellodds run d6.toml --measure success -->{figure}<!-- /spellodds -->");
        ListContent::new(&[b"Le r\xe9sultat est d\xe9j\xe0 ", region.as_bytes(), b"\r\n"].concat())
    };
    let input = QueryInput {
        attachments: [("a.md".into(), format_document("50%"))].into(),
        ..create_input(create_d6_files(), Query::Document { name: "a.md".into() })
    };
    let view = answer_query(&input);
    assert_eq!(view.summary, "One figure has changed.");
    assert_eq!(view.document.unwrap().content, format_document("33%"));
}
