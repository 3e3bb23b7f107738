; expect: invalid
; under no-undef: valid
; why: An even value cannot become 3.

!0 = !{i8 2, i8 4}

define i8 @src() {
  %even = shl i8 undef, 1
  %f = freeze i8 %even, !constraint !0
  ret i8 %f
}

define i8 @tgt() {
  ret i8 3
}
