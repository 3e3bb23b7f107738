; expect: valid
; under branch=deferred: valid
; under branch-either-way: invalid
; under dynamic-dependence: valid
; why: A store to a private slot before the join writes poison.

define i8 @src() {
entry:
  %slot = alloca i8
  store i8 1, ptr %slot
  br i1 poison, label %yes, label %join
yes:
  store i8 2, ptr %slot
  br label %join
join:
  %r = load i8, ptr %slot
  ret i8 %r
}

define i8 @tgt() {
  ret i8 poison
}
