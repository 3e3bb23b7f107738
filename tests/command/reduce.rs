//! `bezoar reduce`.

use crate::{Folder, file, valid};

/// The instructions of a reduced module, once it is seen to be invalid as it was printed.
fn reduced(folder: &Folder, args: &str) -> Vec<String> {
    let outcome = folder.run(&format!("reduce {args}"));
    assert_eq!(outcome.status, 0, "{outcome:?}");
    file(&outcome.out).json("a.ll").is(1, &["src invalid"]);
    instructions(&outcome.out)
}

fn instructions(text: &str) -> Vec<String> {
    text.lines().filter_map(|line| line.strip_prefix("  ")).map(str::to_owned).collect()
}

fn padded(name: &str, scale: &str, flags: &str) -> String {
    format!(
        "define i8 @{name}(i8 noundef %0, i8 noundef %1, ptr noundef %2) nounwind {{
           %4 = xor i8 %0, %1
           store i8 %4, ptr %2
           %5 = icmp ult i8 %1, 200
           br i1 %5, label %6, label %11
         6:
           %7 = {scale}
           %8 = add {flags} i8 %7, 3
           %9 = xor i8 %8, %1
           call void @note(i8 %1)
           %10 = sub i8 %9, %4
           br label %11
         11:
           %12 = phi i8 [ %10, %6 ], [ 0, %3 ]
           ret i8 %12
         }}\n"
    )
}

#[test]
fn a_pair_shrinks_to_its_fault() {
    let (source, target, note) = (("mul i8 %4, 2", ""), ("shl i8 %4, 1", "nsw"), "declare void @note(i8)\n");
    let expected = ["%v8 = add i8 %v7, 3", "ret i8 %v8", "%v8 = add nsw i8 %v7, 3", "ret i8 %v8"];
    let one = file(padded("src", source.0, source.1) + &padded("tgt", target.0, target.1) + note);
    assert_eq!(reduced(&one, "a.ll"), expected);
    let two = Folder::with(&[
        ("a.ll", padded("f", source.0, source.1) + note),
        ("b.ll", padded("f", target.0, target.1) + note),
    ]);
    assert_eq!(reduced(&two, "a.ll b.ll"), expected);
}

#[test]
fn a_fold_that_is_right_in_its_place_does_not_become_the_fault() {
    let side = |name, divide, constant| {
        format!(
            "define i8 @{name}(i8 noundef %x, i8 noundef %y) {{
               %small = and i8 %x, 15
               %half = {divide}
               %other = add i8 %y, {constant}
               %r = xor i8 %half, %other
               ret i8 %r
             }}\n"
        )
    };
    let lines =
        reduced(&file(side("src", "sdiv i8 %small, 2", 1) + &side("tgt", "lshr i8 %small, 1", 2)), "a.ll");
    assert_eq!(lines, ["%other = add i8 %y, 1", "ret i8 %other", "%other = add i8 %y, 2", "ret i8 %other"]);
}

#[test]
fn there_must_be_one_input_that_fails() {
    let folder = Folder::with(&[("a.ll", valid("")), ("b.ll", valid(""))]);
    folder.run("reduce a.ll").is(2, &[]).says("no pair is invalid");
    folder.run("reduce .").is(2, &[]).says("one file");
}

/// Under `select=any`, a `select` with a poison arm is poison, so LLVM may not make one of a branch.
#[test]
#[ignore = "needs opt-22"]
fn an_input_shrinks_to_what_one_pass_gets_wrong() {
    let text = "
        define i8 @f(i1 noundef %c, i8 %x, i8 noundef %y, ptr %p) {
        entry:
          %s = mul i8 %y, %y
          store i8 %s, ptr %p
          br i1 %c, label %then, label %join
        then:
          br label %join
        join:
          %r = phi i8 [ %x, %then ], [ %s, %entry ]
          %t = xor i8 %r, %y
          ret i8 %t
        }
        define i8 @other(i8 %x) {
          %r = add i8 %x, 0
          ret i8 %r
        }";
    let flags = "a.ll --opt opt-22 --rule select=any --passes instsimplify,simplifycfg";
    let outcome = file(text).run(&format!("reduce {flags}"));
    assert!(outcome.status == 0 && instructions(&outcome.out).len() <= 4, "{outcome:?}");
    assert!(
        outcome.out.contains("-passes=function(simplifycfg") && !outcome.out.contains("@other"),
        "{outcome:?}"
    );
    file(&outcome.out).run(&format!("pipeline {flags} --format json")).is(1, &["f invalid"]);
}
