; expect: valid
; under dynamic-dependence: invalid
; under bitwise-poison: valid
; why: A store of poison is UB even if it is overwritten.

define void @src(ptr noundef %p, i8 %x) {
  store i8 0, ptr %p
  ret void
}

define void @tgt(ptr noundef %p, i8 %x) {
  store i8 %x, ptr %p
  store i8 0, ptr %p
  ret void
}
