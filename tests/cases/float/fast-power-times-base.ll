; expect: valid
; why: One more factor raises the exponent by one.

define double @src(double %x, double %y) {
  %a = call fast double @llvm.pow.f64(double %x, double %y)
  %r = fmul fast double %a, %x
  ret double %r
}

define double @tgt(double %x, double %y) {
  %a = fadd fast double %y, 1.0
  %r = call fast double @llvm.pow.f64(double %x, double %a)
  ret double %r
}

declare double @llvm.pow.f64(double, double)
