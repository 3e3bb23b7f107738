; expect: valid
; why: Both sums are exact.

define double @src(i16 %x, i16 %y) {
  %a = sitofp i16 %x to double
  %b = sitofp i16 %y to double
  %r = fadd double %a, %b
  ret double %r
}

define double @tgt(i16 %x, i16 %y) {
  %a = sext i16 %x to i32
  %b = sext i16 %y to i32
  %s = add nsw i32 %a, %b
  %r = sitofp i32 %s to double
  ret double %r
}
