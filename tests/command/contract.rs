//! What other programs rely on: pairing, order, JSON and exit statuses.

use serde_json::json;

use crate::{Folder, Outcome, file, function, invalid, pair, undecided, valid};

#[test]
fn the_status_is_that_of_the_worst_result() {
    file(valid("")).json("a.ll").is(0, &["src valid"]);
    file(valid("") + &undecided("1")).json("a.ll").is(3, &["src valid", "src1 unknown"]);
    file(invalid("_x") + &undecided("1")).json("a.ll").is(1, &["src_x invalid", "src1 unknown"]);
    file(invalid("") + &function("src1", "add i8 %x, 1")).json("a.ll").is(2, &["src invalid"]);
}

#[test]
fn a_row_has_the_promised_fields() {
    let rows = file(valid("") + &invalid("1")).json("a.ll").rows();
    assert!(rows.iter().all(|row| row["file"] == "a.ll" && row["ms"].is_number()));
    assert_eq!(rows[0].get("reason"), Some(&json!(null)));
    assert_eq!(rows[1]["reason"], "the target returns poison where the source returns -128");
    assert_eq!(rows[1]["counterexample"]["inputs"], json!([{ "name": "%x", "type": "i8", "value": "127" }]));
}

#[test]
fn output_is_in_input_order() {
    let text = |number: usize| (0..number % 5 + 1).map(|pair| valid(&format!("_{number}_{pair}"))).collect();
    let files: Vec<(String, String)> =
        (10..40).map(|number| (format!("{number}.ll"), text(number))).collect();
    let folder = Folder::with(&files.iter().map(|(name, text)| (name.as_str(), text)).collect::<Vec<_>>());
    let expected =
        (10..40).flat_map(|number| (0..number % 5 + 1).map(move |pair| format!("src_{number}_{pair}")));
    assert_eq!(folder.json(". --jobs 4").column("function"), Vec::from_iter(expected));
}

#[test]
fn a_dash_is_standard_input() {
    let folder = file(function("f", "mul i8 %x, 2"));
    assert_eq!(folder.json_from_stdin("-", &invalid("")).is(1, &["src invalid"]).column("file"), ["<stdin>"]);
    folder.json_from_stdin("a.ll -", &function("f", "shl i8 %x, 1")).is(0, &["f valid"]);
    folder.json_from_stdin("- -", &valid("")).is(2, &[]).says("only once");
}

#[test]
fn folders_are_walked() {
    let folder = Folder::with(&[
        ("d/a.ll", valid("")),
        ("d/b.1.src.ll", function("f", "add i8 %x, 1")),
        ("d/b.1.tgt.ll", function("f", "add i8 %x, 2")),
        ("d/c/deep.ll", valid("1")),
        ("d/lone.ll", function("g", "add i8 %x, 1")),
        ("d/notes.txt", "not IR".into()),
        ("d/.hidden/x.ll", "not IR".into()),
    ]);
    folder.json("d").is(1, &["src valid", "f invalid", "src1 valid"]).says("note: d/lone.ll has no pair");
    folder.json("d/c d/a.ll").is(0, &["src1 valid", "src valid"]);
    folder.json("d/b.1.tgt.ll d/a.ll d/b.1.src.ll").is(1, &["src valid", "f invalid"]);
    folder.json("d/lone.ll").is(2, &[]).says("error: d/lone.ll has no pair");
    Folder::with(&[("notes.txt", "")]).json(".").is(2, &[]).says("no pair");
}

#[test]
fn a_function_can_be_selected() {
    let folder = file(valid("") + &invalid("1") + &valid("2"));
    folder.json("a.ll --function src").is(0, &["src valid"]);
    folder.json("a.ll --function @tgt2 --function src1").is(1, &["src1 invalid", "src2 valid"]);
    folder.json("a.ll --function other").is(2, &[]).says("no pair has a function named `other`");
}

#[test]
fn assumptions_are_off_by_default_and_named() {
    let folder = file(pair("", "freeze i8 %x", "or i8 %x, 0").replace(" noundef", ""));
    for flags in ["", "--assume-no-undef-args", "--assume-no-poison-args"] {
        folder.json(&format!("a.ll {flags}")).is(1, &["src invalid"]);
    }
    let both = "a.ll --assume-no-undef-args --assume-no-poison-args";
    let rows = folder.json(both).is(0, &["src valid"]).rows();
    assert_eq!(rows[0]["assumptions"], json!(["no-undef-args", "no-poison-args"]));
    assert!(folder.text(both).out.contains("assuming no undef arguments and no poison arguments"));
}

#[test]
fn a_bad_function_or_file_costs_no_other() {
    let broken = pair("1", "add i8 %x, %missing", "add i8 %x, 1");
    file(valid("") + &broken + &invalid("2"))
        .json("a.ll")
        .is(2, &["src valid", "src2 invalid"])
        .says("a.ll:10:");
    let folder = Folder::with(&[("a.ll", "nonsense".into()), ("b.ll", valid(""))]);
    folder.json("a.ll missing.ll b.ll").is(2, &["src valid"]).says("a.ll:1:1").says("cannot read missing.ll");
}

#[test]
fn a_helper_whose_name_starts_with_src_is_no_pair() {
    file(valid("") + &function("srcloc", "add i8 %x, 1")).json("a.ll").is(0, &["src valid"]);
}

#[test]
fn files_are_read_as_editors_save_them() {
    let clean = file(invalid("")).text("a.ll").out;
    let text = invalid("");
    for saved in [text.replace('\n', "\r\n"), format!("\u{FEFF}{text}"), text.trim_end().to_owned()] {
        assert_eq!(file(saved).text("a.ll").out, clean);
    }
    let utf16: Vec<u8> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    file(utf16).json("a.ll").is(2, &[]).says("a.ll:1: the file is neither UTF-8 text nor bitcode");
    file("").json("a.ll").is(2, &[]).says("has no pair");
}

#[test]
fn bad_usage_is_an_error() {
    for args in ["", "a.ll --timeout 0", "a.ll --timeout nan", "a.ll --jobs 0", "a.ll --what"] {
        file(valid("")).json(args).is(2, &[]).says("error:");
    }
    file(valid("")).json("a.ll --timeout 1e300").is(0, &["src valid"]);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = Outcome::of(file(valid("") + &valid("1")).command("a.ll").stdout(writer));
    assert_eq!((outcome.status, outcome.errors.as_str()), (3, ""));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::create("/dev/full").unwrap();
    Outcome::of(file(valid("")).command("a.ll").stdout(full)).is(2, &[]).says("cannot write the results");
}

#[test]
fn colour_is_off_unless_asked_for() {
    let folder = file(invalid(""));
    let is_coloured = |variables: &[&str]| {
        Outcome::of(folder.command("a.ll").envs(variables.iter().map(|name| (name, "1"))))
            .out
            .contains('\x1B')
    };
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&[]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn the_examples_have_their_verdicts() {
    let outcome =
        Outcome::of(file("").command("--format=json").arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")));
    outcome.is(1, &["src invalid", "src valid", "src invalid"]);
}
