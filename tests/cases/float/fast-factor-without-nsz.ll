; expect: invalid
; why: With opposite summands and a negative factor the source is +0.0 and the target -0.0.

define float @src(float noundef %x, float noundef %y, float noundef %z) {
  %a = fmul reassoc float %x, %z
  %b = fmul reassoc float %y, %z
  %r = fadd reassoc float %a, %b
  ret float %r
}

define float @tgt(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd reassoc float %x, %y
  %r = fmul reassoc float %a, %z
  ret float %r
}
