; expect: valid
; why: A NaN product may be the negated operand.

define void @src(ptr %p, float %x, float %y) {
  %a = fmul float %x, %y
  %b = fsub float -0.0, %a
  store float %b, ptr %p
  ret void
}

define void @tgt(ptr %p, float %x, float %y) {
  %a = fneg float %x
  %b = fmul float %a, %y
  store float %b, ptr %p
  ret void
}
