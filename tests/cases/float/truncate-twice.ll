; expect: invalid
; why: A value just above a tie of half becomes the tie as a float.

define half @src(double noundef %x) {
  %a = fptrunc double %x to float
  %r = fptrunc float %a to half
  ret half %r
}

define half @tgt(double noundef %x) {
  %r = fptrunc double %x to half
  ret half %r
}
