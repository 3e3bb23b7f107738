; expect: invalid
; why: The padding is missing.
@text1 = constant [2 x i8] c"a\00"

define void @src(ptr %p) {
  call ptr @strncpy(ptr %p, ptr @text1, i64 4)
  ret void
}

define void @tgt(ptr %p) {
  store i16 97, ptr %p, align 1
  ret void
}

declare ptr @strncpy(ptr, ptr, i64)
