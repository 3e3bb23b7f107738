; wish: valid
; expect: valid
; why: A poison condition gives a poison address, and both forms are UB on it.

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
entry:
  %to = select i1 %c, ptr blockaddress(@tgt, %yes), ptr blockaddress(@tgt, %join)
  indirectbr ptr %to, [ label %yes, label %join ]
yes:
  br label %join
join:
  %r = phi i32 [ %a, %yes ], [ %b, %entry ]
  ret i32 %r
}
