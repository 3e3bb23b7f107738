define i8 @src1(i8 %x) {
  %r = add i8 %x, %y
  ret i8 %r
}
define i8 @tgt1(i8 %x) {
  ret i8 %x
}

define i8 @src2(i8 %x) {
  ret i8 %x
}

define i8 @src3(i8 %x) {
  ret i8 %x
}
define i8 @tgt3(i8 %x, i8 %y) {
  ret i8 %x
}
