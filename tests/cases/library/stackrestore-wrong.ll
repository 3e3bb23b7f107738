; expect: invalid
; why: It reads a slot that has ended.
define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %s = call ptr @llvm.stacksave.p0()
  %b = alloca i8
  call void @llvm.stackrestore.p0(ptr %s)
  %r = load i8, ptr %a
  ret i8 %r
}

define i8 @tgt() {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i8
  store i8 1, ptr %a
  call void @llvm.stackrestore.p0(ptr %s)
  %r = load i8, ptr %a
  ret i8 %r
}

declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
