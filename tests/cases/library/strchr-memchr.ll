; expect: valid
; why: A string of known length is a block with its terminator.
@text1 = constant [5 x i8] c"goat\00"

define ptr @src(i32 %c) {
  %r = call ptr @strchr(ptr @text1, i32 %c)
  ret ptr %r
}

define ptr @tgt(i32 %c) {
  %r = call ptr @memchr(ptr @text1, i32 %c, i64 5)
  ret ptr %r
}

declare ptr @strchr(ptr, i32)
declare ptr @memchr(ptr, i32, i64)
