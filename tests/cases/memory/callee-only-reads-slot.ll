; expect: valid
declare void @see(ptr readonly captures(none))
define i16 @src() {
  %slot = alloca i16
  store i16 5, ptr %slot
  call void @see(ptr %slot)
  %v = load i16, ptr %slot
  ret i16 %v
}
define i16 @tgt() {
  %slot = alloca i16
  store i16 5, ptr %slot
  call void @see(ptr %slot)
  ret i16 5
}
