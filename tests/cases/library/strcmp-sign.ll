; expect: valid
; why: Bytes compare as unsigned, and only the sign of the result is fixed.
@text1 = constant [3 x i8] c"a\FF\00"
@text2 = constant [3 x i8] c"ab\00"

define i32 @src() {
  %r = call i32 @strcmp(ptr @text1, ptr @text2)
  ret i32 %r
}

define i32 @tgt() {
  ret i32 1
}

declare i32 @strcmp(ptr, ptr)
