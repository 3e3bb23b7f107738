; expect: valid
; why: A product of exponentials is the exponential of the sum.

define float @src(float %x, float %y) {
  %a = call fast float @llvm.exp2.f32(float %x)
  %b = call fast float @llvm.exp2.f32(float %y)
  %r = fmul fast float %a, %b
  ret float %r
}

define float @tgt(float %x, float %y) {
  %a = fadd fast float %x, %y
  %r = call fast float @llvm.exp2.f32(float %a)
  ret float %r
}

declare float @llvm.exp2.f32(float)
