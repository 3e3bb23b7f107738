; wish: valid
; expect: invalid
; under langref-2014: valid
; under overflow-undef: valid
; under overflow-ub: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; under select-as-branch: invalid
; why: At n = 2147483647 the select is false and the and is poison, unless false masks poison.

define i1 @src(i32 noundef %n) {
  %next = add nsw i32 %n, 1
  %zero = icmp eq i32 %n, 0
  %neg = icmp slt i32 %next, 0
  %r = select i1 %zero, i1 %neg, i1 false
  ret i1 %r
}

define i1 @tgt(i32 noundef %n) {
  %next = add nsw i32 %n, 1
  %zero = icmp eq i32 %n, 0
  %neg = icmp slt i32 %next, 0
  %r = and i1 %zero, %neg
  ret i1 %r
}
