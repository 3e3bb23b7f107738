; expect: invalid
; why: The sine of -0.0 is -0.0.

define double @src(double %x) {
  %a = fneg double %x
  %r = call double @llvm.sin.f64(double %a)
  ret double %r
}

define double @tgt(double %x) {
  %r = call double @llvm.sin.f64(double %x)
  ret double %r
}

declare double @llvm.sin.f64(double)
