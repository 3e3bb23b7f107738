; expect: valid
; why: Widening keeps the order.

define i1 @src(float %x, float %y) {
  %a = fpext float %x to double
  %b = fpext float %y to double
  %r = fcmp olt double %a, %b
  ret i1 %r
}

define i1 @tgt(float %x, float %y) {
  %r = fcmp olt float %x, %y
  ret i1 %r
}
