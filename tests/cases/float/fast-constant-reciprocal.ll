; expect: valid
; why: The constant is the correctly rounded third.

define double @src(double %x) {
  %r = fdiv arcp double %x, 3.0
  ret double %r
}

define double @tgt(double %x) {
  %r = fmul arcp double %x, 0x3FD5555555555555
  ret double %r
}
