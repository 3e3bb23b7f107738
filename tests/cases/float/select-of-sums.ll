; expect: valid
; why: Either way the same two numbers are added.

define double @src(i1 %c, double %x, double %y, double %z) {
  %a = fadd double %x, %z
  %b = fadd double %y, %z
  %r = select i1 %c, double %a, double %b
  ret double %r
}

define double @tgt(i1 %c, double %x, double %y, double %z) {
  %a = select i1 %c, double %x, double %y
  %r = fadd double %a, %z
  ret double %r
}
