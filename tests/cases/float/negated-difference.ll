; expect: invalid
; why: With equal operands the source is -0.0 and the target +0.0.

define double @src(double %x, double %y) {
  %a = fsub double %x, %y
  %r = fneg double %a
  ret double %r
}

define double @tgt(double %x, double %y) {
  %r = fsub double %y, %x
  ret double %r
}
