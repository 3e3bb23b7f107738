; expect: valid
; why: A buffer of some size exists, whatever the format.
define void @src(ptr %p, ptr %f, i64 %n) {
  %m = or i64 %n, 1
  call i32 (ptr, i64, ptr, ...) @snprintf(ptr %p, i64 %m, ptr %f)
  ret void
}

define void @tgt(ptr %p, ptr %f, i64 %n) {
  %m = or i64 %n, 1
  call i32 (ptr, i64, ptr, ...) @snprintf(ptr dereferenceable(1) %p, i64 %m, ptr %f)
  ret void
}

declare i32 @snprintf(ptr, i64, ptr, ...)
