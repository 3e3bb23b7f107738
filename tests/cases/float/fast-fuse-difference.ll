; expect: valid
; why: The sign moves into a factor.

define double @src(double %x, double %y, double %z) {
  %a = fmul contract double %x, %y
  %r = fsub contract double %z, %a
  ret double %r
}

define double @tgt(double %x, double %y, double %z) {
  %a = fneg double %x
  %r = call contract double @llvm.fma.f64(double %a, double %y, double %z)
  ret double %r
}

declare double @llvm.fma.f64(double, double, double)
