; expect: valid
; why: Both write one percent sign.
@text1 = constant [3 x i8] c"%%\00"

define void @src() {
  call i32 (ptr, ...) @printf(ptr @text1)
  ret void
}

define void @tgt() {
  call i32 @putchar(i32 37)
  ret void
}

declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
