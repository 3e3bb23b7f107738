; expect: valid
; why: Doubling is exact until it overflows, and then both overflow.

define double @src(double %x) {
  %r = fadd double %x, %x
  ret double %r
}

define double @tgt(double %x) {
  %r = fmul double %x, 2.0
  ret double %r
}
