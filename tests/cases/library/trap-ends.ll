; expect: valid
; why: A trap does not return, whatever its declaration says.
define i32 @src() {
  call void @llvm.trap()
  ret i32 1
}

define i32 @tgt() {
  call void @llvm.trap()
  unreachable
}

declare void @llvm.trap()
