//! Bad input: its messages, its limits, and that it costs nothing but itself.

use bezoar_ir::{Error, Module, Source, parse};

/// The first error, whether of the module or of a function, after its line number.
fn first_error(text: &str) -> String {
    let show = |error: &Error| format!("{}: {error}", Source::new(text).line(error.span));
    match parse(text) {
        Ok(module) => module.errors().next().map_or("no error".into(), |(_, error)| show(error)),
        Err(error) => show(&error),
    }
}

fn has_body(module: &Module, name: &str) -> bool {
    module.function(module.lookup(name).unwrap()).unwrap().body().is_some()
}

/// Each fault stands on line 3, in a function between two good ones.
#[test]
fn a_fault_in_a_body_is_named_and_spares_the_other_functions() {
    for (code, cause) in [
        ("%r = ad i8 %x, 1", "expected an instruction, found `ad`"),
        ("%r = add i8 %x 1", "expected `,`, found `1`"),
        ("%r = add i8\u{A0}%x, 1", "found the character \\u{a0}"),
        ("%r = add i8 %x, { {", "expected a constant of type `i8`"),
        ("%r = add i8 %x, } }", "expected a constant of type `i8`"),
        ("%r = add i8 %x, \"", "never closed"),
        ("%r = add i16 %x, 1", "`%x` has type `i16` here, but `i8` earlier"),
        ("%r = add i8 %y, 1", "`%y` is not defined in this function"),
        ("%x = add i8 1, 1", "`%x` is defined twice"),
        ("%5 = add i8 1, 1  %4 = add i8 1, 1", "must be `%6` or higher"),
        ("%r = add i8 %r, 1", "not defined on every path"),
        ("%r = add exact i8 %x, 1", "this `add` cannot be `exact`"),
        ("%r = select nnan i1 true, i8 1, i8 2", "cannot be `nnan`"),
        ("%r = fadd i8 %x, 1", "expected a float"),
        ("%r = fadd float 0.1, 1.0", "not exactly a value of type `float`"),
        ("%r = zext i8 %x to i8", "`zext` cannot convert `i8` to `i8`"),
        ("%r = bitcast ptr %p to i64", "cannot convert"),
        ("%r = add i8 trunc (i8 1 to i8), 1", "cannot convert"),
        ("%r = shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>", "must be below 2"),
        ("%r = freeze <2 x i8> <i8 1>", "must have 2 members"),
        ("%r = extractvalue { i8 } undef, 1", "name no member"),
        ("%r = getelementptr { i8 }, ptr %p, i32 0, i8 %x", "must be an `i32` constant"),
        ("%r = load token, ptr %p", "cannot give a `token`"),
        ("%r = load i8, ptr %p, align 3", "power of two"),
        ("%r = load atomic i8, ptr %p release, align 1", "cannot be `release`"),
        ("%r = load i8, ptr %p, !range !{i16 0, i16 1}", "`!range` must hold pairs"),
        ("%r = load i8, ptr %p, !range !4", "`!4` is missing"),
        ("%r = store i8 0, ptr %p", "no result to name"),
        ("call void @gone()", "`@gone` is missing"),
        ("call void (i8) @a()", "do not match"),
        ("call void @a(i8 nonnull 1)", "`nonnull` does not fit the type `i8`"),
        ("call i8 @llvm.abs.i8(i8 %x)", "`llvm.abs` cannot have the type `i8 (i8)`"),
        ("call i8 @llvm.abs.i8(i8 %x, i1 undef)", "argument 2 of this intrinsic must be a literal"),
        ("call i8 @llvm.bswap.i8(i8 %x)", "an even number of bytes"),
        ("call void @llvm.lifetime.end.p0(ptr %p)", "needs an `alloca`"),
        ("ret i8 0", "this returns `i8`, but the function returns `void`"),
        ("fence seq_cst  next:", "needs a terminator"),
        ("br label %0", "entry block cannot be branched to"),
        ("br label %b  b: %r = phi i8 [ 0, %b ]", "no value for an edge from `%0`"),
        ("br label %b  b: %r = phi i8 [ 0, %0 ], [ 0, %0 ]", "matches no edge"),
        ("br i1 true, label %b, label %b  b: %r = phi i8 [ 0, %0 ], [ 1, %0 ]", "two values"),
        ("switch i8 %x, label %b [ i8 1, label %b  i8 1, label %b ]  b:", "the case 1 twice"),
        ("br i1 true, label %b, label %c  b: %r = freeze i8 0  br label %c  c: freeze i8 %r", "every path"),
        ("invoke void @a() to label %b unwind label %b  b:", "must start with an exception pad"),
        ("freeze i65537 0", "1 to 65536 bits"),
        ("freeze <65537 x i1> undef", "1 to 65536 lanes"),
    ] {
        let text = format!(
            "define void @a() {{ ret void }}\ndefine void @bad(i8 %x, ptr %p) {{\n{code}\nret void\n}}\n\
             define void @z() #0 {{ call void @bad(i8 0, ptr null)  ret void }}\nattributes #0 = {{ cold }}"
        );
        let message = first_error(&text);
        assert!(message.starts_with("3: ") && message.contains(cause), "{code}\n{message}");
        let module = parse(text).unwrap();
        assert!(has_body(&module, "a") && has_body(&module, "z"), "{code}");
    }
}

#[test]
fn a_missing_brace_spares_the_next_function() {
    let text = "define void @f() {\nret void\ndefine void @g() {\nret void\n}";
    assert_eq!(first_error(text), "3: expected the `}` that closes the function, found `define`");
    assert!(has_body(&parse(text).unwrap(), "g"));
}

#[test]
fn a_bad_header_breaks_only_the_function_and_its_users() {
    let text = "define void @user() { call void @f()  ret void }
                declare void @f() #0
                define void @other() { ret void }
                attributes #0 = { newfangled }";
    assert_eq!(first_error(text), "4: expected a known attribute or `}`, found `newfangled`");
    let module = parse(text).unwrap();
    assert!(!has_body(&module, "user") && has_body(&module, "other"));
}

#[test]
fn a_missing_attribute_group_is_empty_and_gets_one_warning() {
    let module = parse("\ndefine void @f() cold #3 {\n call void @f() #3\n ret void }").unwrap();
    let without = parse("define void @f() cold { call void @f()  ret void }").unwrap();
    assert_eq!(module.to_string(), without.to_string());
    let [warning] = module.warnings.as_slice() else { panic!("{:?}", module.warnings) };
    assert!(warning.message.contains("`#3`") && module.source.line(warning.span) == 2);
}

#[test]
fn a_fault_outside_functions_fails_the_module() {
    for (text, message) in [
        ("int main() {}", "1: expected a top-level entity such as `define`, found `int`"),
        ("@g = global i8 0\n@g = global i8 1", "2: `@g` is defined twice"),
        ("@g = global [2 x i8] c\"a\"", "1: this string has 1 bytes, but its type is `[2 x i8]`"),
        ("@g = global ptr addrspace(1) @g", "1: `@g` has type `ptr`, not `ptr addrspace(1)`"),
        ("@a = alias i8, ptr @a", "1: this alias leads into a cycle of aliases, or too long a chain"),
        ("%t = type { [1 x %t] }", "1: the type `%t` contains itself"),
        ("target datalayout = \"e-i8:3\"", "1: `i8:3` is not valid in a data layout"),
        ("!0 = !{!1}", "1: `!1` is missing: add its line `!1 = !{...}`"),
        ("\n/* open", "2: this comment is never closed"),
    ] {
        assert!(parse(text).is_err(), "{text}");
        assert_eq!(first_error(text), message);
    }
}

#[test]
fn deep_or_explosive_input_is_refused() {
    let chain = |link: fn(u32) -> String| (1..5_000).map(link).collect::<String>();
    for text in [
        format!("@g = global {}", "[1 x ".repeat(100_000)),
        format!("@g = global {}", "void (".repeat(100_000)),
        format!("@g = global {}", "target(\"t\", ".repeat(100_000)),
        format!("@g = global i8 {}", "add (i8 ".repeat(100_000)),
        format!("!0 = {}", "!{".repeat(100_000)),
        format!("!0 = {}", "!DIFile(a: ".repeat(100_000)),
        chain(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)),
        "%t0 = type i8\n".to_owned() + &chain(|n| format!("%t{n} = type {{ %t{} }}\n", n - 1)),
        "%t0 = type i8\n".to_owned() + &chain(|n| format!("%t{n} = type {{ %t{0}, %t{0} }}\n", n - 1)),
    ] {
        assert!(first_error(&text).contains("than the limit of"), "{}", &text[..40]);
    }
}

#[test]
fn long_chains_need_no_stack() {
    let blocks: String =
        (0..50_000).map(|n| format!("b{n}: %v{} = freeze i8 %v{n}  br label %b{0}\n", n + 1)).collect();
    let nodes: String = (0..50_000).map(|n| format!("!{n} = !{{!{}}}\n", n + 1)).collect();
    let text = format!("define void @f(i8 %v0) {{\n{blocks}b50000: ret void }}\n{nodes}!50000 = !{{}}");
    assert_eq!(first_error(&text), "no error");
    assert!(first_error(&"1-".repeat(500_000)).contains("expected a top-level entity"));
}

/// Whatever is accepted must also print, and read back with no error.
#[test]
fn mutated_input_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for original in [include_str!("inputs/language.ll"), include_str!("inputs/older.ll")] {
        let pieces: Vec<_> = original.split_inclusive([' ', '\n', '(', ',']).collect();
        for _ in 0..3_000 {
            let mut mutant = pieces.clone();
            for _ in 0..random.usize(1..3) {
                let (at, other) = (random.usize(..mutant.len()), pieces[random.usize(..pieces.len())]);
                match random.u8(..4) {
                    0 => _ = mutant.remove(at),
                    1 => mutant.insert(at, other),
                    2 => mutant[at] = other,
                    _ => mutant[at] = &other[other.floor_char_boundary(random.usize(..other.len()))..],
                }
            }
            let text = mutant.concat();
            first_error(&text);
            let Ok(module) = parse(text) else { continue };
            let printed = module.to_string();
            if module.errors().next().is_none() {
                accepted += 1;
                assert_eq!(first_error(&printed), "no error", "{printed}");
            }
        }
    }
    assert!(accepted > 100);
}
