; expect: invalid
; why: A reciprocal needs arcp.

define double @src(double %x) {
  %r = fdiv reassoc nsz double %x, 3.0
  ret double %r
}

define double @tgt(double %x) {
  %r = fmul reassoc nsz double %x, 0x3FD5555555555555
  ret double %r
}
