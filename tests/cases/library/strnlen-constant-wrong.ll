; expect: invalid
; why: The terminator does not count.
@text1 = constant [5 x i8] c"goat\00"

define i64 @src(i64 noundef %n) {
  %r = call i64 @strnlen(ptr @text1, i64 %n)
  ret i64 %r
}

define i64 @tgt(i64 noundef %n) {
  %c = icmp ult i64 %n, 4
  %r = select i1 %c, i64 %n, i64 5
  ret i64 %r
}

declare i64 @strnlen(ptr, i64)
