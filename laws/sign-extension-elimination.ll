; wish: valid
; expect: valid
; under langref-2014: valid
; under overflow-ub: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; under overflow-undef: invalid
; why: On overflow the wide sum is no sign extension of any 32-bit value, so undef cannot license it.

define i64 @src(i32 noundef %a, i32 noundef %b) {
  %sum = add nsw i32 %a, %b
  %r = sext i32 %sum to i64
  ret i64 %r
}

define i64 @tgt(i32 noundef %a, i32 noundef %b) {
  %wa = sext i32 %a to i64
  %wb = sext i32 %b to i64
  %r = add nsw i64 %wa, %wb
  ret i64 %r
}
