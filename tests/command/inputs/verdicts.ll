define i8 @src_empty(i8 %x) {
  %r = udiv i8 %x, 0
  ret i8 %r
}
define i8 @tgt_empty(i8 %x) {
  ret i8 7
}

define i8 @src_asm(i8 noundef %x) {
  %r = call i8 asm "nop", "=r,0"(i8 %x)
  ret i8 %r
}
define i8 @tgt_asm(i8 noundef %x) {
  ret i8 %x
}

define void @src_type(target("thing") %x) {
  ret void
}
define void @tgt_type(target("thing") %x) {
  unreachable
}
