//! The functions that JavaScript calls. Each converts its arguments and result, and throws errors as `ErrorView`.

mod browser;
mod progress;
mod rule_tables;

use std::cell::RefCell;
use std::panic;

use js_sys::{Function, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::catalogue::{Catalogue, build_catalogue};
use crate::diagnostic::ErrorView;
use crate::files::virtual_fs::{EncodedFile, ListContent};
use crate::form::{FormRequest, FormResponse};
use crate::query::balance_defaults::{BalanceRequest, resolve_balance_settings};
use crate::query::book_settings::{ListOutline, read_list_outline};
use crate::query::bundle::bundle_files;
use crate::query::chart_view::Viewport;
use crate::query::export::{ExportRequest, ExportResult};
use crate::query::query_input::QueryInput;
use crate::query::question::{ComposedQuestion, QuestionRequest};
use crate::query::service::{QueryService, compute_shard};
use crate::query::view_model::ViewModel;
use crate::state::link::{SharedLink, create_link};
use crate::state::session::{CommandOutcome, SavedWork, Session, SessionCommand};
use crate::state::settings::BalanceSettings;
use crate::state::snapshot::Snapshot;
use browser::BrowserHost;
use progress::create_progress;

type JsResult<T> = Result<Ts<T>, JsValue>;

thread_local! {
    static SERVICE: RefCell<QueryService> = RefCell::default();
}

/// Throws a panic's message, where WebAssembly would report only "unreachable".
#[wasm_bindgen(start)]
fn set_panic_hook() {
    panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

fn to_js<T: Tsify + Serialize>(value: &T) -> JsResult<T> {
    Ok(Ts::from_rust(value).map_err(JsError::from)?)
}

fn from_js<T: Tsify<JsType: Clone> + DeserializeOwned>(value: Ts<T>) -> Result<T, JsValue> {
    Ok(value.to_rust().map_err(JsError::from)?)
}

fn to_exception(error: impl Into<ErrorView>) -> JsValue {
    to_js(&error.into()).map_or_else(|failure| failure, |view| view.js_value())
}

#[derive(Serialize, Tsify)]
pub struct SavedWorkList(Vec<SavedWork>);

/// The main thread's session.
#[wasm_bindgen]
pub struct PageSession {
    session: Session<BrowserHost>,
    restore_error: Option<spellodds::Error>,
}

#[wasm_bindgen]
impl PageSession {
    #[wasm_bindgen(constructor)]
    pub fn new(host: BrowserHost) -> Self {
        let (session, restore_error) = Session::restore(host);
        PageSession { session, restore_error }
    }

    /// Throws if saved work existed but could not be decoded.
    #[wasm_bindgen(js_name = checkRestored)]
    pub fn check_restored(&self) -> Result<(), JsValue> {
        self.restore_error.as_ref().map_or(Ok(()), |error| Err(to_exception(error)))
    }

    pub fn execute(&mut self, command: Ts<SessionCommand>) -> JsResult<CommandOutcome> {
        to_js(&self.session.execute(from_js(command)?).map_err(to_exception)?)
    }

    pub fn persist(&self) -> bool {
        self.session.persist()
    }

    #[wasm_bindgen(js_name = getSnapshot)]
    pub fn get_snapshot(&self) -> JsResult<Snapshot> {
        to_js(&Snapshot::new(&self.session))
    }

    #[wasm_bindgen(js_name = getListContent)]
    pub fn get_list_content(&self, name: &str) -> Result<Option<Ts<ListContent>>, JsValue> {
        self.session.state().lists.get(name).map(to_js).transpose()
    }

    #[wasm_bindgen(js_name = listSavedWork)]
    pub fn list_saved_work(&self) -> JsResult<SavedWorkList> {
        to_js(&SavedWorkList(self.session.list_saved_work()))
    }

    #[wasm_bindgen(js_name = exportWorkFile)]
    pub fn export_work_file(&self) -> JsResult<EncodedFile> {
        to_js(&self.session.export_work_file())
    }

    #[wasm_bindgen(js_name = createLink)]
    pub fn create_link(&self, includes_all_views: bool) -> JsResult<SharedLink> {
        to_js(&create_link(self.session.state(), includes_all_views).map_err(to_exception)?)
    }
}

#[wasm_bindgen(js_name = getCatalogue)]
pub fn get_catalogue() -> JsResult<Catalogue> {
    to_js(&build_catalogue())
}

#[wasm_bindgen(js_name = bundleFiles)]
pub fn bundle_query_files(input: Ts<QueryInput>) -> JsResult<EncodedFile> {
    to_js(&bundle_files(&from_js(input)?).map_err(to_exception)?)
}

#[wasm_bindgen(js_name = addPngResolution)]
pub fn add_png_resolution(png: &[u8], dots_per_inch: f64) -> Vec<u8> {
    crate::png_metadata::add_resolution(png, dots_per_inch)
}

#[wasm_bindgen(js_name = buildForm)]
pub fn build_form(request: Ts<FormRequest>) -> JsResult<FormResponse> {
    to_js(&from_js(request)?.build_form())
}

#[wasm_bindgen(js_name = readListOutline)]
pub fn read_outline(input: Ts<QueryInput>) -> JsResult<ListOutline> {
    to_js(&read_list_outline(&from_js(input)?).map_err(to_exception)?)
}

#[wasm_bindgen(js_name = resolveBalance)]
pub fn resolve_balance(request: Ts<BalanceRequest>) -> JsResult<BalanceSettings> {
    let BalanceRequest { files, path, settings } = from_js(request)?;
    to_js(&resolve_balance_settings(&files, &path, &settings).map_err(to_exception)?)
}

#[wasm_bindgen(js_name = composeQuestion)]
pub fn compose_question(request: Ts<QuestionRequest>) -> JsResult<ComposedQuestion> {
    to_js(&from_js(request)?.compose().map_err(to_exception)?)
}

#[wasm_bindgen(js_name = writeSuggestedList)]
pub fn write_suggested_list(input: Ts<QueryInput>) -> JsResult<ListContent> {
    let input = from_js(input)?;
    let result = SERVICE.with_borrow_mut(|service| service.write_suggested_list(&input));
    to_js(&result.map_err(|error| to_exception(input.describe_error(&error)))?)
}

/// Returns the answer if one worker gives it soonest, and otherwise the number of shards to compute first.
#[wasm_bindgen(js_name = startQuery)]
pub fn start_query(
    input: Ts<QueryInput>,
    viewport: Ts<Viewport>,
    worker_count: usize,
    on_progress: Function,
) -> Result<JsValue, JsValue> {
    let input = from_js(input)?;
    match SERVICE.with_borrow(|service| service.plan_shards(&input, worker_count)) {
        0 => Ok(answer_from_shards(&input, from_js(viewport)?, &[], on_progress)?.js_value()),
        shard_count => Ok(shard_count.into()),
    }
}

#[wasm_bindgen(js_name = computeShard)]
pub fn compute_query_shard(input: Ts<QueryInput>, shard_index: usize, shard_count: usize) -> Result<Vec<u8>, JsValue> {
    Ok(compute_shard(&from_js(input)?, shard_index, shard_count))
}

#[wasm_bindgen(js_name = answerQuery)]
pub fn answer_query(
    input: Ts<QueryInput>,
    viewport: Ts<Viewport>,
    shards: Vec<Uint8Array>,
    on_progress: Function,
) -> JsResult<ViewModel> {
    let shards: Vec<Vec<u8>> = shards.iter().map(Uint8Array::to_vec).collect();
    answer_from_shards(&from_js(input)?, from_js(viewport)?, &shards, on_progress)
}

fn answer_from_shards(
    input: &QueryInput,
    viewport: Viewport,
    shards: &[Vec<u8>],
    on_progress: Function,
) -> JsResult<ViewModel> {
    let result =
        SERVICE.with_borrow_mut(|service| service.answer(input, viewport, shards, create_progress(on_progress)));
    to_js(&result.map_err(|error| to_exception(input.describe_error(&error)))?)
}

#[wasm_bindgen(js_name = exportItem)]
pub fn export_item(input: Ts<QueryInput>, request: Ts<ExportRequest>, on_progress: Function) -> JsResult<ExportResult> {
    let input = from_js(input)?;
    let request = from_js(request)?;
    let result = SERVICE.with_borrow_mut(|service| service.export(&input, &request, create_progress(on_progress)));
    to_js(&result.map_err(|error| to_exception(input.describe_error(&error)))?)
}
