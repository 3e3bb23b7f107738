//! What is read from well-formed text, and how it prints.

use bezoar_ir::{Attribute, Body, DataLayout, GlobalKind, Intrinsic, MetadataKind, Module, Position, parse};
use strum::VariantArray;

const LANGUAGE: &str = include_str!("inputs/language.ll");
const OLDER: &str = include_str!("inputs/older.ll");

fn read(text: &str) -> Module {
    let module = parse(text).unwrap();
    assert_eq!(module.errors().next(), None);
    module
}

fn body<'a>(module: &'a Module, name: &str) -> &'a Body {
    module.function(module.lookup(name).unwrap()).unwrap().body().unwrap()
}

#[test]
fn a_module_can_be_shared_between_threads() {
    let module = read(LANGUAGE);
    let printed = std::thread::scope(|scope| scope.spawn(|| module.clone().to_string()).join().unwrap());
    assert_eq!(printed, module.to_string());
}

#[test]
fn printing_is_stable() {
    for text in [LANGUAGE, OLDER] {
        let printed = read(text).to_string();
        // The operands of a `GenericDINode` are written in place, and come back as one more, unused node.
        assert!(read(&printed).to_string().starts_with(&printed), "{printed}");
    }
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    let saved = format!("\u{FEFF}{}", LANGUAGE.trim_end().replace("\n  ", "\n\t").replace('\n', "\r\n"));
    assert_eq!(read(&saved).to_string(), read(LANGUAGE).to_string());
    assert_eq!(read(&LANGUAGE.replace('\n', "\n    ")).to_string(), read(LANGUAGE).to_string());
}

#[test]
fn proposed_syntax_prints_as_written() {
    let text = "
define i8 @f(i1 %c) {
  %u = undef i8
  %s = select vile i1 %c, i8 %u, i8 1
  %r = freeze i8 %s, !constraint !0
  ret i8 %r
}

!0 = !{i8 0, i8 4}
";
    assert_eq!(read(text).to_string(), text);
}

#[test]
fn older_spellings_are_upgraded() {
    let printed = read(OLDER).to_string();
    for expected in [
        "%list = type { ptr, ptr, ptr }",
        "@peek(ptr addrspace(1) captures(none)) memory(argmem: read)",
        "ptr %l) memory(argmem: write, inaccessiblemem: write) {",
        "lifetime.start.p0i8(ptr %slot)\n  call void @llvm.memcpy",
        "(ptr align 2 %bytes, ptr align 2 %p, i64 4, i1 false)",
        "ctlz.i32(i32 1, i1 false)",
        "(ptr %p, i1 true, i1 false, i1 false)",
        "(ptr align 8 null, <2 x i1> undef, <2 x i8> undef)",
    ] {
        assert!(printed.contains(expected), "{expected} is not in\n{printed}");
    }
}

#[test]
fn intrinsics_are_known_by_name_whatever_their_suffix() {
    for &intrinsic in Intrinsic::VARIANTS {
        for suffix in ["", ".i8", ".v2f32.p0", ".nxv4bf16"] {
            assert_eq!(Intrinsic::from_name(&format!("llvm.{intrinsic}{suffix}")), Some(intrinsic));
        }
    }
    assert_eq!(
        Intrinsic::from_name("llvm.experimental.vector.reduce.v2.fadd.f32"),
        Some(Intrinsic::ReduceFAdd)
    );
    assert_eq!(Intrinsic::from_name("llvm.abs.diff.i8"), Some(Intrinsic::Other));
    assert_eq!(Intrinsic::from_name("abs"), None);
}

#[test]
fn an_undeclared_intrinsic_gets_a_declaration_for_each_type() {
    let module = read(
        "define void @f() {
           call i8 @llvm.ctpop(i8 1)  call i16 @llvm.ctpop(i16 1)  call i8 @llvm.ctpop(i8 2)
           ret void
         }",
    );
    assert_eq!(module.functions().filter(|(_, f)| f.intrinsic == Some(Intrinsic::CtPop)).count(), 2);
}

#[test]
fn debug_information_adds_no_instruction_and_may_be_missing() {
    let module = read(
        "define void @f(i8 %x) !dbg !7 {
           call void @llvm.dbg.value(metadata i8 %x, metadata !0, metadata !DIExpression()), !dbg !1
           call void @llvm.dbg.value(metadata i8 %x, metadata !8, metadata !DIExpression()), !dbg !1
           #dbg_value(i8 %x, !8, !DIExpression(), !9)
           ret void, !dbg !9
         }
         !0 = !DILocalVariable(name: \"x\", scope: !7)
         !1 = !DILocation(line: 12, scope: !7)",
    );
    let body = body(&module, "f");
    let [(id, _)] = body.all_instructions().collect::<Vec<_>>()[..] else { panic!("{module}") };
    let [record] = &body.debug_records[id][..] else { panic!("{module}") };
    let location = &module[record.operands[3].as_node().unwrap()];
    assert_eq!(location.field("line").unwrap().as_u64(), Some(12));
}

#[test]
fn equal_tuples_are_one_node_unless_distinct() {
    let module = read(
        "define void @f() {
           fence seq_cst, !tbaa !0  fence seq_cst, !tbaa !1  fence seq_cst, !tbaa !{!3}
           ret void, !tbaa !4
         }
         !0 = !{!2}  !1 = !{!3}  !2 = !{!\"a\"}  !3 = !{!\"a\"}  !4 = distinct !{!2}",
    );
    let tags = body(&module, "f").all_instructions().map(|(_, inst)| inst.metadata.get(&MetadataKind::Tbaa));
    let tags: Vec<_> = tags.collect();
    assert!(tags[0] == tags[1] && tags[1] == tags[2] && tags[2] != tags[3], "{tags:?}");
}

#[test]
fn spans_and_attribute_groups_are_resolved() {
    let module = read(
        "define i8 @\"é\"(i8 %x) #0 {\n  %\"ü\" = add i8 %x, 1, !a !{}\n  ret i8 0\n}\nattributes #0 = { cold }",
    );
    let (id, function) = module.functions().next().unwrap();
    assert!(function.attributes.function.has(&Attribute::Cold));
    assert!(module.source.slice(module[id].span).ends_with("ret i8 0\n}"));
    let (_, add) = body(&module, "é").all_instructions().next().unwrap();
    assert_eq!(module.source.slice(add.span), "%\"ü\" = add i8 %x, 1");
    assert_eq!(module.source.position(add.span), Position { line: 2, column: 3 });
}

#[test]
fn literals_have_the_bits_that_llvm_gives_them() {
    for (written, printed) in [
        ("i8 300", "i8 44"),
        ("i32 s0x0F", "i32 -1"),
        ("i128 u0x10000000000000000", "i128 18446744073709551616"),
        ("half 65504.0", "half 0xH7BFF"),
        ("half 0x3E70000000000000", "half 0xH0001"),
        ("bfloat -2.0", "bfloat 0xRC000"),
        ("float 0x7FF0000020000000", "float 0x7FF0000020000000"),
        ("double 1.e2", "double 1.000000e+02"),
        ("ptr zeroinitializer", "ptr null"),
    ] {
        assert_eq!(read(&format!("@g = global {written}")).to_string(), format!("@g = global {printed}\n"));
    }
}

#[test]
fn types_are_laid_out_as_llvm_lays_them_out() {
    let custom = "E-p:16:16-p3:64:64:64:32-i64:64-a:32";
    // The store size, the allocation size and the alignment.
    for (layout, ty, expected) in [
        ("", "i1", (1, 1, 1)),
        ("", "i24", (3, 4, 4)),
        ("", "i129", (17, 20, 4)),
        ("", "x86_fp80", (10, 16, 16)),
        ("", "<9 x i1>", (2, 2, 2)),
        ("", "<3 x i32>", (12, 16, 16)),
        ("", "{ i8, i64, i8 }", (16, 16, 4)),
        ("", "<{ i8, i24 }>", (5, 5, 1)),
        (custom, "[3 x ptr]", (6, 6, 2)),
        (custom, "{ i8, i64, i8 }", (24, 24, 8)),
        (custom, "{ i8 }", (1, 4, 4)),
    ] {
        let module = read(&format!("target datalayout = \"{layout}\" @g = external global {ty}"));
        let GlobalKind::Variable(variable) = &module[module.lookup("g").unwrap()].kind else { panic!() };
        let (layout, ty) = (&module.layout, &variable.ty);
        assert_eq!((layout.store_size(ty), layout.alloc_size(ty), layout.abi_align(ty)), expected, "{ty}");
    }
    let layout: DataLayout = custom.parse().unwrap();
    assert!(layout.big_endian);
    assert_eq!([layout.pointer_width(3), layout.index_width(3), layout.pointer_width(7)], [64, 32, 16]);
}
