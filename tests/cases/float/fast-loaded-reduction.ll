; expect: valid
; why: The lanes are the loaded values.

define float @src(ptr %p) {
  %q = getelementptr inbounds float, ptr %p, i64 1
  %s = getelementptr inbounds float, ptr %p, i64 2
  %a = load float, ptr %p
  %b = load float, ptr %q
  %c = load float, ptr %s
  %e = fadd fast float %c, %b
  %r = fadd fast float %e, %a
  ret float %r
}

define float @tgt(ptr %p) {
  %v = load <3 x float>, ptr %p, align 4
  %r = call fast float @llvm.vector.reduce.fadd.v3f32(float -0.0, <3 x float> %v)
  ret float %r
}

declare float @llvm.vector.reduce.fadd.v3f32(float, <3 x float>)
