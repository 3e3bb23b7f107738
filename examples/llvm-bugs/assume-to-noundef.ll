; passes: instcombine
; The assumption becomes `!nonnull !noundef`, but a pointer with some undef bits can be surely not null.
define ptr @head(ptr %list) {
  %head = load ptr, ptr %list
  %exists = icmp ne ptr %head, null
  call void @llvm.assume(i1 %exists)
  ret ptr %head
}
