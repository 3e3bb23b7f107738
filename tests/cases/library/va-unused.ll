; expect: valid
; why: A list that is never read need not be started.
define void @src(i32 %x, ...) {
  %l = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %l)
  call void @llvm.va_end.p0(ptr %l)
  ret void
}

define void @tgt(i32 %x, ...) {
  ret void
}

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
