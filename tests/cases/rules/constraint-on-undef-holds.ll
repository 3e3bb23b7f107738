; expect: valid
; under undef-once: invalid
; under no-undef: valid
; under bitwise-poison: valid
; why: Undef gives a value in the range, but a settled undef is well defined and passes as it is.

!0 = !{i8 2, i8 4}

define i1 @src() {
  ret i1 true
}

define i1 @tgt() {
  %f = freeze i8 undef, !constraint !0
  %r = icmp ult i8 %f, 4
  ret i1 %r
}
