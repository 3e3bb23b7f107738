; expect: invalid
; under branch=deferred: valid
; under branch-either-way: valid
; under dynamic-dependence: valid
; why: A return before the paths rejoin gives poison, which is no UB.

define i8 @src(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}

define i8 @tgt(i1 %c) {
entry:
  br i1 %c, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}
