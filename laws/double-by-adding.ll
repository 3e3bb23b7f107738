; wish: valid
; expect: invalid
; under undef-once: valid
; under no-undef: valid
; why: With n undef the product is even and the sum may be odd.

define i32 @src(i32 %n) {
  %r = mul i32 %n, 2
  ret i32 %r
}

define i32 @tgt(i32 %n) {
  %r = add i32 %n, %n
  ret i32 %r
}
