; expect: valid
; under undef-once: valid
; under no-undef: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; why: The spare bits of a stored i1 do not spoil it.

define i1 @src(i1 %x) {
  ret i1 %x
}

define i1 @tgt(i1 %x) {
  %slot = alloca i1
  store i1 %x, ptr %slot
  %r = load i1, ptr %slot
  ret i1 %r
}
