; expect: valid
; under no-undef: invalid
; under undef-once: invalid
; why: No member is in the range, which is UB.

!0 = !{i8 2, i8 4}

define i8 @src() {
  %bit = and i8 undef, 1
  %f = freeze i8 %bit, !constraint !0
  ret i8 %f
}

define i8 @tgt() {
  unreachable
}
