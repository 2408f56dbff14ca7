//! `book --save-list`.

use std::io::{Cursor, Read, Write};

use rust_xlsxwriter::{Format, Formula, Workbook};

use crate::support::*;

/// With no bonus and no naturals, DC 11 gives exactly 50%, and DC 13 gives 31.7%.
const SEARCH: &str = "--base spell.toml --vary spell.dc=10..14 --target success=50%";

fn save_list(directory: &TestDirectory, extension: &str, bytes: &[u8]) -> Vec<u8> {
    directory.write(&format!("list.{extension}"), bytes);
    directory.run_ok(&format!("book list.{extension} {SEARCH} --save-list new.{extension}"));
    assert_eq!(std::fs::read(directory.path(&format!("list.{extension}"))).unwrap(), bytes);
    std::fs::read(directory.path(&format!("new.{extension}"))).unwrap()
}

/// Returns each spell's chance in whole percents, and its page, as `book` reads them from `name`.
fn read_spells(directory: &TestDirectory, name: &str) -> Vec<String> {
    let rows = directory.run_csv(&format!("book {name} --base spell.toml --tally success"));
    rows.iter().map(|row| format!("{:.0} {}", 100.0 * parse_number(row, "chance"), row["Page"])).collect()
}

#[test]
fn text_changes_only_in_the_suggested_cells() {
    let directory = TestDirectory::new();
    for (extension, original, expected) in [
        (
            "csv",
            "\u{feff}My list\r\n\r\nName,Level,DC,Target,Text\r\n\"A, b\",1, 15 ,,\"x\r\ny\"\r\nB,1,\"9\",32%,007\r\nC,1,11",
            "\u{feff}My list\r\n\r\nName,Level,DC,Target,Text\r\n\"A, b\",1, 11 ,,\"x\r\ny\"\r\nB,1,\"13\",32%,007\r\nC,1,11",
        ),
        ("csv", "Name;Level;Text\nA;1;a, b\nB;1\n", "Name;Level;Text;dc\nA;1;a, b;11\nB;1;;11\n"),
        ("csv", "Name,DC,Level\nA,,1\n", "Name,DC,Level\nA,11,1\n"),
        ("tsv", "Name\tLevel\rA\t1\r", "Name\tLevel\tdc\rA\t1\t11\r"),
        (
            "md",
            "| Name | Level |\n|---|---|\n| A \\| B | 1 |\n",
            "| Name | Level | dc |\n|---|---| --- |\n| A \\| B | 1 | 11 |\n",
        ),
        (
            "json",
            "{\n\t\"spells\": [\n\t\t{\n\t\t\t\"name\": \"A\",\n\t\t\t\"dc\": \"15\",\n\t\t\t\"level\": 1\n\t\t}\n\t]\n}\n",
            "{\n\t\"spells\": [\n\t\t{\n\t\t\t\"name\": \"A\",\n\t\t\t\"dc\": \"11\",\n\t\t\t\"level\": 1\n\t\t}\n\t]\n}\n",
        ),
        ("json", r#"[{"name":"A","level":1}]"#, r#"[{"name":"A","level":1,"dc":11}]"#),
    ] {
        assert_eq!(String::from_utf8(save_list(&directory, extension, original.as_bytes())).unwrap(), expected);
    }
    assert_eq!(save_list(&directory, "csv", b"Name,Level,DC\nCaf\xe9,1,9\n"), b"Name,Level,DC\nCaf\xe9,1,11\n");
}

#[test]
fn a_stale_row_of_totals_gets_a_notice() {
    let directory = TestDirectory::new();
    directory.write("list.csv", "Name,Level,DC\nA,1,15\nB,2,9\nTotal,3,24\n");
    assert_contains(
        &directory.run(&format!("book list.csv {SEARCH} --save-list new.csv")).stderr,
        &["copied as it was"],
    );
    assert_eq!(directory.read("new.csv"), "Name,Level,DC\nA,1,11\nB,2,11\nTotal,3,24\n");
}

fn create_workbook(dc_formula: Option<&str>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("About").unwrap().write(0, 0, "My notes").unwrap();
    for (name, headings) in
        [("Wards & seals", &["Name", "Level", "Page", "DC"][..]), ("Gates", &["Name", "Level", "Page"])]
    {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet.write_row_with_format(1, 1, headings.iter().copied(), &Format::new().set_bold()).unwrap();
        sheet.write(2, 1, name).unwrap().write(2, 2, 1).unwrap();
        sheet.write(2, 3, Formula::new("=3+4").set_result("7")).unwrap();
    }
    let sheet = workbook.worksheet_from_index(1).unwrap();
    match dc_formula {
        Some(formula) => sheet.write(2, 4, Formula::new(formula).set_result("15")).unwrap(),
        None => sheet.write(2, 4, 15).unwrap(),
    };
    workbook.save_to_buffer().unwrap()
}

fn read_entry(archive: &[u8], name: &str) -> String {
    let mut text = String::new();
    zip::ZipArchive::new(Cursor::new(archive)).unwrap().by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

#[test]
fn a_workbook_keeps_its_formulas_styles_and_other_sheets() {
    let directory = TestDirectory::new();
    let original = create_workbook(None);
    let saved = save_list(&directory, "xlsx", &original);
    assert_eq!(read_spells(&directory, "new.xlsx"), ["50 7", "50 7"]);
    assert_contains(&read_entry(&saved, "xl/worksheets/sheet3.xml"), &["<f>3+4</f>", "<c s=\"1\" r=\"E2\""]);
    for name in ["xl/worksheets/sheet1.xml", "xl/styles.xml"] {
        assert_eq!(read_entry(&saved, name), read_entry(&original, name));
    }
    directory.run_ok(&format!("book list.xlsx --sheet Gates {SEARCH} --save-list new.csv"));
    assert_eq!(directory.read("new.csv"), ",Name,Level,Page,dc\n,Gates,1,7,11\n");

    directory.write("list.xlsx", create_workbook(Some("=C3+14")));
    directory.assert_fails(&format!("book list.xlsx {SEARCH} --save-list new.xlsx"), &["cell E3 holds a formula"]);
}

#[test]
fn repeated_cells_and_rows_of_an_ods_are_split() {
    let format_text =
        |text| format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#);
    let format_number = |number, count| {
        format!(
            r#"<table:table-cell table:number-columns-repeated="{count}" office:value-type="float" office:value="{number}"/>"#
        )
    };
    let content = format!(
        r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="Spells"><table:table-row>{}</table:table-row><table:table-row table:number-rows-repeated="2">{}{}{}</table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"#,
        ["Name", "Level", "DC", "Page"].map(format_text).concat(),
        format_text("Ward"),
        format_number(1, 1),
        format_number(15, 2),
    );
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mime_type = "application/vnd.oasis.opendocument.spreadsheet";
    for (name, text) in [("mimetype", mime_type), ("META-INF/manifest.xml", "<manifest/>"), ("content.xml", &content)] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    let directory = TestDirectory::new();
    save_list(&directory, "ods", archive.finish().unwrap().get_ref());
    assert_eq!(read_spells(&directory, "new.ods"), ["50 15", "50 15"]);
}

#[test]
fn the_original_is_never_overwritten_and_no_value_is_guessed() {
    let directory = TestDirectory::new();
    directory.write("list.csv", "Name,Level,DC\nA,1,15\n");
    directory.write("weak.toml", "caster.bonus = 0");
    directory.write("strong.toml", "caster.bonus = 2");
    let book = format!("book list.csv {SEARCH}");
    directory.assert_fails(&format!("{book} --save-list ./list.csv"), &["is an input"]);
    directory.assert_fails(&format!("{book} --save-list new.xlsx"), &["end the new name in .csv"]);
    directory.assert_fails(
        &format!("{book} --caster weak.toml --caster strong.toml --save-list new.csv"),
        &["different values for `A`"],
    );
    directory.assert_fails("book list.csv --base spell.toml --save-list new.csv", &["--vary"]);
    assert_eq!(directory.read("list.csv"), "Name,Level,DC\nA,1,15\n");
    assert!(!directory.path("new.csv").exists());
}
