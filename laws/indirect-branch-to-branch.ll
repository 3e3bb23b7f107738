; wish: valid
; expect: valid
; why: Both forms are UB on a poison or undef condition.

define i32 @src(i1 %c, i32 %a, i32 %b) {
entry:
  %to = select i1 %c, ptr blockaddress(@src, %yes), ptr blockaddress(@src, %join)
  indirectbr ptr %to, [ label %yes, label %join ]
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
