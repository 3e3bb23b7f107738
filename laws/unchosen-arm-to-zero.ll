; wish: invalid
; expect: invalid
; under langref-2014: valid
; under overflow-ub: valid
; under select-as-branch: invalid
; under overflow-undef: invalid
; under bitwise-poison: invalid
; under dynamic-dependence: invalid
; why: The shift is always too wide but never chosen. The result is 1, unless the unchosen arm poisons the select.

define i32 @src(i32 noundef %x) {
  %top = ashr i32 %x, 28
  %k = add nsw i32 %top, -20
  %nonzero = icmp ne i32 %k, 0
  %wide = lshr i32 1, %k
  %pick = select i1 %nonzero, i32 %k, i32 %wide
  %set = icmp ne i32 %pick, 0
  %r = zext i1 %set to i32
  ret i32 %r
}

define i32 @tgt(i32 noundef %x) {
  ret i32 0
}
