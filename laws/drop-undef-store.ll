; wish: valid
; expect: invalid
; under no-undef: valid
; why: The memory may have held poison, which is less defined than the undef that the source leaves.

define void @src(ptr noundef %p) {
  store i32 undef, ptr %p
  ret void
}

define void @tgt(ptr noundef %p) {
  ret void
}
