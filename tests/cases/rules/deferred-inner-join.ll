; expect: valid
; under branch=deferred: valid
; under branch-either-way: invalid
; why: The phi of an inner branch on poison is poison before the outer paths rejoin.

define i8 @src() {
entry:
  br i1 poison, label %outer, label %end
outer:
  br i1 poison, label %inner, label %join
inner:
  br label %join
join:
  %d = phi i8 [ 1, %outer ], [ 2, %inner ]
  %q = udiv i8 1, %d
  br label %end
end:
  ret i8 0
}

define i8 @tgt() {
  unreachable
}
