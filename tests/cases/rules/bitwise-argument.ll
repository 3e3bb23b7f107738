; expect: valid
; under bitwise-poison: invalid
; under dynamic-dependence: valid
; why: An argument may be poison in some bits, and a product spreads that to all.

define i8 @src(i8 %x) {
  ret i8 %x
}

define i8 @tgt(i8 %x) {
  %r = mul i8 %x, 1
  ret i8 %r
}
