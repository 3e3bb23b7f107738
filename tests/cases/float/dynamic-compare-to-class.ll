; expect: unknown
; why: Whether a subnormal equals zero is up to the environment.

define i1 @src(float %x) "denormal-fp-math"="dynamic" {
  %r = fcmp oeq float %x, 0.0
  ret i1 %r
}

define i1 @tgt(float %x) "denormal-fp-math"="dynamic" {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 96)
  ret i1 %r
}

declare i1 @llvm.is.fpclass.f32(float, i32)
