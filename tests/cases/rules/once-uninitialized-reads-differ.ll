; expect: valid
; under undef-once: invalid
; under no-undef: valid
; why: The source subtracts one value from itself.

define i8 @src() {
  %slot = alloca i8
  %a = load i8, ptr %slot
  %b = load i8, ptr %slot
  %r = sub i8 %a, %b
  ret i8 %r
}

define i8 @tgt() {
  ret i8 1
}
