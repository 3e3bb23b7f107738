; expect: valid
; why: A double has more than twice the bits of a float.

define float @src(float %x) {
  %a = fpext float %x to double
  %q = call double @llvm.sqrt.f64(double %a)
  %r = fptrunc double %q to float
  ret float %r
}

define float @tgt(float %x) {
  %r = call float @llvm.sqrt.f32(float %x)
  ret float %r
}

declare double @llvm.sqrt.f64(double)
declare float @llvm.sqrt.f32(float)
