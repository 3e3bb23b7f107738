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

#[test]
fn a_missing_attribute_group_is_a_warning() {
    let folder = file(crate::valid("").replace("%x) {", "%x) #1 {"));
    folder.json("a.ll").is(0, &["src valid"]).says("warning: the attribute group `#1`").says("a.ll:1:");
}

#[test]
fn poison_that_is_at_once_undefined_has_its_cause() {
    let function = |name, result, parameter, metadata| {
        format!(
            "define {result} ptr @{name}(ptr noundef {parameter} %p) {{ %r = load ptr, ptr %p {metadata}  ret ptr %r }}\n"
        )
    };
    for (target, cause) in [
        (function("tgt", "noundef nonnull", "", ""), "`nonnull`"),
        (function("tgt", "", "align 64", ""), "`align`"),
        (function("tgt", "", "", ", !noundef !{}, !nonnull !{}"), "`nonnull`"),
    ] {
        let row = file(function("src", "", "", ", !noundef !{}") + &target).json("a.ll").rows().remove(0);
        let story = row["counterexample"]["story"].as_str().unwrap();
        assert!(story.contains(cause), "{story}");
    }
}

/// Where an object lies is up to the solver.
fn without_addresses(text: &str) -> String {
    let mut parts = text.split(" at 0x");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        text + " at ADDRESS" + part.trim_start_matches(|c: char| c.is_ascii_hexdigit())
    })
}
