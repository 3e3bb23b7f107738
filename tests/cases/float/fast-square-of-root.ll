; expect: valid
; why: The source is defined only where its operand is not negative.

define double @src(double %x) {
  %a = call fast double @llvm.sqrt.f64(double %x)
  %r = fmul fast double %a, %a
  ret double %r
}

define double @tgt(double %x) {
  ret double %x
}

declare double @llvm.sqrt.f64(double)
