; expect: valid
; why: One element is one unordered store.
define void @src(ptr %p) {
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 2 %p, i8 1, i64 2, i32 2)
  ret void
}

define void @tgt(ptr %p) {
  store atomic i16 257, ptr %p unordered, align 2
  ret void
}

declare void @llvm.memset.element.unordered.atomic.p0.i64(ptr, i8, i64, i32)
