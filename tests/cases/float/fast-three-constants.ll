; expect: valid
; why: Each fold is rounded.

define double @src(double %x) {
  %a = fmul reassoc double %x, 0.1
  %b = fmul reassoc double %a, 3.0
  %r = fmul reassoc double %b, 0.7
  ret double %r
}

define double @tgt(double %x) {
  %r = fmul reassoc double %x, 0x3FCAE147AE147AE2
  ret double %r
}
