; expect: valid
; why: Only slots made since the save are ended.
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
  %a = alloca i8
  store i8 1, ptr %a
  %r = load i8, ptr %a
  ret i8 %r
}

declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
