; expect: valid
; why: The regrouped product feeds the same strict code.

define void @src(ptr %p, i1 %c, float %x, float %y) {
  %a = fmul reassoc float %x, 3.0
  %b = fmul reassoc float %a, 5.0
  %s = select i1 %c, float %b, float %y
  %t = fadd float %s, %y
  store float %t, ptr %p
  ret void
}

define void @tgt(ptr %p, i1 %c, float %x, float %y) {
  %b = fmul reassoc float %x, 15.0
  %s = select i1 %c, float %b, float %y
  %t = fadd float %s, %y
  store float %t, ptr %p
  ret void
}
