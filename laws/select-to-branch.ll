; wish: valid
; expect: invalid
; under select-as-branch: valid
; under branch-either-way: valid
; under langref-2014: valid
; why: With c poison the select is poison, but the branch is UB.

define i32 @src(i1 %c, i32 %a, i32 %b) {
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

define i32 @tgt(i1 %c, i32 %a, i32 %b) {
entry:
  br i1 %c, label %yes, label %join
yes:
  br label %join
join:
  %r = phi i32 [ %a, %yes ], [ %b, %entry ]
  ret i32 %r
}
