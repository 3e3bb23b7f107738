; expect: valid
; under branch-either-way: invalid
; under branch=deferred: invalid
; why: Undef reaches only the successors that it can select.

define i8 @src() {
entry:
  %c = or i1 undef, false
  switch i1 %c, label %other [ i1 false, label %a i1 true, label %a ]
a:
  ret i8 1
other:
  ret i8 2
}

define i8 @tgt() {
  ret i8 2
}
