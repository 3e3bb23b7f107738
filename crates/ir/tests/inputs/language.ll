; One of nearly everything in the language of LLVM 22.
source_filename = "every\5Cthing\FF.c"
target datalayout = "e-m:e-p1:32:32:32:16-i64:64-i128:128-f80:128-n8:16:32:64-S128"
module asm "nop"

%outer = type { %"inner é", [2 x %0] }
%"inner é" = type <{ i8, i64 }>
%0 = type { ptr }
%hidden = type opaque

$group = comdat largest
$own = comdat any

@own = linkonce_odr dso_local global %outer zeroinitializer, comdat, align 8
@text = private unnamed_addr constant [5 x i8] c"a\22\\\0A\00", section "strings", partition "part"
@0 = internal thread_local(initialexec) addrspace(1) global %"inner é" <{ i8 -1, i64 u0xFF }>
@elsewhere = external hidden local_unnamed_addr global %hidden, no_sanitize_address "key"="value"
@weak = extern_weak dllimport global i8
@late = thread_local externally_initialized global {} {}, code_model "large", !note !3
@wide = global i200 -803469022129495137770981046170581301261101496891396417650688, comdat($group)
@floats = constant { half, bfloat, float, float, float, double, x86_fp80, fp128, ppc_fp128 } {
  half 1.5, bfloat 0xR7FC1, float 0x7FF0000020000000, float 0x36A0000000000000, float -0.0, double 1.0e-3,
  x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000,
  ppc_fp128 0xM3FF00000000000000000000000000001
}
@addresses = global [5 x ptr] [
  ptr getelementptr inbounds nuw inrange(-1, 2) (i8, ptr @text, i64 1),
  ptr blockaddress(@branches, %end), ptr dso_local_equivalent @callee, ptr no_cfi @callee,
  ptr ptrauth (ptr @callee, i32 1, i64 2)
]
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @own to i64)) to i32)
@other.name = weak protected alias i8, getelementptr (i8, ptr @text, i64 2)
@chosen = ifunc void (), ptr @resolver

declare !note !3 win64cc noundef range(i32 -1, 5) i32 @printf(ptr readonly captures(address, ret: provenance), ...) #0
declare void @callee() align 16 gc "shadow-stack"
declare i32 @personality(...)
declare cc 11 void @takes(ptr byval(%outer) align 4, ptr initializes((0, 4), (8, 9)), float nofpclass(nan ninf))
declare noalias ptr @allocate(i64, i64 allocalign) allockind("alloc,zeroed") allocsize(0, 1) uwtable(sync)
declare void @targeted(target("a.b", i8, 3)) memory(read, argmem: readwrite) vscale_range(1, 16)

define internal ptr @resolver() prefix i8 1 prologue { i8 } { i8 2 } { ret ptr @callee }

define <2 x i8> @arithmetic(i32 %0, <2 x i8> %v, float %"a b", <vscale x 2 x i8> %s) {
  %5 = add nuw nsw i32 %0, 1
  udiv exact i32 %5, 3 /* takes the next number */
  %or = or disjoint i32 %6, %5
  %less = icmp samesign ult i32 %or, 7
  %sum = fadd fast float %"a b", 2.5
  %minus = fneg nnan nsz float %sum
  %order = fcmp ninf uno float %minus, %sum
  %picked = select reassoc i1 %less, float %sum, float poison
  %byte = trunc nuw i32 %or to i8
  %real = uitofp nneg i8 %byte to double
  %frozen = freeze <2 x i8> %v
  %lane = extractelement <2 x i8> splat (i8 3), i64 1
  %put = insertelement <2 x i8> <i8 undef, i8 2>, i8 %lane, i32 0
  %mixed = shufflevector <2 x i8> %put, <2 x i8> %frozen, <2 x i32> <i32 3, i32 poison>
  %spread = shufflevector <vscale x 2 x i8> %s, <vscale x 2 x i8> poison, <vscale x 4 x i32> zeroinitializer
  %pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %byte, i8 1)
  %flag = extractvalue { i8, i1 } %pair, 1, !note !3
  %both = insertvalue { [2 x i1] } undef, i1 %flag, 0, 1
  ret <2 x i8> %mixed
}

define void @memory(ptr %p, <2 x i64> %offsets, ...) {
  %slot = alloca %outer
  %many = alloca i8, i64 9, align 2, addrspace(1)
  %field = getelementptr nusw %outer, ptr %slot, <2 x i64> %offsets, i32 1, i8 0
  %a = load volatile i64, ptr %p, !range !0, !noundef !{}, !tbaa !4
  %b = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store atomic volatile i32 %b, ptr %p release, align 4
  fence seq_cst
  %c = cmpxchg weak ptr %p, i64 %a, i64 0 acq_rel monotonic
  %d = atomicrmw volatile uinc_wrap ptr %p, i32 1 monotonic
  %e = va_arg ptr %p, i32
  %f = ptrtoaddr ptr addrspace(1) %many to i16
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "nonnull"(ptr %p) ]
  %g = tail call win64cc i32 (ptr, ...) @printf(ptr nonnull @text, i32 signext %e) #0
  call void asm sideeffect inteldialect "nop", "~{memory}"()
  musttail call void (ptr, <2 x i64>, ...) %p(ptr %p, <2 x i64> %offsets, ...)
  ret void
}

define i8 @branches(i8 %x, ptr %to) !dbg !8 {
"the start":
    #dbg_value(!DIArgList(i8 %x, i8 1), !10, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_stack_value), !9)
  switch i8 %x, label %loop [
    i8 0, label %end
    i8 -1, label %end
  ]
loop:
  %i = phi i8 [ 0, %"the start" ], [ %next, %loop ]
  %next = add i8 %i, 1, !dbg !9
  br i1 false, label %loop, label %jump, !llvm.loop !1
jump:
  indirectbr ptr %to, [label %asm]
asm:
  callbr void asm "", "!i"() to label %never [label %end]
never:
  unreachable
end:
  %r = phi i8 [ 1, %"the start" ], [ %next, %asm ], [ 1, %"the start" ]
  ret i8 %r
}

define ptr @landing() personality ptr @personality {
  %r = invoke ptr @resolver() to label %fine unwind label %pad
fine:
  ret ptr %r
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke void @callee() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  call void @callee() [ "funclet"(token %catch) ]
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}

attributes #0 = { nounwind alignstack=8 "frame-pointer"="all" "plain" }

!llvm.dbg.cu = !{!6}
!llvm.module.flags = !{!11}
!odd\20name = !{!12}

!0 = !{i64 0, i64 10}
!1 = distinct !{!1, !{!"llvm.loop.mustprogress"}}
!3 = !{null, ptr @text, !"note"}
!4 = !{!5, !5, i64 0}
!5 = !{!"long", !{!"root"}, i64 0}
!6 = distinct !DICompileUnit(language: DW_LANG_C99, file: !7, emissionKind: FullDebug)
!7 = !DIFile(filename: "a.c", directory: "")
!8 = distinct !DISubprogram(name: "f", type: !DISubroutineType(types: !{}), unit: !6,
                            flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition)
!9 = !DILocation(line: 3, column: 7, scope: !8)
!10 = !DILocalVariable(name: "x", scope: !8)
!11 = !{i32 2, !"Debug Info Version", i32 3}
!12 = !GenericDINode(tag: 3, operands: {!13, !14, null})
!13 = !DITemplateValueParameter(name: "N", value: i32 -4)
!14 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, value: !"list")
