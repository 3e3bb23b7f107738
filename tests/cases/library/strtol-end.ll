; expect: valid
; why: The base follows from the prefix, and the end is stored.
@text1 = constant [8 x i8] c" -0x1fz\00"

define i64 @src(ptr nonnull %e) {
  %r = call i64 @strtol(ptr @text1, ptr %e, i32 0)
  ret i64 %r
}

define i64 @tgt(ptr nonnull %e) {
  %p = getelementptr i8, ptr @text1, i64 6
  store ptr %p, ptr %e
  ret i64 -31
}

declare i64 @strtol(ptr, ptr, i32)
