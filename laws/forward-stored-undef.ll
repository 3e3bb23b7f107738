; wish: valid
; expect: valid
; under no-undef: valid
; under undef-once: invalid
; why: If undef settles at the store, the two arguments are equal; forwarding it makes them independent.

declare i32 @pair(i32, i32)

define i32 @src() {
  %slot = alloca i32
  store i32 undef, ptr %slot
  %v = load i32, ptr %slot
  %r = call i32 @pair(i32 %v, i32 %v)
  ret i32 %r
}

define i32 @tgt() {
  %r = call i32 @pair(i32 undef, i32 undef)
  ret i32 %r
}
