//! Executes queries, with a least-recently-used cache so that redrawing or exporting a response computes nothing.

use std::cell::Cell;
use std::sync::Arc;

use spellodds::engine::{JobExchange, Progress};
use spellodds::report::StudyResult;
use spellodds::request::{Request, Response};
use spellodds::supplement::rewrite_spell_list;
use spellodds::{Error, Result};

use super::balance_defaults::{fill_limit_amounts, resolve_balance_settings};
use super::book_settings::resolve_book_settings;
use super::chart_view::Viewport;
use super::document::build_document_view;
use super::export::{ExportRequest, ExportResult};
use super::query_input::{Query, QueryInput};
use super::request_builder::build_request;
use super::shard_plan::choose_shard_count;
use super::view_model::{OmittedScenario, ViewModel, build_view_model};
use crate::files::virtual_fs::ListContent;
use crate::state::settings::{BalanceSettings, CompareSettings};

const CACHE_CAPACITY: usize = 3;

type ProgressSink = Option<Arc<dyn Progress>>;

/// A response, with the defaults that were chosen to obtain it.
struct Execution {
    request: Request,
    response: Response,
    /// For Balance, the amount of each limit.
    limit_amounts: Vec<String>,
    omitted_scenarios: Vec<OmittedScenario>,
}

struct CacheEntry {
    key: QueryInput,
    has_rows: bool,
    execution: Execution,
}

#[derive(Default)]
pub struct QueryService {
    /// The most recently used entry is last.
    cache: Vec<CacheEntry>,
}

impl QueryService {
    /// Returns the number of shards to compute for `input` before [`QueryService::answer`], which may be 0.
    pub fn plan_shards(&self, input: &QueryInput, worker_count: usize) -> usize {
        let key = input.to_cache_key();
        let is_cached = self.cache.iter().any(|entry| !entry.has_rows && entry.key == key);
        if is_cached { 0 } else { choose_shard_count(&key, worker_count) }
    }

    /// `shards` are results of [`compute_shard`] for the same `input`.
    pub fn answer(
        &mut self,
        input: &QueryInput,
        viewport: Viewport,
        shards: &[Vec<u8>],
        progress: ProgressSink,
    ) -> Result<ViewModel> {
        if let Query::Document { name } = &input.query {
            return build_document_view(input, name, progress);
        }
        let execution = self.execute_cached(input, false, shards, progress)?;
        Ok(ViewModel {
            limit_amounts: execution.limit_amounts.clone(),
            omitted_scenarios: execution.omitted_scenarios.clone(),
            ..build_view_model(input, &execution.request, &execution.response, viewport)?
        })
    }

    pub fn export(
        &mut self,
        input: &QueryInput,
        export: &ExportRequest,
        progress: ProgressSink,
    ) -> Result<ExportResult> {
        let execution = self.execute_cached(input, export.get_format()?.has_rows(), &[], progress)?;
        export.render(input, &execution.request, &execution.response)
    }

    /// Returns the list of a `Book` query, with its suggested values in their column.
    pub fn write_suggested_list(&mut self, input: &QueryInput) -> Result<ListContent> {
        let execution = self.execute_cached(input, false, &[], None)?;
        let Some(StudyResult::Book(book)) = execution.response.result() else {
            return Err(Error::failure("`query` is not a Book query"));
        };
        Ok(ListContent::new(&rewrite_spell_list(&*input.mount_files()?, book)?.bytes))
    }

    fn execute_cached(
        &mut self,
        input: &QueryInput,
        has_rows: bool,
        shards: &[Vec<u8>],
        progress: ProgressSink,
    ) -> Result<&Execution> {
        let key = input.to_cache_key();
        let entry = match self.cache.iter().position(|entry| entry.has_rows == has_rows && entry.key == key) {
            Some(index) => self.cache.remove(index),
            None => {
                let exchange = (!shards.is_empty()).then(|| Arc::new(JobExchange::from_shards(shards)));
                let executor =
                    Executor { input: &key, has_rows, is_shard: false, exchange: Cell::new(exchange), progress };
                CacheEntry { execution: executor.execute_query()?, key, has_rows }
            }
        };
        if self.cache.len() == CACHE_CAPACITY {
            self.cache.remove(0);
        }
        Ok(&self.cache.push_mut(entry).execution)
    }
}

/// Returns the encoded results of one shard of the jobs of `input`.
pub fn compute_shard(input: &QueryInput, shard_index: usize, shard_count: usize) -> Vec<u8> {
    let exchange = Arc::new(JobExchange::for_shard(shard_index, shard_count));
    // A shard ends by cancelling its request. Any other error recurs, and is reported, when the query is answered.
    let input = &input.to_cache_key();
    let exchange_slot = Cell::new(Some(exchange.clone()));
    Executor { input, has_rows: false, is_shard: true, exchange: exchange_slot, progress: None }.execute_query().ok();
    exchange.encode_results()
}

/// Executes variants of a query over the files of `input`.
struct Executor<'a> {
    input: &'a QueryInput,
    has_rows: bool,
    is_shard: bool,
    /// Only the first request takes it, since its results belong to that request.
    exchange: Cell<Option<Arc<JobExchange>>>,
    progress: ProgressSink,
}

impl Executor<'_> {
    fn execute_query(&self) -> Result<Execution> {
        match &self.input.query {
            Query::Balance { path, settings } => self.execute_balance(path, settings),
            Query::Compare { settings, is_preview } => self.execute_comparison(settings, *is_preview),
            Query::Book { settings } => {
                self.execute(&Query::Book { settings: Box::new(resolve_book_settings(self.input, settings)?) })
            }
            query => self.execute(query),
        }
    }

    fn execute(&self, query: &Query) -> Result<Execution> {
        let request = build_request(query, self.input, self.has_rows)?;
        let response =
            request.answer_with_exchange(self.input.mount_files()?, self.progress.clone(), self.exchange.take())?;
        Ok(Execution { request, response, limit_amounts: Vec::new(), omitted_scenarios: Vec::new() })
    }

    fn execute_balance(&self, path: &str, settings: &BalanceSettings) -> Result<Execution> {
        let mut settings = resolve_balance_settings(&self.input.files, path, settings)?;
        fill_limit_amounts(&self.input.files, path, &mut settings)?;
        let limit_amounts = settings.limits.iter().map(|limit| limit.amount.clone()).collect();
        Ok(Execution { limit_amounts, ..self.execute(&Query::Balance { path: path.into(), settings })? })
    }

    /// If the comparison fails, retries without the scenarios that also fail alone.
    fn execute_comparison(&self, settings: &CompareSettings, is_preview: bool) -> Result<Execution> {
        let error = match self.execute(&Query::Compare { settings: settings.clone(), is_preview }) {
            Ok(execution) => return Ok(execution),
            // A retry has no exchange, so every shard would compute the whole comparison.
            Err(error) if self.is_shard => return Err(error),
            Err(error) => error,
        };
        let mut valid = CompareSettings { files: Vec::new(), ..settings.clone() };
        let mut omitted_scenarios = Vec::new();
        for path in &settings.files {
            let query = Query::Compare {
                settings: CompareSettings { files: vec![path.clone()], ..valid.clone() },
                is_preview: true,
            };
            match self.execute(&query) {
                Ok(_) => valid.files.push(path.clone()),
                Err(error) => {
                    let error = QueryInput { query, ..self.input.clone() }.describe_error(&error);
                    omitted_scenarios.push(OmittedScenario { path: path.clone(), error });
                }
            }
        }
        if valid.files.is_empty() || omitted_scenarios.is_empty() {
            return Err(error);
        }
        Ok(Execution { omitted_scenarios, ..self.execute(&Query::Compare { settings: valid, is_preview })? })
    }
}
