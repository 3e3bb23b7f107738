; expect: invalid
; why: At -0.0 the power is +0.0 and the root -0.0.

define double @src(double %x) {
  %r = call double @llvm.pow.f64(double %x, double 0.5)
  ret double %r
}

define double @tgt(double %x) {
  %r = call double @llvm.sqrt.f64(double %x)
  ret double %r
}

declare double @llvm.pow.f64(double, double)
declare double @llvm.sqrt.f64(double)
