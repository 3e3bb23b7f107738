; expect: valid
; why: Every i32 is a double.

define i1 @src(i32 %x) {
  %a = sitofp i32 %x to double
  %r = fcmp olt double %a, 4.5
  ret i1 %r
}

define i1 @tgt(i32 %x) {
  %r = icmp slt i32 %x, 5
  ret i1 %r
}
