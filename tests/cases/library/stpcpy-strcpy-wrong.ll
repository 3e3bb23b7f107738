; expect: invalid
; why: The terminator is not copied.
@text1 = constant [5 x i8] c"goat\00"

define ptr @src(ptr %p) {
  %r = call ptr @stpcpy(ptr %p, ptr @text1)
  ret ptr %r
}

define ptr @tgt(ptr %p) {
  call ptr @memcpy(ptr %p, ptr @text1, i64 4)
  %r = getelementptr inbounds i8, ptr %p, i64 4
  ret ptr %r
}

declare ptr @stpcpy(ptr, ptr)
declare ptr @memcpy(ptr, ptr, i64)
