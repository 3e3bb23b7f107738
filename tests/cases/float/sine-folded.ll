; expect: unknown
; why: The value is up to the library.

define double @src() {
  %r = call double @llvm.sin.f64(double 1.0)
  ret double %r
}

define double @tgt() {
  ret double 0x3FEAED548F090CEE
}

declare double @llvm.sin.f64(double)
