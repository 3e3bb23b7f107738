; expect: invalid
; why: The reciprocal of the least double is infinite.

define double @src(double %x) {
  %r = fdiv arcp double %x, 0x0000000000000001
  ret double %r
}

define double @tgt(double %x) {
  %r = fmul arcp double %x, 0x7FF0000000000000
  ret double %r
}
