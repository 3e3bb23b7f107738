; wish: valid
; expect: valid
; under select-as-branch: valid
; under overflow-undef: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; under langref-2014: invalid
; under overflow-ub: invalid
; why: A conditional expression without undefined behaviour becomes a select whose unchosen arm is a too-wide shift.

define i32 @src(i32 noundef %x) {
entry:
  %top = ashr i32 %x, 28
  %k = add nsw i32 %top, -20
  %nonzero = icmp ne i32 %k, 0
  br i1 %nonzero, label %join, label %shift
shift:
  %wide = lshr i32 1, %k
  br label %join
join:
  %pick = phi i32 [ %k, %entry ], [ %wide, %shift ]
  %set = icmp ne i32 %pick, 0
  %r = zext i1 %set to i32
  ret i32 %r
}

define i32 @tgt(i32 noundef %x) {
  %top = ashr i32 %x, 28
  %k = add nsw i32 %top, -20
  %nonzero = icmp ne i32 %k, 0
  %wide = lshr i32 1, %k
  %pick = select i1 %nonzero, i32 %k, i32 %wide
  %set = icmp ne i32 %pick, 0
  %r = zext i1 %set to i32
  ret i32 %r
}
