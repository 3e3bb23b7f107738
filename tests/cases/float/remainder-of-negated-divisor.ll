; expect: valid
; why: A remainder takes its sign from the dividend.

define double @src(double %x, double %y) {
  %a = fneg double %y
  %r = frem double %x, %a
  ret double %r
}

define double @tgt(double %x, double %y) {
  %r = frem double %x, %y
  ret double %r
}
