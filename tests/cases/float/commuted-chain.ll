; expect: valid
; why: Each operation commutes, and a NaN may come from either operand.

define double @src(double %x, double %y, double %z) {
  %a = fmul double %x, %y
  %r = fadd double %a, %z
  ret double %r
}

define double @tgt(double %x, double %y, double %z) {
  %a = fmul double %y, %x
  %r = fadd double %z, %a
  ret double %r
}
