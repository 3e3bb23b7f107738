; expect: valid
; why: Both sums carry reassoc, and regrouping a sum keeps the sign of a zero.

define float @src(float %x, float %y, float %z) {
  %a = fadd reassoc float %x, %y
  %r = fadd reassoc float %a, %z
  ret float %r
}

define float @tgt(float %x, float %y, float %z) {
  %a = fadd reassoc float %y, %z
  %r = fadd reassoc float %x, %a
  ret float %r
}
