; wish: valid
; expect: invalid
; why: x | 1 is non-zero or poison; with c false and x poison the hoisted division is UB.

define i32 @src(i1 noundef %c, i32 %x) {
entry:
  %odd = or i32 %x, 1
  br i1 %c, label %divide, label %join
divide:
  %q = udiv i32 1000, %odd
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ %q, %divide ]
  ret i32 %r
}

define i32 @tgt(i1 noundef %c, i32 %x) {
  %odd = or i32 %x, 1
  %q = udiv i32 1000, %odd
  %r = select i1 %c, i32 %q, i32 0
  ret i32 %r
}
