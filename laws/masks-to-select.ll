; wish: valid
; expect: valid
; under langref-2014: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; under select-as-branch: valid
; why: The select is never more poisonous than the masked form.

define i32 @src(i1 noundef %c, i32 %a, i32 %b) {
  %m = sext i1 %c to i32
  %notm = xor i32 %m, -1
  %left = and i32 %m, %a
  %right = and i32 %notm, %b
  %r = or i32 %left, %right
  ret i32 %r
}

define i32 @tgt(i1 noundef %c, i32 %a, i32 %b) {
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}
