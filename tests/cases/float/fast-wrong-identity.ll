; expect: invalid
; why: The target subtracts where the source adds.

define float @src(float %x, float %y, float %z) {
  %a = fadd fast float %x, %y
  %r = fadd fast float %a, %z
  ret float %r
}

define float @tgt(float %x, float %y, float %z) {
  %a = fsub fast float %y, %z
  %r = fadd fast float %x, %a
  ret float %r
}
