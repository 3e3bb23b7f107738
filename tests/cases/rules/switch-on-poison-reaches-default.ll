; expect: valid
; under branch-either-way: valid
; why: Poison may reach a successor that no value selects.

define i8 @src() {
entry:
  %c = or i1 poison, poison
  switch i1 %c, label %other [ i1 false, label %a i1 true, label %a ]
a:
  ret i8 1
other:
  ret i8 2
}

define i8 @tgt() {
  ret i8 2
}
