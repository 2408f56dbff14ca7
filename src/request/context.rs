//! The environment of one request: its file system, its progress listener, and the files and notices so far.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexSet;
use itertools::Itertools;

use super::method_options::{DEFAULT_SEED, MethodOptions};
use super::response::Response;
use crate::engine::{Approach, JobExchange, Options, Progress};
use crate::scenario::{Draft, FileKind, Files, KeyAssignment, Layers, System};
use crate::study::Measure;
use crate::{Notice, Result};

pub(super) struct RequestContext {
    /// The only files that the request may read.
    pub files: Arc<dyn Files>,
    collector: Arc<NoticeCollector>,
    exchange: Option<Arc<JobExchange>>,
    input_paths: Vec<PathBuf>,
    seed: u64,
}

/// Records notices, and forwards progress and each distinct notice to the caller's listener.
struct NoticeCollector {
    listener: Option<Arc<dyn Progress>>,
    notices: Mutex<IndexSet<Notice>>,
}

impl Progress for NoticeCollector {
    fn add_total(&self, unit_count: usize) {
        self.listener.iter().for_each(|listener| listener.add_total(unit_count));
    }

    fn advance(&self, units: f64) {
        self.listener.iter().for_each(|listener| listener.advance(units));
    }

    fn emit_diagnostic(&self, notice: &Notice) {
        if self.notices.lock().is_ok_and(|mut notices| notices.insert(notice.clone())) {
            self.listener.iter().for_each(|listener| listener.emit_diagnostic(notice));
        }
    }

    fn is_cancelled(&self) -> bool {
        self.listener.iter().any(|listener| listener.is_cancelled())
    }
}

impl RequestContext {
    pub fn new(files: Arc<dyn Files>, listener: Option<Arc<dyn Progress>>, exchange: Option<Arc<JobExchange>>) -> Self {
        let collector = Arc::new(NoticeCollector { listener, notices: Mutex::default() });
        RequestContext { files, collector, exchange, input_paths: Vec::new(), seed: DEFAULT_SEED }
    }

    /// Forwards `notices` at once, so that the user sees them even if the request is slow or fails.
    pub fn emit_notices<'a>(&mut self, notices: impl IntoIterator<Item = &'a Notice>) {
        notices.into_iter().for_each(|notice| self.collector.emit_diagnostic(notice));
    }

    /// Records `paths` as inputs, which no output may overwrite.
    pub fn record_inputs(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.input_paths.extend(paths.into_iter().map(|path| path.as_ref().into()));
    }

    /// Records the files of `draft` as inputs, and emits its notices.
    pub fn record_draft(&mut self, draft: &Draft) {
        self.record_inputs(draft.files());
        self.emit_notices(draft.notices());
    }

    /// Reads a scenario file, and applies `overrides` to it.
    pub fn read_draft(&mut self, path: &Path, overrides: &[KeyAssignment]) -> Result<Draft> {
        let mut draft = Draft::read(self.files.clone(), path)?;
        self.record_draft(&draft);
        Measure::list_named(&draft.system.manual)?;
        overrides.iter().try_for_each(|assignment| draft.assign(assignment))?;
        Ok(draft)
    }

    /// Reads part of a scenario, such as a caster.
    pub fn read_layers(&mut self, path: &Path) -> Result<Layers> {
        let layers = Layers::read(self.files.clone(), path)?;
        self.record_inputs(layers.files());
        Ok(layers)
    }

    /// Loads a built-in system by its name, or a script by its path.
    pub fn load_system(&mut self, name: &str) -> Result<Arc<System>> {
        let mut notices = Vec::new();
        let system = System::find(name, &*self.files, Path::new(""), &mut notices);
        self.record_inputs(FileKind::is_system(name).then_some(name));
        self.emit_notices(&notices);
        system
    }

    /// Returns the engine options. `auto` is the approach that the method `auto` selects for this command.
    pub fn build_engine_options(&mut self, method_options: &MethodOptions, auto: Approach) -> Options {
        self.seed = method_options.seed;
        Options {
            progress: Some(self.collector.clone()),
            exchange: self.exchange.clone(),
            ..method_options.to_engine_options(auto)
        }
    }

    /// Adds the recorded inputs, notices and seed to `response`.
    pub fn finish(self, mut response: Response) -> Response {
        let emitted = std::mem::take(&mut *self.collector.notices.lock().unwrap_or_else(PoisonError::into_inner));
        response.diagnostics = emitted.into_iter().chain(response.diagnostics).unique().collect();
        response.input_paths = self.input_paths;
        response.seed = self.seed;
        response
    }
}
