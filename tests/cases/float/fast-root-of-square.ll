; expect: invalid
; why: The root of a square is the magnitude.

define double @src(double noundef %x) {
  %a = fmul fast double %x, %x
  %r = call fast double @llvm.sqrt.f64(double %a)
  ret double %r
}

define double @tgt(double noundef %x) {
  ret double %x
}

declare double @llvm.sqrt.f64(double)
