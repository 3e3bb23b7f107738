; expect: valid
; why: Negating the angle negates the sine.

define double @src(double %x) {
  %a = fneg double %x
  %r = call double @llvm.sin.f64(double %a)
  ret double %r
}

define double @tgt(double %x) {
  %a = call double @llvm.sin.f64(double %x)
  %r = fneg double %a
  ret double %r
}

declare double @llvm.sin.f64(double)
