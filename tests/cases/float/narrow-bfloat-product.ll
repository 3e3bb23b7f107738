; expect: valid
; why: A float has more than twice the bits of a bfloat.

define bfloat @src(bfloat %x, bfloat %y) {
  %a = fpext bfloat %x to float
  %b = fpext bfloat %y to float
  %q = fmul float %a, %b
  %r = fptrunc float %q to bfloat
  ret bfloat %r
}

define bfloat @tgt(bfloat %x, bfloat %y) {
  %r = fmul bfloat %x, %y
  ret bfloat %r
}
