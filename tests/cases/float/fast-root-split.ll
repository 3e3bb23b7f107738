; expect: invalid
; why: Two negative factors have no roots.

define double @src(double noundef %x, double noundef %y) {
  %a = fmul fast double %x, %y
  %r = call fast double @llvm.sqrt.f64(double %a)
  ret double %r
}

define double @tgt(double noundef %x, double noundef %y) {
  %a = call fast double @llvm.sqrt.f64(double %x)
  %b = call fast double @llvm.sqrt.f64(double %y)
  %r = fmul fast double %a, %b
  ret double %r
}

declare double @llvm.sqrt.f64(double)
