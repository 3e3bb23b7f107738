; expect: invalid
; under dynamic-dependence: invalid
; under poison=dependence undef=poison: valid
; under bitwise-poison: invalid
; why: A value that does not change with the poison is well defined, unless undef can change it.

define i8 @keep(i8 %v) {
  ret i8 %v
}

define i8 @src(i8 %x) {
  %f = freeze i8 %x
  %r = xor i8 %f, %f
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  %r = xor i8 %x, %x
  %n = call i8 @keep(i8 noundef %r)
  ret i8 %n
}
