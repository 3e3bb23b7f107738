; wish: valid
; expect: valid
; under langref-2014: valid
; under overflow-ub: valid
; under overflow-undef: invalid
; under bitwise-poison: invalid
; under dynamic-dependence: invalid
; why: Shifting out every bit of the narrow sum leaves 0 unless poison covers the whole value; the wide sum keeps its carry.

define i64 @src(i32 noundef %a, i32 noundef %b) {
  %sum = add nuw i32 %a, %b
  %wide = zext i32 %sum to i64
  %r = lshr i64 %wide, 32
  ret i64 %r
}

define i64 @tgt(i32 noundef %a, i32 noundef %b) {
  %wa = zext i32 %a to i64
  %wb = zext i32 %b to i64
  %wide = add i64 %wa, %wb
  %r = lshr i64 %wide, 32
  ret i64 %r
}
