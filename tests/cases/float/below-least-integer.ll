; expect: valid
; why: The next float down does not fit.

define i32 @src() {
  %r = fptosi float -2147483904.0 to i32
  ret i32 %r
}

define i32 @tgt() {
  ret i32 poison
}
