; expect: valid
; why: The factor cancels.

define float @src(float %x, float %y) {
  %a = fmul reassoc nnan float %x, %y
  %r = fdiv reassoc nnan float %a, %y
  ret float %r
}

define float @tgt(float %x, float %y) {
  ret float %x
}
