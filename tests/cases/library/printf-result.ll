; expect: invalid
; why: The two return different things.
@text1 = constant [2 x i8] c"a\00"

define i32 @src() {
  %r = call i32 (ptr, ...) @printf(ptr @text1)
  ret i32 %r
}

define i32 @tgt() {
  %r = call i32 @putchar(i32 97)
  ret i32 %r
}

declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
