; expect: valid
; why: The two are one function.

define double @src(double %x) {
  %r = call double @llvm.pow.f64(double 2.0, double %x)
  ret double %r
}

define double @tgt(double %x) {
  %r = call double @llvm.exp2.f64(double %x)
  ret double %r
}

declare double @llvm.pow.f64(double, double)
declare double @llvm.exp2.f64(double)
