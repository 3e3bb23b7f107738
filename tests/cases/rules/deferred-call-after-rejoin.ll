; expect: valid
; under branch=deferred: invalid
; under dynamic-dependence: invalid
; why: Once the paths have rejoined, a side effect is allowed again.

declare void @f(i8)

define void @src() {
entry:
  br i1 poison, label %yes, label %join
yes:
  br label %join
join:
  call void @f(i8 1)
  ret void
}

define void @tgt() {
  unreachable
}
