; expect: invalid
; why: The second copy is missing.
define void @src(ptr %p) {
  call void @llvm.experimental.memset.pattern.p0.i16.i64(ptr %p, i16 1, i64 2, i1 false)
  ret void
}

define void @tgt(ptr %p) {
  store i32 1, ptr %p, align 1
  ret void
}

declare void @llvm.experimental.memset.pattern.p0.i16.i64(ptr, i16, i64, i1)
