define i8 @src() {
  ret i8 0
}

define i8 @tgt() {
  %slot = alloca i64
  store { i8, i32 } { i8 0, i32 0 }, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 1
  %r = load i8, ptr %second
  %checked = udiv i8 0, %r
  ret i8 %checked
}
