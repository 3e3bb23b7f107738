; expect: valid
; why: The float nearest 0.1 is above the double nearest it.

define i1 @src(float %x) {
  %a = fpext float %x to double
  %r = fcmp ogt double %a, 0.1
  ret i1 %r
}

define i1 @tgt(float %x) {
  %r = fcmp oge float %x, 0x3FB99999A0000000
  ret i1 %r
}
