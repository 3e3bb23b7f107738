; wish: valid
; expect: valid
; under overflow-undef: valid
; under overflow-ub: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; why: Folding an overflowing add to its wrapped value is always allowed.

define i32 @src() {
  %r = add nsw i32 2147483647, 1
  ret i32 %r
}

define i32 @tgt() {
  ret i32 -2147483648
}
