; expect: invalid
; why: The inner sum does not carry reassoc.

define float @src(float %x, float %y, float %z) {
  %a = fadd float %x, %y
  %r = fadd reassoc float %a, %z
  ret float %r
}

define float @tgt(float %x, float %y, float %z) {
  %a = fadd float %y, %z
  %r = fadd float %x, %a
  ret float %r
}
