; expect: valid
; why: Appending copies to the end.
@text1 = constant [2 x i8] c"a\00"

define void @src(ptr %p) {
  call ptr @strcat(ptr %p, ptr @text1)
  ret void
}

define void @tgt(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %e = getelementptr i8, ptr %p, i64 %n
  store i16 97, ptr %e, align 1
  ret void
}

declare i64 @strlen(ptr)
declare ptr @strcat(ptr, ptr)
