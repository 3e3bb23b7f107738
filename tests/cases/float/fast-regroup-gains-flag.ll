; expect: invalid
; why: The target adds ninf.

define float @src(float %x, float %y, float %z) {
  %a = fadd reassoc float %x, %y
  %r = fadd reassoc float %a, %z
  ret float %r
}

define float @tgt(float %x, float %y, float %z) {
  %a = fadd reassoc ninf float %y, %z
  %r = fadd reassoc float %x, %a
  ret float %r
}
