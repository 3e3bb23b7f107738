; expect: invalid
; why: The folded constant is not the nearest double.

define double @src(double %x) {
  %a = fmul fast double %x, 0.1
  %r = fmul fast double %a, 3.0
  ret double %r
}

define double @tgt(double %x) {
  %r = fmul fast double %x, 0x3FD3333333333335
  ret double %r
}
