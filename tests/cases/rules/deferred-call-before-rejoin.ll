; expect: valid
; under branch=deferred: valid
; under branch-either-way: invalid
; under dynamic-dependence: valid
; why: A call between a branch on poison and the join is UB, unless the branch merely goes either way.

declare void @f(i8)

define void @src() {
entry:
  br i1 poison, label %yes, label %join
yes:
  call void @f(i8 1)
  br label %join
join:
  ret void
}

define void @tgt() {
  unreachable
}
