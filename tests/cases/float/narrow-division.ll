; expect: valid
; why: A double has more than twice the bits of a float, so rounding twice does no harm.

define float @src(float %x, float %y) {
  %a = fpext float %x to double
  %b = fpext float %y to double
  %q = fdiv double %a, %b
  %r = fptrunc double %q to float
  ret float %r
}

define float @tgt(float %x, float %y) {
  %r = fdiv float %x, %y
  ret float %r
}
