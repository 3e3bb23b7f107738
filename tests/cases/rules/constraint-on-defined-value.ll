; expect: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; why: A well-defined value passes, in the range or not.

!0 = !{i8 2, i8 4}

define i8 @src(i8 noundef %x) {
  ret i8 %x
}

define i8 @tgt(i8 noundef %x) {
  %f = freeze i8 %x, !constraint !0
  ret i8 %f
}
