; expect: invalid
; why: The least i32 is a float, so it converts.

define i32 @src() {
  %r = fptosi float -2147483648.0 to i32
  ret i32 %r
}

define i32 @tgt() {
  ret i32 poison
}
