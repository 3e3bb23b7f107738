; expect: invalid
; why: The sign of bcmp means nothing.
define i1 @src(ptr %p, ptr %q, i64 %n) {
  %x = call i32 @memcmp(ptr %p, ptr %q, i64 %n)
  %r = icmp eq i32 %x, 0
  ret i1 %r
}

define i1 @tgt(ptr %p, ptr %q, i64 %n) {
  %x = call i32 @bcmp(ptr %p, ptr %q, i64 %n)
  %r = icmp sle i32 %x, 0
  ret i1 %r
}

declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)
