; expect: valid
; under no-undef: valid
; why: Each allowed member may be chosen.

!0 = !{i8 2, i8 4}

define i8 @src() {
  %f = freeze i8 undef, !constraint !0
  ret i8 %f
}

define i8 @tgt() {
  ret i8 3
}
