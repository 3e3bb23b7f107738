//! Other programs: `opt`, `llvm-dis` and solvers.

use std::process::Command;

use crate::{file, function, invalid, pair, valid};

/// A valid pair that rewriting alone does not decide.
fn needs_a_query() -> String {
    let source = "and i8 %x, 15\n  %s = mul i8 %r, %r\n  %t = urem i8 %s, 4\n  %u = lshr i8 %t, 1";
    pair("", source, "and i8 %x, 0\n  %u = add i8 %r, 0").replace("ret i8 %r", "ret i8 %u")
}

#[test]
fn a_missing_or_failing_program_is_an_error() {
    let folder = file(valid(""));
    folder.json("a.ll --passes dce --opt ./none").is(2, &[]).says("cannot run `./none`").says("--opt");
    folder.json("a.ll --passes dce --opt false").is(2, &[]).says("`false` failed");
    folder.json("a.ll --solver ./none").is(2, &[]).says("solver `./none` cannot be run");
    folder.json("a.ll --solver false").is(2, &[]).says("solver `false` gave no answer");
    file(b"BC\xC0\xDE").json("a.ll --opt ./opt-0").is(2, &[]).says("cannot run `./llvm-dis-0`");
}

#[test]
fn an_opt_that_hangs_or_crashes_is_named() {
    let crash = "printf 'Stack dump:\\n1. Running pass dce\\n #0 0x1 f\\n' >&2; kill -KILL $$";
    let folder = file(valid("")).script("hang", "exec sleep 60").script("crash", crash);
    folder.json("a.ll --passes dce --opt ./hang --opt-timeout 0.1").is(2, &[]).says("`./hang` seems to hang");
    let outcome = folder.json("a.ll --passes dce --opt ./crash");
    outcome.is(2, &[]).says("`./crash` crashed with signal: 9").says("Running pass dce");
    assert!(!outcome.errors.contains("#0"));
}

#[test]
fn queries_are_written_to_a_folder() {
    let folder = file(needs_a_query());
    folder.json("a.ll --emit-smt out/queries").is(0, &["src valid"]);
    let query = std::fs::read_to_string(folder.0.path().join("out/queries/a.src-1.smt2")).unwrap();
    assert!(query.contains("(check-sat)"));
    folder.json("a.ll --emit-smt a.ll").is(2, &[]).says("cannot create a.ll");
}

#[test]
#[ignore = "needs z3"]
fn another_solver_can_decide() {
    file(needs_a_query() + &invalid("1")).json("a.ll --solver z3").is(1, &["src valid", "src1 invalid"]);
}

#[test]
#[ignore = "needs opt-22"]
fn the_output_of_opt_is_checked() {
    // From the triple, `opt` infers a data layout that the file does not have.
    let text =
        "\u{FEFF}target triple = \"i686-unknown-linux-gnu\"\n".to_owned() + &function("f", "mul i8 %x, 2");
    let folder = file(text + &function("g", "sub i8 %x, %x"));
    folder.json("a.ll --passes instcombine --opt opt-22").is(0, &["f valid", "g valid"]);
    folder.json("a.ll --passes nonsense --opt opt-22").is(2, &[]).says("unknown pass name 'nonsense'");
}

#[test]
#[ignore = "needs opt-22 and llvm-dis-22"]
fn bitcode_is_read() {
    let folder = file(valid("") + &invalid("1"));
    assert!(
        Command::new("opt-22")
            .args(["a.ll", "-o", "a.bc"])
            .current_dir(&folder.0)
            .status()
            .unwrap()
            .success()
    );
    folder.json("a.bc --llvm-dis llvm-dis-22").is(1, &["src valid", "src1 invalid"]);
    folder.json("a.bc --opt opt-22 --passes instcombine --function src").is(0, &["src valid"]);
}
