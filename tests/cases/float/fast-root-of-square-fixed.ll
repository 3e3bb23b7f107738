; expect: valid
; why: The root of a square is the magnitude.

define double @src(double %x) {
  %a = fmul fast double %x, %x
  %r = call fast double @llvm.sqrt.f64(double %a)
  ret double %r
}

define double @tgt(double %x) {
  %r = call fast double @llvm.fabs.f64(double %x)
  ret double %r
}

declare double @llvm.sqrt.f64(double)
declare double @llvm.fabs.f64(double)
