; expect: invalid
; why: Zero times a negative number is -0.0, which no integer converts to.

define double @src(i16 %x, i16 %y) {
  %a = sitofp i16 %x to double
  %b = sitofp i16 %y to double
  %r = fmul double %a, %b
  ret double %r
}

define double @tgt(i16 %x, i16 %y) {
  %a = sext i16 %x to i32
  %b = sext i16 %y to i32
  %s = mul nsw i32 %a, %b
  %r = sitofp i32 %s to double
  ret double %r
}
