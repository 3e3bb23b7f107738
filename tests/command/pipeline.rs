//! `bezoar pipeline` and `bezoar cc`.

use std::process::Command;

use crate::{Folder, Outcome, file, function};

/// What an optimizer prints as it takes `start` through each pass, given as `PASS on UNIT` and its result.
fn dumps(start: &str, steps: &[(&str, &str)]) -> String {
    let (mut stream, mut before) = (format!("*** IR Dump At Start ***\n{start}"), start);
    for &(pass, after) in steps {
        stream += &format!("Running pass: {pass}\n*** IR Dump Before {pass} ***\n{before}");
        stream += &format!("*** IR Dump After {pass} ***\n{after}");
        before = after;
    }
    stream
}

/// A folder with `a.ll`, and an `./opt` that acts out these steps.
fn acted(start: &str, steps: &[(&str, &str)]) -> Folder {
    let last = steps.last().map_or(start, |(_, after)| after);
    Folder::with(&[("a.ll", start), ("dumps", &dumps(start, steps)), ("last", last)])
        .script("opt", "cat dumps >&2; cat last")
}

impl Folder {
    fn pipeline(&self, args: &str) -> Outcome {
        self.run(&format!("pipeline a.ll --opt ./opt {args}"))
    }

    fn steps(&self, args: &str) -> Outcome {
        self.pipeline(&format!("--format json {args}"))
    }
}

fn one_bad_step() -> Folder {
    let [mul, shl, nsw] = ["mul i8 %x, 2", "shl i8 %x, 1", "shl nsw i8 %x, 1"]
        .map(|operation| function("f", operation) + &function("idle", "add i8 %x, 1"));
    acted(&mul, &[("Good on f", &shl), ("Bad on f", &nsw), ("Good on f", &shl)])
}

#[test]
fn the_guilty_pass_is_named_with_its_diff_and_a_command() {
    let folder = one_bad_step();
    assert_eq!(
        folder.steps("").is(1, &["f valid", "f invalid", "f valid"]).column("pass"),
        ["Good", "Bad", "Good"]
    );
    let shown = folder.pipeline("").out;
    for part in [
        "-  %r = shl i8 %x, 1\n+  %r = shl nsw i8 %x, 1",
        "breaks its `nsw` flag",
        "pipeline --step 2 a.ll --opt ./opt",
        "The first guilty pass is Bad, at step 2",
    ] {
        assert!(shown.contains(part), "no `{part}` in\n{shown}");
    }
    let has_row = |row: &str| shown.lines().any(|line| line.split_whitespace().eq(row.split(' ')));
    assert!(has_row("Good 2 2 0 0 0 0") && has_row("all 3 2 1 0 0 0"), "{shown}");
}

#[test]
fn one_step_can_be_chosen_and_saved() {
    let folder = one_bad_step();
    folder.steps("--step 2 --save out").is(1, &["f invalid"]);
    folder.json("out").is(1, &["f invalid", "idle valid"]);
    folder.steps("--step 4").is(2, &[]).says("select no change");
    folder.steps("--function idle").is(2, &[]).says("select no change");
    acted(&function("f", "add i8 %x, 1"), &[]).steps("").is(0, &[]).says("no pass changes a function");
}

#[test]
fn a_pair_is_checked_once() {
    let both = |operation| function("f", operation) + &function("g", operation);
    let (old, new) = (both("mul i8 %x, 2"), both("shl i8 %x, 1"));
    let rows = acted(&old, &[("A on f", &new), ("B on f", &old), ("C on f", &new)]).steps("").rows();
    let firsts = Vec::from_iter(rows.iter().map(|row| row["same_as"]["step"].as_u64()));
    assert_eq!(firsts, [None, Some(1), None, Some(2), Some(1), Some(1)]);
}

#[test]
fn a_pair_with_another_callee_is_another_pair() {
    let module = |operation, callee: &str| function("f", operation) + &function("g", callee);
    let (call, folded) = ("call i8 @g(i8 %x)", "add i8 %x, 0");
    let [a, b] = [call, folded].map(|operation| module(operation, "add i8 %x, 0"));
    let [c, d] = [call, folded].map(|operation| module(operation, "add i8 %x, 1"));
    let folder = acted(&a, &[("A on f", &b), ("B on f", &c), ("A on f", &d)]);
    folder.steps("--function f").is(1, &["f valid", "f invalid", "f invalid"]);
}

#[test]
fn a_local_function_need_only_suit_its_callers() {
    let module = |linkage: &str, operation: &str, argument: &str| {
        function("g", operation).replace("define", linkage)
            + &function("f", &format!("call i8 @g(i8 {argument})"))
    };
    let step = |pass, linkage, argument, extra: &str| {
        let [old, new] = ["add i8 %x, 1", "add i8 4, 1"].map(|it| module(linkage, it, argument) + extra);
        acted(&old, &[(pass, &new)]).steps("")
    };
    let rows = step("P on [module]", "define internal", "4", "").is(0, &["g valid"]).rows();
    assert_eq!(rows[0]["by_callers"], true);
    step("P on [module]", "define internal", "3", "").is(1, &["f invalid"]);
    step("P on [module]", "define", "4", "").is(1, &["g invalid"]);
    step("P on [module]", "define internal", "4", "@table = global ptr @g\n").is(3, &["g unknown"]);
    step("P on g", "define internal", "4", "").is(1, &["g invalid"]);
}

#[test]
fn a_function_that_is_emptied_once_inlined_counts_as_deleted() {
    let step = |linkage: &str, caller| {
        let old =
            function("g", "add i8 %x, 1").replace("define", linkage) + &function("f", "call i8 @g(i8 %x)");
        let new = format!("{linkage} i8 @g(i8 noundef %x) {{\n  unreachable\n}}\n") + &function("f", caller);
        acted(&old, &[("Inliner on (f)", &new)]).steps("")
    };
    step("define linkonce_odr", "add i8 %x, 1").is(0, &["f valid"]);
    step("define linkonce_odr", "call i8 @g(i8 %x)").is(1, &["g invalid"]);
    step("define", "add i8 %x, 1").is(1, &["g invalid", "f valid"]);
}

#[test]
fn a_private_variable_is_no_false_alarm() {
    let step = |pass, linkage: &str| {
        let module = |operation| format!("@k = {linkage} global i8 5\n") + &function("f", operation);
        acted(&module("load i8, ptr @k"), &[(pass, &module("add i8 5, 0"))]).steps("")
    };
    step("P on [module]", "internal").is(3, &["f unknown"]);
    step("P on [module]", "").is(1, &["f invalid"]);
    step("P on f", "internal").is(1, &["f invalid"]);
}

#[test]
fn a_fast_math_chain_leads_to_the_fold_that_loses_it() {
    let module =
        |code: &str| format!("define half @f(half noundef %x) {{\n{code}\n}}\n").replace('C', "0xHF900");
    let start = module(
        "%a = fadd fast half %x, C\n%b = fadd fast half %a, %x\n%r = fadd fast half %b, C\nret half %r",
    );
    let grouped = module(
        "%a = fadd fast half %x, %x\n%b = fadd fast half %a, C\n%r = fadd fast half %b, C\nret half %r",
    );
    let folder = acted(&start, &[("Regroup on f", &grouped), ("Fold on f", &module("ret half poison"))]);
    folder.steps("").is(1, &["f valid", "f invalid"]);
    let shown = folder.pipeline("").out;
    assert!(
        shown.contains("guilty pass is Fold") && shown.contains("step 1, Regroup, was valid by `reassoc"),
        "{shown}"
    );
}

#[test]
fn an_opt_that_dies_costs_only_the_later_steps() {
    let dying = |end: &str| {
        let script = format!("cat dumps >&2; echo 'Running pass: Doomed on f' >&2; {end}");
        one_bad_step().script("opt", &script).steps("--opt-timeout 2")
    };
    let rows = ["f valid", "f invalid", "f valid"];
    dying("kill -KILL $$").is(2, &rows).says("in Doomed, `./opt` crashed");
    dying("exec sleep 60").is(2, &rows).says("in Doomed, `./opt` seems to hang");
    dying("echo 'no such pass' >&2; exit 1").is(2, &rows).says("no such pass");
    file("").steps("").is(2, &[]).says("cannot run `./opt`");
    file("").script("opt", "true").steps("").is(2, &[]).says("does not print");
}

#[test]
fn cc_has_the_status_and_output_of_the_compiler() {
    let compiler = r#"case $1 in
        -cc1) cat dumps >&2; cat last;;
        '-###') echo ' "./clang" "-cc1" "-emit-obj" "-o" "a.o" "a.c"' >&2;;
        --help) echo usage; exit 7;;
        *) echo "$@";;
    esac"#;
    let folder = one_bad_step().script("clang", compiler);
    let built = folder.run("cc --clang ./clang -O2 --timeout -c a.c");
    assert_eq!((built.status, &*built.out), (0, "-O2 --timeout -c a.c\n"));
    built.says("The first guilty pass is Bad");
    let failed = folder.run("cc --clang ./clang --help");
    assert_eq!((failed.status, &*failed.out, &*failed.errors), (7, "usage\n", ""));
    for _ in 0..2 {
        assert_eq!(folder.run("cc --clang ./clang --report log --format json -c a.c").errors, "");
    }
    assert_eq!(std::fs::read_to_string(folder.0.path().join("log")).unwrap().lines().count(), 6);
}

const PROGRAM: &str = "
    static int k = 5, counter;
    __attribute__((noinline)) static int part(int x, int y, int unused, int *p) { return x / y + *p; }
    int f(int x, int *p) { int t = x & 3; counter = 1; *p = 2; return part(x ^ k, 4, 0, &t) + counter; }
    int g(int x) { counter = x; for (int i = 0; i < 4; i++) {} return x; }";

#[test]
#[ignore = "needs clang-22"]
fn cc_makes_the_same_object_and_raises_no_false_alarm() {
    let folder = Folder::with(&[("a.c", PROGRAM)]);
    let plain = Command::new("clang-22").args(["-O3", "-g", "-c", "a.c"]).current_dir(&folder.0).status();
    assert!(plain.unwrap().success());
    let object = || std::fs::read(folder.0.path().join("a.o")).unwrap();
    let expected = object();
    std::fs::remove_file(folder.0.path().join("a.o")).unwrap();
    let built = folder.run("cc --clang clang-22 --format json --timeout 2 -O3 -g -c a.c");
    assert!(built.status == 0 && object() == expected);
    let steps = Outcome { out: built.errors.clone(), ..built };
    let passes = steps.column("pass");
    for pass in ["SROAPass", "IPSCCPPass", "DeadArgumentEliminationPass", "LoopDeletionPass"] {
        assert!(passes.iter().any(|found| found == pass), "no {pass} in {passes:?}");
    }
    assert!(!steps.column("verdict").contains(&"invalid".into()), "{}", steps.out);
}

#[test]
#[ignore = "needs opt-22"]
fn opt_is_followed_pass_by_pass() {
    let folder = file(function("f", "mul i8 %x, 2\n  %dead = add i8 %x, 1"));
    let outcome = folder.run("pipeline a.ll --opt opt-22 --passes dce,dce,instcombine --format json");
    assert_eq!(outcome.is(0, &["f valid", "f valid"]).column("pass"), ["DCEPass", "InstCombinePass"]);
    folder.run("pipeline a.ll --opt opt-22 --passes nonsense").is(2, &[]).says("unknown pass name");
}
