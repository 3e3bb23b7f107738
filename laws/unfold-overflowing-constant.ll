; wish: valid
; expect: invalid
; under overflow-undef: invalid
; under overflow-ub: invalid
; under bitwise-poison: invalid
; under dynamic-dependence: invalid
; why: The fold cannot be undone, so it loses the knowledge that the add overflowed.

define i32 @src() {
  ret i32 -2147483648
}

define i32 @tgt() {
  %r = add nsw i32 2147483647, 1
  ret i32 %r
}
