; expect: unknown
; why: It is an identity that the algebra does not see, and only rounding tells the two apart.

define half @src(i1 %c, half noundef %x) {
  %s = select i1 %c, half 3.0, half 5.0
  %a = fmul fast half %x, %s
  %r = fmul fast half %a, 7.0
  ret half %r
}

define half @tgt(i1 %c, half noundef %x) {
  %s = select i1 %c, half 21.0, half 35.0
  %r = fmul fast half %x, %s
  ret half %r
}
