; wish: invalid
; expect: valid
; under unspecified-fast-math: invalid
; why: An infinite operand of a ninf instruction gives poison today, and some ordinary value under the rival rule.

define double @src(double noundef %x) {
  %a = fmul fast double %x, 2.0
  %r = fadd fast double %a, 0xFFF0000000000000
  ret double %r
}

define double @tgt(double noundef %x) {
  ret double poison
}
