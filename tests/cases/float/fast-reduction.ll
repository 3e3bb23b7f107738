; expect: valid
; why: The reduction stands for a chain of sums.

define float @src(<4 x float> %v) {
  %a = extractelement <4 x float> %v, i32 0
  %b = extractelement <4 x float> %v, i32 1
  %c = extractelement <4 x float> %v, i32 2
  %d = extractelement <4 x float> %v, i32 3
  %e = fadd fast float %a, %c
  %f = fadd fast float %b, %d
  %r = fadd fast float %e, %f
  ret float %r
}

define float @tgt(<4 x float> %v) {
  %r = call fast float @llvm.vector.reduce.fadd.v4f32(float -0.0, <4 x float> %v)
  ret float %r
}

declare float @llvm.vector.reduce.fadd.v4f32(float, <4 x float>)
