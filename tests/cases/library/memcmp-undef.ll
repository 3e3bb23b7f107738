; expect: valid
; why: A later byte tells the blocks apart, whatever the first is.
@text1 = constant [3 x i8] c"ab\00"

define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %a = alloca i16
  %b = getelementptr i8, ptr %a, i64 1
  store i8 1, ptr %b
  %x = call i32 @memcmp(ptr %a, ptr @text1, i64 2)
  %r = icmp eq i32 %x, 0
  ret i1 %r
}

declare i32 @memcmp(ptr, ptr, i64)
