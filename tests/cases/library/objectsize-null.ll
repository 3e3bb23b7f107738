; expect: valid
; why: The size of null is unknown if the third argument says so.
define i64 @src() {
  %r = call i64 @llvm.objectsize.i64.p0(ptr null, i1 false, i1 true, i1 false)
  ret i64 %r
}

define i64 @tgt() {
  ret i64 -1
}

declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
