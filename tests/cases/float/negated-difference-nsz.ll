; expect: valid
; why: The two differ only in the sign of a zero.

define double @src(double %x, double %y) {
  %a = fsub double %x, %y
  %r = fneg nsz double %a
  ret double %r
}

define double @tgt(double %x, double %y) {
  %r = fsub nsz double %y, %x
  ret double %r
}
