; expect: valid
; why: A check that cannot fail may go.
define void @src(ptr %p, ptr %q, i64 noundef %n) {
  %m = and i64 %n, 7
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 %m, i64 7)
  ret void
}

define void @tgt(ptr %p, ptr %q, i64 noundef %n) {
  %m = and i64 %n, 7
  call ptr @memcpy(ptr %p, ptr %q, i64 %m)
  ret void
}

declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare ptr @memcpy(ptr, ptr, i64)
