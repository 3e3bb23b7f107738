; expect: invalid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; why: The clean byte of a value stays clean in memory.

define i8 @src(i8 %x) {
  ret i8 0
}

define i8 @tgt(i8 %x) {
  %slot = alloca i16
  %wide = zext i8 %x to i16
  store i16 %wide, ptr %slot
  %high = getelementptr i8, ptr %slot, i64 1
  %r = load i8, ptr %high
  ret i8 %r
}
