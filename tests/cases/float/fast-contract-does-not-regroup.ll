; expect: invalid
; why: Regrouping needs reassoc.

define float @src(float %x, float %y, float %z, float %w) {
  %a = fmul contract float %x, %y
  %b = fadd contract float %a, %z
  %r = fadd contract float %b, %w
  ret float %r
}

define float @tgt(float %x, float %y, float %z, float %w) {
  %a = fadd contract float %z, %w
  %r = call contract float @llvm.fma.f32(float %x, float %y, float %a)
  ret float %r
}

declare float @llvm.fma.f32(float, float, float)
