; expect: invalid
; why: A subnormal is not in the class of zeros, but is read as zero.

define i1 @src(float %x) "denormal-fp-math"="preserve-sign" {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 96)
  ret i1 %r
}

define i1 @tgt(float %x) "denormal-fp-math"="preserve-sign" {
  %r = fcmp oeq float %x, 0.0
  ret i1 %r
}

declare i1 @llvm.is.fpclass.f32(float, i32)
