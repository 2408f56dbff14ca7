//! Decides how many shards a query is split into.

use std::path::Path;

use spellodds::scenario::Draft;
use spellodds::study::Comparison;

use super::query_input::{Query, QueryInput};

/// A comparison's jobs differ widely in cost, so idle workers take further shards.
const COMPARISON_SHARDS_PER_WORKER: usize = 5;
/// A list of this many bytes has about a hundred spells, which take longer than starting a worker.
const MIN_SHARDED_LIST_LEN: usize = 4096;

/// Returns 0 if `input` is answered sooner by one worker: every shard reads the whole input again.
pub fn choose_shard_count(input: &QueryInput, worker_count: usize) -> usize {
    if worker_count < 2 {
        return 0;
    }
    match &input.query {
        Query::Compare { is_preview: false, .. } => worker_count * COMPARISON_SHARDS_PER_WORKER,
        Query::Balance { path, .. } if has_several_castings(input, path) => worker_count,
        Query::Book { settings }
            if !settings.suggest.is_empty() || has_long_list(input) || has_several_castings(input, &settings.base) =>
        {
            worker_count
        }
        _ => 0,
    }
}

fn has_long_list(input: &QueryInput) -> bool {
    input.list.as_ref().and_then(|list| list.to_bytes().ok()).is_some_and(|bytes| bytes.len() >= MIN_SHARDED_LIST_LEN)
}

/// A single casting takes about as long to solve as to validate.
fn has_several_castings(input: &QueryInput, path: &str) -> bool {
    let draft = input.mount_files().and_then(|files| Draft::read(files, Path::new(path)));
    draft.ok().and_then(|draft| Comparison::read_explicit_plan(&draft)).is_some_and(|plan| plan.casting_count() > 1)
}
