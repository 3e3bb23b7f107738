; expect: valid
; why: The floor of a float is a float.

define double @src(float %x) {
  %a = fpext float %x to double
  %r = call double @llvm.floor.f64(double %a)
  ret double %r
}

define double @tgt(float %x) {
  %a = call float @llvm.floor.f32(float %x)
  %r = fpext float %a to double
  ret double %r
}

declare double @llvm.floor.f64(double)
declare float @llvm.floor.f32(float)
