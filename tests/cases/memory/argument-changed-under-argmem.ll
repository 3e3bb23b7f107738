; expect: invalid
@a = global i8 0
@b = global i8 0
declare void @note(ptr) memory(argmem: readwrite)
define void @src() memory(argmem: readwrite, inaccessiblemem: readwrite) {
  call void @note(ptr @a)
  ret void
}
define void @tgt() memory(argmem: readwrite, inaccessiblemem: readwrite) {
  call void @note(ptr @b)
  ret void
}
