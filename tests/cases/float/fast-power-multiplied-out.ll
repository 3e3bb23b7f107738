; expect: valid
; why: A cube is two products.

define double @src(double %x) {
  %r = call afn double @llvm.pow.f64(double %x, double 3.0)
  ret double %r
}

define double @tgt(double %x) {
  %a = fmul afn double %x, %x
  %r = fmul afn double %a, %x
  ret double %r
}

declare double @llvm.pow.f64(double, double)
