; expect: valid
; under branch=deferred: valid
; under dynamic-dependence: valid
; under branch-either-way: invalid
; why: Others can see a slot that has escaped, so a store to it is a side effect.

@g = global ptr null

define i8 @src() {
entry:
  %slot = alloca i8
  store i8 1, ptr %slot
  store ptr %slot, ptr @g
  br i1 poison, label %yes, label %join
yes:
  store i8 2, ptr %slot
  br label %join
join:
  %r = load i8, ptr %slot
  ret i8 %r
}

define i8 @tgt() {
  unreachable
}
