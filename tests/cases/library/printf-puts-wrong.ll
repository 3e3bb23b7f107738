; expect: invalid
; why: The newline is lost.
@text1 = constant [4 x i8] c"%s\0A\00"
@text2 = constant [3 x i8] c"%s\00"

define void @src(ptr %p) {
  call i32 (ptr, ...) @printf(ptr @text1, ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call i32 (ptr, ...) @printf(ptr @text2, ptr %p)
  ret void
}

declare i32 @printf(ptr, ...)
