; expect: valid
; why: The least float is a half times two to the -148.

define i32 @src() {
  %a = call {float, i32} @llvm.frexp.f32.i32(float 0x36A0000000000000)
  %r = extractvalue {float, i32} %a, 1
  ret i32 %r
}

define i32 @tgt() {
  ret i32 -148
}

declare {float, i32} @llvm.frexp.f32.i32(float)
