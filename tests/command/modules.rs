//! Two modules: pairing by name, and proofs that rely on callees.

use crate::{Folder, function, valid};

fn modules(source: &[&str], target: &[&str]) -> Folder {
    Folder::with(&[("a.ll", source.concat()), ("b.ll", target.concat())])
}

fn calling(name: &str, callee: &str) -> String {
    function(name, &format!("call i8 @{callee}(i8 %x)"))
}

#[test]
fn functions_are_paired_by_name() {
    let (f, g) = (function("f", "add i8 %x, 1"), function("g", "add i8 %x, 2"));
    let folder =
        modules(&[&f, &function("old", "add i8 %x, 3"), &g], &[&g, &f, &function("new", "add i8 %x, 4")]);
    let outcome = folder.json("a.ll b.ll");
    outcome
        .is(0, &["f valid", "g valid"])
        .says("`@old` is not defined in b.ll")
        .says("`@new` is not defined in a.ll");
    modules(&[&f, &g], &[&function("h", "add i8 %x, 1")]).json("a.ll b.ll").is(2, &[]).says("have no pair");
}

#[test]
fn two_lone_functions_are_a_pair() {
    let outcome =
        modules(&[&function("f", "mul i8 %x, 2")], &[&function("g", "shl i8 %x, 1")]).json("a.ll b.ll");
    assert_eq!(outcome.is(0, &["f valid"]).column("target_function"), ["g"]);
}

#[test]
fn two_files_with_pairs_of_their_own_get_a_warning() {
    modules(&[&valid("")], &[&valid("")])
        .json("a.ll b.ll")
        .is(0, &["src valid", "tgt valid"])
        .says("one at a time");
}

#[test]
fn a_changed_signature_costs_only_its_function() {
    let (f, g) = (function("f", "add i8 %x, 1"), function("g", "add i8 %x, 2"));
    let changed = f.replace("i8", "i9");
    modules(&[&f, &g], &[&changed, &g]).json("a.ll b.ll").is(2, &["g valid"]).says("b.ll:1:11");
    let [f, changed] = [f, changed].map(|text| text.replace("define", "define internal"));
    modules(&[&f, &g], &[&changed, &g]).json("a.ll b.ll").is(3, &["f unknown", "g valid"]);
}

#[test]
fn data_layouts_must_mean_the_same() {
    let f = function("f", "add i8 %x, 1");
    modules(&[&f], &["target datalayout = \"e\"\n", &f]).json("a.ll b.ll").is(0, &["f valid"]);
    modules(&[&f], &["target datalayout = \"E\"\n", &f])
        .json("a.ll b.ll")
        .is(2, &[])
        .says("data layouts differ");
}

#[test]
fn a_wrong_callee_is_not_relied_on() {
    let callers = calling("top", "middle") + &calling("middle", "leaf");
    let leaf = |operation| function("leaf", operation);
    let folder = modules(&[&callers, &leaf("add i8 %x, 1")], &[&callers, &leaf("add i8 %x, 2")]);
    for jobs in ["1", "3"] {
        folder
            .json(&format!("a.ll b.ll -j {jobs}"))
            .is(1, &["top invalid", "middle invalid", "leaf invalid"]);
    }
    folder.json("a.ll b.ll --function top").is(1, &["top invalid"]);
    let folder = modules(&[&callers, &leaf("mul i8 %x, 2")], &[&callers, &leaf("shl i8 %x, 1")]);
    folder.json("a.ll b.ll").is(0, &["top valid", "middle valid", "leaf valid"]);
    folder.json("a.ll b.ll --function top").is(0, &["top valid"]);
}

#[test]
fn a_caller_that_avoids_the_fault_is_still_valid() {
    let top = function("top", "call i8 @leaf(i8 3)");
    let folder =
        modules(&[&top, &function("leaf", "add i8 %x, 1")], &[&top, &function("leaf", "add nsw i8 %x, 1")]);
    folder.json("a.ll b.ll").is(1, &["top valid", "leaf invalid"]);
}

#[test]
fn an_unchanged_callee_of_a_changed_constant_is_not_relied_on() {
    let code = calling("top", "leaf") + &function("leaf", "load i8, ptr @c");
    let folder = modules(&["@c = constant i8 1\n", &code], &["@c = constant i8 2\n", &code]);
    assert_ne!(folder.json("a.ll b.ll --function top").column("verdict"), ["valid"]);
}
