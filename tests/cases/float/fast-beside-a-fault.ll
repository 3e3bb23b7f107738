; expect: invalid
; why: The regrouping is allowed, but the arms are swapped.

define float @src(i1 %c, float %x, float %y) {
  %a = fmul reassoc float %x, 3.0
  %b = fmul reassoc float %a, 5.0
  %r = select i1 %c, float %b, float %y
  ret float %r
}

define float @tgt(i1 %c, float %x, float %y) {
  %b = fmul reassoc float %x, 15.0
  %r = select i1 %c, float %y, float %b
  ret float %r
}
