//! Rebuilds the live regions of a document from the files of the work.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use spellodds::Result;
use spellodds::engine::Progress;
use spellodds::report::document::Block;
use spellodds::scenario::{Files, decode_text};
use spellodds::supplement::{BuildOptions, BuiltDocument, build_change_table, build_document};
use tsify::Tsify;

use super::bundle::pack_files;
use super::query_input::QueryInput;
use super::view_model::ViewModel;
use crate::diagnostic::NoticeView;
use crate::files::virtual_fs::{EncodedFile, ListContent, get_file_name};

#[derive(Debug, Serialize, Tsify)]
pub struct RebuiltDocument {
    pub text: String,
    /// The bytes, in the document's own encoding.
    pub content: ListContent,
    /// The document, or a zip archive of it with the charts and files that its regions write.
    download: EncodedFile,
    pub is_changed: bool,
}

pub fn build_document_view(input: &QueryInput, name: &str, progress: Option<Arc<dyn Progress>>) -> Result<ViewModel> {
    let files = Arc::new(DocumentFiles { text_files: input.files.mount(), attachments: input.attachments.clone() });
    let built = build_document(files, name.as_ref(), &BuildOptions { progress, ..BuildOptions::default() })?;
    let content = ListContent::new(&built.document.bytes);
    let is_changed = input.attachments.get(name) != Some(&content);
    let summary = summarize_build(&built, is_changed);
    let mut blocks = vec![Block::Heading(name.into()), Block::Paragraph(summary.clone())];
    if !built.changes.is_empty() {
        blocks.push(Block::Table(build_change_table(&built.changes)));
    }
    let outputs = [&built.document].into_iter().chain(&built.assets);
    let outputs: Vec<(&str, Vec<u8>)> =
        outputs.map(|file| (file.name.to_str().unwrap_or(name), file.bytes.clone())).collect();
    let document = RebuiltDocument {
        text: decode_text(&built.document.bytes, name.as_ref(), &mut Vec::new())?,
        content,
        download: pack_files(name, &outputs)?,
        is_changed,
    };
    Ok(ViewModel {
        title: name.into(),
        summary,
        blocks,
        notices: built.notices.iter().map(NoticeView::new).collect(),
        document: Some(document),
        ..ViewModel::default()
    })
}

fn summarize_build(built: &BuiltDocument, is_changed: bool) -> String {
    match built.changes.len() {
        _ if built.region_count == 0 => {
            "It has no live region yet. Choose “Copy as a live region” at any table or figure, and paste it in.".into()
        }
        _ if !is_changed => "Every figure is up to date.".into(),
        0 => "Its regions have been filled in or reworded. No printed figure has moved.".into(),
        1 => "One figure has changed.".into(),
        change_count => format!("{change_count} figures have changed."),
    }
}

/// The work's text files, with its documents and spell lists.
struct DocumentFiles {
    text_files: Arc<dyn Files>,
    attachments: BTreeMap<String, ListContent>,
}

impl Files for DocumentFiles {
    fn read(&self, path: &Path, max_len: u64) -> io::Result<Vec<u8>> {
        match self.attachments.get(get_file_name(&path.to_string_lossy())) {
            Some(content) => content.to_bytes().map_err(|error| io::Error::other(error.message())),
            // An optional file, such as the lock file, is skipped only if it is not found.
            None => self.text_files.read(path, max_len).map_err(|error| io::Error::new(io::ErrorKind::NotFound, error)),
        }
    }

    fn is_same_file(&self, left: &Path, right: &Path) -> bool {
        left == right || self.text_files.is_same_file(left, right)
    }
}
