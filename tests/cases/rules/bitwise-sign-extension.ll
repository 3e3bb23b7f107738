; expect: invalid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; why: The bits that a clean sign bit fills are clean.

define i8 @src(i4 %x) {
  ret i8 0
}

define i8 @tgt(i4 %x) {
  %low = lshr i4 %x, 1
  %wide = sext i4 %low to i8
  %r = lshr i8 %wide, 3
  ret i8 %r
}
