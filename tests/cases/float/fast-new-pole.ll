; expect: invalid
; why: The target divides by zero where the source is finite.

define float @src(float noundef %x, float noundef %y) {
  %a = fadd fast float %x, %y
  %r = fadd fast float %a, 1.0
  ret float %r
}

define float @tgt(float noundef %x, float noundef %y) {
  %a = fadd fast float %x, 1.0
  %b = fadd fast float %a, %y
  %c = fmul fast float %b, %y
  %r = fdiv fast float %c, %y
  ret float %r
}
