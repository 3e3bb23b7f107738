declare void @look(ptr)

define void @src() {
  %slot = alloca i16
  store i16 258, ptr %slot
  call void @look(ptr %slot)
  ret void
}

define void @tgt() {
  %slot = alloca i16
  store i16 2, ptr %slot
  call void @look(ptr %slot)
  ret void
}
