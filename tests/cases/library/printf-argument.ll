; expect: valid
; why: The same number is printed.
@text1 = constant [3 x i8] c"%d\00"

define void @src(i32 %x) {
  %y = mul i32 %x, 2
  call i32 (ptr, ...) @printf(ptr @text1, i32 %y)
  ret void
}

define void @tgt(i32 %x) {
  %y = shl i32 %x, 1
  call i32 (ptr, ...) @printf(ptr nonnull @text1, i32 %y) nounwind
  ret void
}

declare i32 @printf(ptr, ...)
