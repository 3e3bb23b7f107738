; expect: valid
; why: The C function is the intrinsic.

define float @src(float %x) {
  %r = call float @floorf(float %x)
  ret float %r
}

define float @tgt(float %x) {
  %r = call float @llvm.floor.f32(float %x)
  ret float %r
}

declare float @floorf(float)
declare float @llvm.floor.f32(float)
