; expect: valid
; why: Doubling is exact until it overflows, and then both overflow.

define fp128 @src(fp128 noundef %x) {
  %r = fmul fp128 %x, 0xL00000000000000004000000000000000
  ret fp128 %r
}

define fp128 @tgt(fp128 noundef %x) {
  %r = fadd fp128 %x, %x
  ret fp128 %r
}
