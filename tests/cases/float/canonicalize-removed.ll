; expect: invalid
; why: A signalling NaN must be quieted.

define float @src(float noundef %x) {
  %r = call float @llvm.canonicalize.f32(float %x)
  ret float %r
}

define float @tgt(float noundef %x) {
  ret float %x
}

declare float @llvm.canonicalize.f32(float)
