; expect: invalid
; under bitwise-poison: valid
; under dynamic-dependence: invalid
; why: A freeze keeps clean bits, but under dependence the whole scalar is poison.

define i8 @src(i8 %x) {
  ret i8 1
}

define i8 @tgt(i8 %x) {
  %odd = or i8 %x, 1
  %f = freeze i8 %odd
  %r = and i8 %f, 1
  ret i8 %r
}
