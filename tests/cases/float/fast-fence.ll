; expect: invalid
; why: No rewrite passes through the fence.

define float @src(float %x, float %y, float %z) {
  %a = fadd fast float %x, %y
  %f = call float @llvm.arithmetic.fence.f32(float %a)
  %r = fadd fast float %f, %z
  ret float %r
}

define float @tgt(float %x, float %y, float %z) {
  %a = fadd fast float %y, %z
  %r = fadd fast float %x, %a
  ret float %r
}

declare float @llvm.arithmetic.fence.f32(float)
