//! The functions that the editor of rule tables calls.

use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::{JsResult, from_js, to_exception, to_js};
use crate::rule_tables::check::{RulesCheck, RulesCheckRequest};
use crate::rule_tables::edit::RuleEdit;
use crate::rule_tables::paste::{PastedTable, preview_paste};
use crate::rule_tables::view::RulesView;

#[wasm_bindgen(js_name = isRuleTables)]
pub fn is_rule_tables(path: &str) -> bool {
    crate::files::virtual_fs::is_rule_tables(path)
}

/// Returns `undefined` if `text` is not valid TOML.
#[wasm_bindgen(js_name = viewRuleTables)]
pub fn view_rule_tables(text: &str) -> Result<Option<Ts<RulesView>>, JsValue> {
    RulesView::parse(text).as_ref().map(to_js).transpose()
}

#[wasm_bindgen(js_name = editRuleTables)]
pub fn edit_rule_tables(text: &str, edit: Ts<RuleEdit>) -> Result<String, JsValue> {
    from_js(edit)?.apply(text).map_err(to_exception)
}

#[wasm_bindgen(js_name = previewPastedRows)]
pub fn preview_pasted_rows(rules_text: &str, text: &str) -> JsResult<PastedTable> {
    to_js(&preview_paste(rules_text, text).map_err(to_exception)?)
}

#[wasm_bindgen(js_name = checkRuleTables)]
pub fn check_rule_tables(request: Ts<RulesCheckRequest>) -> JsResult<RulesCheck> {
    to_js(&from_js(request)?.check())
}
