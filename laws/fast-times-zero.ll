; wish: valid
; expect: valid
; under unspecified-fast-math: valid
; why: The fold that users expect of these flags needs no poison.

define double @src(double noundef %x) {
  %r = fmul nnan ninf nsz double %x, 0.0
  ret double %r
}

define double @tgt(double noundef %x) {
  ret double 0.0
}
