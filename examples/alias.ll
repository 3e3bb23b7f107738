; The stored value cannot be forwarded past a store through another pointer.

define i16 @src(ptr %p, ptr %q) {
  store i16 1, ptr %p
  store i16 2, ptr %q
  %v = load i16, ptr %p
  ret i16 %v
}

define i16 @tgt(ptr %p, ptr %q) {
  store i16 1, ptr %p
  store i16 2, ptr %q
  ret i16 1
}
