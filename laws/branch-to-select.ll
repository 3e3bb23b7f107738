; wish: valid
; expect: valid
; under select-as-branch: valid
; under langref-2014: invalid
; under branch-either-way: invalid
; why: Fails if an unchosen arm poisons a select, or if a branch on poison merely goes either way.

define i32 @src(i1 %c, i32 %a, i32 %b) {
entry:
  br i1 %c, label %yes, label %join
yes:
  br label %join
join:
  %r = phi i32 [ %a, %yes ], [ %b, %entry ]
  ret i32 %r
}

define i32 @tgt(i1 %c, i32 %a, i32 %b) {
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}
