; wish: valid
; expect: valid
; under langref-2014: valid
; under overflow-undef: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; under overflow-ub: invalid
; why: Hoisting an nsw add above its guard is harmless unless overflow is immediate UB.

define i32 @src(i1 noundef %c, i32 noundef %n) {
entry:
  br i1 %c, label %bump, label %join
bump:
  %next = add nsw i32 %n, 1
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ %next, %bump ]
  ret i32 %r
}

define i32 @tgt(i1 noundef %c, i32 noundef %n) {
entry:
  %next = add nsw i32 %n, 1
  br i1 %c, label %bump, label %join
bump:
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ %next, %bump ]
  ret i32 %r
}
