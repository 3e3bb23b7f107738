; expect: invalid
; under dynamic-dependence: valid
; under branch=deferred: invalid
; under branch-either-way: valid
; why: The side effects are the same for each value of the poison.

declare void @f(i8)

define void @src(i1 %c) {
  call void @f(i8 1)
  ret void
}

define void @tgt(i1 %c) {
entry:
  br i1 %c, label %yes, label %no
yes:
  call void @f(i8 1)
  ret void
no:
  call void @f(i8 1)
  ret void
}
