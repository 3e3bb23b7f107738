; wish: valid
; expect: valid
; needs: ipo
; under no-undef: valid
; under undef-once: invalid
; why: If undef settles when it is passed, the callee sees two equal arguments and inlining by substitution breaks that.

declare i32 @pair(i32, i32)

define internal i32 @twice(i32 %v) {
  %r = call i32 @pair(i32 %v, i32 %v)
  ret i32 %r
}

define i32 @src() {
  %r = call i32 @twice(i32 undef)
  ret i32 %r
}

define i32 @tgt() {
  %r = call i32 @pair(i32 undef, i32 undef)
  ret i32 %r
}
