//! A zip archive of XML files, whose elements are edited by splicing their text.

use std::collections::HashMap;
use std::io::{self, Cursor, Write};
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use spellodds_core::{Error, Result};
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipArchive, ZipWriter};

use super::CellEdit;

pub struct XmlArchive<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    replacements: HashMap<String, String>,
}

fn to_edit_error(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("the workbook cannot be edited: {cause}")).with_advice("save it again as xlsx, ods or CSV")
}

pub fn create_formula_error(edit: &CellEdit) -> Error {
    Error::input(format!("cell {} holds a formula, which a value would replace", edit.format_reference()))
        .with_advice("paste that column as values first")
}

impl<'a> XmlArchive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Ok(XmlArchive {
            archive: ZipArchive::new(Cursor::new(bytes)).map_err(to_edit_error)?,
            replacements: HashMap::new(),
        })
    }

    pub fn contains(&self, path: &str) -> bool {
        self.archive.index_for_name(path).is_some()
    }

    pub fn read(&mut self, path: &str) -> Result<String> {
        io::read_to_string(self.archive.by_name(path).map_err(to_edit_error)?).map_err(to_edit_error)
    }

    pub fn replace(&mut self, path: &str, xml: String) {
        self.replacements.insert(path.into(), xml);
    }

    /// Copies every other entry without recompressing it, in order.
    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        let replacements: HashMap<usize, (&String, &String)> = self
            .replacements
            .iter()
            .filter_map(|(path, xml)| Some((self.archive.index_for_name(path)?, (path, xml))))
            .collect();
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..self.archive.len() {
            if let Some((path, xml)) = replacements.get(&index) {
                writer
                    .start_file(path, SimpleFileOptions::DEFAULT.last_modified_time(DateTime::default()))
                    .map_err(to_edit_error)?;
                writer.write_all(xml.as_bytes()).map_err(to_edit_error)?;
            } else {
                writer
                    .raw_copy_file(self.archive.by_index_raw(index).map_err(to_edit_error)?)
                    .map_err(to_edit_error)?;
            }
        }
        Ok(writer.finish().map_err(to_edit_error)?.into_inner())
    }
}

/// An element of an XML text.
#[derive(Clone)]
pub struct XmlElement<'a> {
    /// Its range in that text, with its tags.
    pub span: Range<usize>,
    /// With any namespace prefix.
    pub name: String,
    /// Each name, and its value as it is written.
    attributes: Vec<(String, String)>,
    /// The XML between its tags.
    pub content: &'a str,
}

/// Returns the outermost elements of `xml` whose name, without its namespace prefix, is one of `local_names`.
pub fn find_elements<'a>(xml: &'a str, local_names: &[&str]) -> Result<Vec<XmlElement<'a>>> {
    // The reader does not count a byte-order mark in its positions.
    let body = xml.trim_start_matches('\u{feff}');
    let get_offset = |position: u64| xml.len() - body.len() + position as usize;
    let mut reader = quick_xml::Reader::from_str(body);
    let mut elements = Vec::new();
    loop {
        let start = get_offset(reader.buffer_position());
        let (tag, content) = match reader.read_event().map_err(to_edit_error)? {
            Event::Start(tag) if local_names.contains(&tag.local_name().as_ref()) => {
                let range = reader.read_to_end(tag.name()).map_err(to_edit_error)?;
                (tag, &xml[get_offset(range.start)..get_offset(range.end)])
            }
            Event::Empty(tag) if local_names.contains(&tag.local_name().as_ref()) => (tag, ""),
            Event::Eof => return Ok(elements),
            _ => continue,
        };
        elements.push(XmlElement::from_tag(&tag, start..get_offset(reader.buffer_position()), content));
    }
}

/// Returns `xml` with each range of `replacements`, which are in order, replaced by its text.
pub fn splice_xml(xml: &str, replacements: Vec<(Range<usize>, String)>) -> String {
    let mut output = String::new();
    let mut copied_len = 0;
    for (range, text) in replacements {
        output.extend([&xml[copied_len..range.start], &text]);
        copied_len = range.end;
    }
    output + &xml[copied_len..]
}

impl<'a> XmlElement<'a> {
    /// Creates an empty element that is in no text.
    pub fn new(name: impl Into<String>) -> Self {
        XmlElement { span: 0..0, name: name.into(), attributes: Vec::new(), content: "" }
    }

    fn from_tag(tag: &BytesStart<'_>, span: Range<usize>, content: &'a str) -> Self {
        let attributes =
            tag.attributes().flatten().map(|attribute| (attribute.key.as_ref().into(), attribute.value.into()));
        XmlElement { span, name: tag.name().as_ref().into(), attributes: attributes.collect(), content }
    }

    /// Returns the decoded value of the attribute whose name, without its namespace prefix, is `local_name`.
    pub fn get_attribute(&self, local_name: &str) -> Option<String> {
        let (_, value) = self.attributes.iter().find(|(name, _)| name.rsplit(':').next() == Some(local_name))?;
        Some(html_escape::decode_html_entities(value).into())
    }

    /// Sets the attribute `name` to a `value` that needs no escaping.
    pub fn with_attribute(mut self, name: &str, value: impl ToString) -> Self {
        self.attributes.retain(|(existing_name, _)| existing_name != name);
        self.attributes.push((name.into(), value.to_string()));
        self
    }

    /// Keeps only the attributes whose names satisfy `is_kept`.
    pub fn filter_attributes(mut self, is_kept: impl Fn(&str) -> bool) -> Self {
        self.attributes.retain(|(name, _)| is_kept(name));
        self
    }

    /// Formats the element around the XML `content`.
    pub fn format_with(&self, content: &str) -> String {
        let attributes =
            self.attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", value.replace('"', "&quot;")));
        format!("<{name}{}>{content}</{name}>", attributes.collect::<String>(), name = self.name)
    }
}
