; expect: valid
; why: Past a guard, its condition holds.
define i1 @src(i1 %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  ret i1 %c
}

define i1 @tgt(i1 %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  ret i1 true
}

declare void @llvm.experimental.guard(i1, ...)
