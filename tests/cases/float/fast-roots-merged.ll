; expect: valid
; why: Where both roots exist, so does that of the product.

define double @src(double %x, double %y) {
  %a = call fast double @llvm.sqrt.f64(double %x)
  %b = call fast double @llvm.sqrt.f64(double %y)
  %r = fmul fast double %a, %b
  ret double %r
}

define double @tgt(double %x, double %y) {
  %a = fmul fast double %x, %y
  %r = call fast double @llvm.sqrt.f64(double %a)
  ret double %r
}

declare double @llvm.sqrt.f64(double)
