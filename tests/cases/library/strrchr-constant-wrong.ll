; expect: invalid
; why: That is the first match.
@text1 = constant [5 x i8] c"abab\00"

define ptr @src() {
  %r = call ptr @strrchr(ptr @text1, i32 97)
  ret ptr %r
}

define ptr @tgt() {
  %r = getelementptr i8, ptr @text1, i64 0
  ret ptr %r
}

declare ptr @strrchr(ptr, i32)
