; expect: valid
; why: The logarithm undoes the exponential.

define float @src(float %x) {
  %a = call fast float @llvm.exp.f32(float %x)
  %r = call fast float @llvm.log.f32(float %a)
  ret float %r
}

define float @tgt(float %x) {
  ret float %x
}

declare float @llvm.exp.f32(float)
declare float @llvm.log.f32(float)
