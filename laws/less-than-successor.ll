; wish: valid
; expect: valid
; under langref-2014: valid
; under overflow-ub: valid
; under overflow-undef: invalid
; under bitwise-poison: invalid
; under dynamic-dependence: invalid
; why: At n = 2147483647 no 32-bit value makes the comparison true; only whole-value poison or immediate UB licenses the fold.

define i1 @src(i32 noundef %n) {
  %next = add nsw i32 %n, 1
  %r = icmp slt i32 %n, %next
  ret i1 %r
}

define i1 @tgt(i32 noundef %n) {
  ret i1 true
}
