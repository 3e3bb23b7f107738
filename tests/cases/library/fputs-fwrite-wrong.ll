; expect: invalid
; why: It writes to another stream.
@text1 = constant [5 x i8] c"goat\00"

define void @src(ptr %f, ptr %g) {
  call i32 @fputs(ptr @text1, ptr %f)
  ret void
}

define void @tgt(ptr %f, ptr %g) {
  call i64 @fwrite(ptr @text1, i64 4, i64 1, ptr %g)
  ret void
}

declare i32 @fputs(ptr, ptr)
declare i64 @fwrite(ptr, i64, i64, ptr)
