; expect: valid
; under undef-once: valid
; under no-undef: valid
; why: Uninitialized memory may hold whatever the target returns.

define i32 @src(i32 noundef %x) {
  %slot = alloca i32
  %r = load i32, ptr %slot
  ret i32 %r
}

define i32 @tgt(i32 noundef %x) {
  ret i32 %x
}
