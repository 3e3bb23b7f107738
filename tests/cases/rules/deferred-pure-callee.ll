; expect: valid
; under branch=deferred: invalid
; under dynamic-dependence: invalid
; why: A callee with a body is a side effect only if it has one.

define void @nothing() {
  ret void
}

define void @src() {
entry:
  br i1 poison, label %yes, label %join
yes:
  call void @nothing()
  br label %join
join:
  ret void
}

define void @tgt() {
  unreachable
}
