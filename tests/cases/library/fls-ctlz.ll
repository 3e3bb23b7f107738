; expect: valid
; why: The last set bit counts from 1.
define i32 @src(i32 %x) {
  %r = call i32 @fls(i32 %x)
  ret i32 %r
}

define i32 @tgt(i32 %x) {
  %z = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %r = sub i32 32, %z
  ret i32 %r
}

declare i32 @fls(i32)
declare i32 @llvm.ctlz.i32(i32, i1)
