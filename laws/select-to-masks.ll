; wish: valid
; expect: invalid
; under langref-2014: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; under select-as-branch: invalid
; why: With c true and b poison the select is a, and the masked form is poison.

define i32 @src(i1 noundef %c, i32 %a, i32 %b) {
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

define i32 @tgt(i1 noundef %c, i32 %a, i32 %b) {
  %m = sext i1 %c to i32
  %notm = xor i32 %m, -1
  %left = and i32 %m, %a
  %right = and i32 %notm, %b
  %r = or i32 %left, %right
  ret i32 %r
}
