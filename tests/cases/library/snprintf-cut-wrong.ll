; expect: invalid
; why: It returns the length that was written.
@text1 = constant [3 x i8] c"%d\00"

define i32 @src(ptr %p) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %p, i64 2, ptr @text1, i32 -45)
  ret i32 %r
}

define i32 @tgt(ptr %p) {
  store i16 45, ptr %p, align 1
  ret i32 1
}

declare i32 @snprintf(ptr, i64, ptr, ...)
