; expect: invalid
; under branch-either-way: valid
; under branch=deferred: invalid
; why: Poison may reach each listed block and nothing else.

define i8 @src() {
  %bit = freeze i1 poison
  %r = zext i1 %bit to i8
  ret i8 %r
}

define i8 @tgt() {
entry:
  %unused = icmp eq ptr blockaddress(@tgt, %a), blockaddress(@tgt, %b)
  indirectbr ptr poison, [ label %a, label %b ]
a:
  ret i8 0
b:
  ret i8 1
}
