; expect: valid
; why: Single bytes cannot partly overlap.
define void @src(ptr %p, ptr %q) {
  call ptr @memmove(ptr %p, ptr %q, i64 1)
  call ptr @memmove(ptr %q, ptr %p, i64 2)
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  call ptr @memcpy(ptr %p, ptr %q, i64 1)
  call ptr @memmove(ptr %q, ptr %p, i64 2)
  ret void
}

declare ptr @memcpy(ptr, ptr, i64)
declare ptr @memmove(ptr, ptr, i64)
