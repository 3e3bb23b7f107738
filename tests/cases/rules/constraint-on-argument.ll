; expect: invalid
; under no-undef: valid
; under undef-once: valid
; why: An argument with undef bits may have no member in the range.

!0 = !{i8 2, i8 4}

define i8 @src(i8 %x) {
  %f = freeze i8 %x
  ret i8 %f
}

define i8 @tgt(i8 %x) {
  %f = freeze i8 %x, !constraint !0
  ret i8 %f
}
