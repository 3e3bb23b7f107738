; expect: valid
; why: Within the range the two conversions agree.

define i8 @src(float noundef %x) {
  %r = fptosi float %x to i8
  ret i8 %r
}

define i8 @tgt(float noundef %x) {
  %r = call i8 @llvm.fptosi.sat.i8.f32(float %x)
  ret i8 %r
}

declare i8 @llvm.fptosi.sat.i8.f32(float)
