; expect: invalid
; why: The target aborts on seven bytes.
define void @src(ptr %p, ptr %q, i64 noundef %n) {
  %m = and i64 %n, 7
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 %m, i64 7)
  ret void
}

define void @tgt(ptr %p, ptr %q, i64 noundef %n) {
  %m = and i64 %n, 7
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 %m, i64 6)
  ret void
}

declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
