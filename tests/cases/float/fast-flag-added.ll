; expect: unknown
; why: No run differs, but the target may be regrouped later.

define float @src(float %x, float %y) {
  %r = fadd float %x, %y
  ret float %r
}

define float @tgt(float %x, float %y) {
  %r = fadd reassoc float %x, %y
  ret float %r
}
