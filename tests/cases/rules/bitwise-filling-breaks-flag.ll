; expect: invalid
; under bitwise-poison: invalid
; under dynamic-dependence: invalid
; why: If one filling loses bits, the whole result is poison.

define i4 @src(i8 %x) {
  %high = and i8 %x, 16
  %r = trunc i8 %high to i4
  %f = freeze i4 %r
  %z = and i4 %f, 0
  ret i4 %z
}

define i4 @tgt(i8 %x) {
  %high = and i8 %x, 16
  %r = trunc nuw i8 %high to i4
  ret i4 %r
}
