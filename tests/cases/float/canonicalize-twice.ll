; expect: valid
; why: The second has nothing left to do.

define float @src(float %x) {
  %a = call float @llvm.canonicalize.f32(float %x)
  %r = call float @llvm.canonicalize.f32(float %a)
  ret float %r
}

define float @tgt(float %x) {
  %r = call float @llvm.canonicalize.f32(float %x)
  ret float %r
}

declare float @llvm.canonicalize.f32(float)
