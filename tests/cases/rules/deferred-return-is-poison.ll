; expect: valid
; under branch=deferred: valid
; under branch-either-way: invalid
; under dynamic-dependence: valid
; why: The result depends on which way a branch on poison went.

define i8 @src() {
entry:
  br i1 poison, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

define i8 @tgt() {
  ret i8 poison
}
