; expect: invalid
; why: Eleven more bits are too few, and the sum is rounded twice.

define double @src(double noundef %x, double noundef %y) {
  %a = fpext double %x to x86_fp80
  %b = fpext double %y to x86_fp80
  %q = fadd x86_fp80 %a, %b
  %r = fptrunc x86_fp80 %q to double
  ret double %r
}

define double @tgt(double noundef %x, double noundef %y) {
  %r = fadd double %x, %y
  ret double %r
}
