//! Snapshots of what people read. Each input has one counterexample only, so the search cannot change them.

use crate::{Folder, file, invalid};

#[test]
fn messages_read_well() {
    let inputs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command/inputs");
    for entry in std::fs::read_dir(inputs).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let outcome = Folder::with(&[(name, std::fs::read(&path).unwrap())]).text(name);
        let shown = format!("{}{}exit status {}", outcome.errors, outcome.out, outcome.status);
        insta::assert_snapshot!(name, without_addresses(&shown), name);
    }
}

#[test]
fn a_counterexample_is_structured() {
    let row = file(invalid("")).json("a.ll").rows().remove(0);
    insta::assert_snapshot!(serde_json::to_string_pretty(&row["counterexample"]).unwrap());
}

/// Where an object lies is up to the solver.
fn without_addresses(text: &str) -> String {
    let mut parts = text.split(" at 0x");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        text + " at ADDRESS" + part.trim_start_matches(|c: char| c.is_ascii_hexdigit())
    })
}
