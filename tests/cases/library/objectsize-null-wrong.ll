; expect: invalid
; why: That is the size when null counts as empty.
define i64 @src() {
  %r = call i64 @llvm.objectsize.i64.p0(ptr null, i1 false, i1 true, i1 false)
  ret i64 %r
}

define i64 @tgt() {
  ret i64 0
}

declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
