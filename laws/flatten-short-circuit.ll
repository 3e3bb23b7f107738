; wish: valid
; expect: invalid
; under overflow-undef: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; under langref-2014: invalid
; under overflow-ub: invalid
; why: At n = 32 the guard skips the shift; flattened, the shift poisons the and.

define i1 @src(i32 noundef %mask, i32 noundef %n) {
entry:
  %small = icmp ult i32 %n, 32
  br i1 %small, label %test, label %join
test:
  %moved = lshr i32 %mask, %n
  %bit = trunc i32 %moved to i1
  br label %join
join:
  %r = phi i1 [ false, %entry ], [ %bit, %test ]
  ret i1 %r
}

define i1 @tgt(i32 noundef %mask, i32 noundef %n) {
  %small = icmp ult i32 %n, 32
  %moved = lshr i32 %mask, %n
  %bit = trunc i32 %moved to i1
  %r = and i1 %small, %bit
  ret i1 %r
}
