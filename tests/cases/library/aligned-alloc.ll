; expect: valid
; why: The result has the alignment that was asked for.
define ptr @src() {
  %r = call ptr @aligned_alloc(i64 64, i64 128)
  ret ptr %r
}

define ptr @tgt() {
  %r = call align 64 ptr @aligned_alloc(i64 64, i64 128)
  ret ptr %r
}

declare ptr @aligned_alloc(i64, i64)
