; expect: invalid
; why: It no longer finds the terminator.
@text1 = constant [5 x i8] c"goat\00"

define ptr @src(i32 %c) {
  %r = call ptr @strchr(ptr @text1, i32 %c)
  ret ptr %r
}

define ptr @tgt(i32 %c) {
  %r = call ptr @memchr(ptr @text1, i32 %c, i64 4)
  ret ptr %r
}

declare ptr @strchr(ptr, i32)
declare ptr @memchr(ptr, i32, i64)
