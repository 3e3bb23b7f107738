; expect: invalid
; why: The product does not carry contract.

define float @src(float %x, float %y, float %z) {
  %a = fmul float %x, %y
  %r = fadd contract float %a, %z
  ret float %r
}

define float @tgt(float %x, float %y, float %z) {
  %r = call float @llvm.fma.f32(float %x, float %y, float %z)
  ret float %r
}

declare float @llvm.fma.f32(float, float, float)
