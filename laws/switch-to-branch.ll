; wish: valid
; expect: valid
; under langref-2014: valid
; under branch-either-way: valid
; why: A branch treats its condition as a switch does.

define i32 @src(i1 %c, i32 %a, i32 %b) {
entry:
  switch i1 %c, label %join [ i1 true, label %yes ]
yes:
  br label %join
join:
  %r = phi i32 [ %a, %yes ], [ %b, %entry ]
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
