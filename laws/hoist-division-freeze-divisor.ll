; wish: valid
; expect: invalid
; why: A frozen poison may be 0, so freezing the divisor is not enough.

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
  %safe = freeze i32 %odd
  %q = udiv i32 1000, %safe
  %r = select i1 %c, i32 %q, i32 0
  ret i32 %r
}
