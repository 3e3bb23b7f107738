; expect: valid
; why: The divisor only moves.

define float @src(float %x, float %y, float %z) {
  %d = fadd float %z, 1.0
  %a = fdiv reassoc nsz float %x, %d
  %b = fdiv reassoc nsz float %y, %d
  %r = fadd reassoc nsz float %a, %b
  ret float %r
}

define float @tgt(float %x, float %y, float %z) {
  %d = fadd float %z, 1.0
  %a = fadd reassoc nsz float %x, %y
  %r = fdiv reassoc nsz float %a, %d
  ret float %r
}
