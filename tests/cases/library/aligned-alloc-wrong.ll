; expect: invalid
; why: That is more than was asked for.
define ptr @src() {
  %r = call ptr @aligned_alloc(i64 64, i64 128)
  ret ptr %r
}

define ptr @tgt() {
  %r = call align 128 ptr @aligned_alloc(i64 64, i64 128)
  ret ptr %r
}

declare ptr @aligned_alloc(i64, i64)
