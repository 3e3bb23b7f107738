; expect: invalid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; why: A bitcast keeps the clean lane apart from the other.

define i8 @src(i8 %x) {
  ret i8 5
}

define i8 @tgt(i8 %x) {
  %v = insertelement <2 x i8> <i8 5, i8 5>, i8 %x, i32 1
  %n = bitcast <2 x i8> %v to i16
  %r = trunc i16 %n to i8
  ret i8 %r
}
