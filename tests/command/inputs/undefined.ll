define i1 @src(i1 %c) {
  %r = select i1 %c, i1 false, i1 false
  ret i1 %r
}

define i1 @tgt(i1 %c) {
  %never = and i1 %c, false
  br i1 %never, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}
