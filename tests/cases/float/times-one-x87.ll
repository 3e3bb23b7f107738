; expect: valid
; why: A NaN may pass unchanged.

define x86_fp80 @src(x86_fp80 %x) {
  %r = fmul x86_fp80 %x, 0xK3FFF8000000000000000
  ret x86_fp80 %r
}

define x86_fp80 @tgt(x86_fp80 %x) {
  ret x86_fp80 %x
}
