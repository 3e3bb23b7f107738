; expect: valid
; under bitwise-poison: invalid
; why: Memory from outside may be poison in some bits.

define i8 @src(ptr noundef %p) {
  %x = load i8, ptr %p
  ret i8 %x
}

define i8 @tgt(ptr noundef %p) {
  %x = load i8, ptr %p
  %r = mul i8 %x, 1
  ret i8 %r
}
