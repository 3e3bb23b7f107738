; expect: invalid
; why: The last byte is not in the set.
@text1 = constant [6 x i8] c"abbac\00"
@text2 = constant [3 x i8] c"ba\00"

define i64 @src() {
  %r = call i64 @strspn(ptr @text1, ptr @text2)
  ret i64 %r
}

define i64 @tgt() {
  ret i64 5
}

declare i64 @strspn(ptr, ptr)
